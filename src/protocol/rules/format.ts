import { invalid, type Problem } from '../../base/messages.js';
import { CONFIG, folderOf, isCode } from '../../base/paths.js';
import type { Config, Turn } from '../../schema/types.js';
import { matcher } from '../globs.js';
import { labelOf, ledgerOf, nextObjectionId, notClosed, testCopyOf } from '../ledger.js';
import { isPlanAgreed, isPlanning } from '../next.js';
import { AUTHOR_ROLE, isAuthors, namesOf, participantNamed, roleOf, writers } from '../roles.js';
import { isUsers, placeOf, type Rule, type TurnStep } from '../state.js';

export const NO_WRITER = {
  message: 'no participant writes, and a dispute needs a writer',
  fix: 'add one whose role has "writes", or put your own work before the approvers with `disput review`',
};

/** The user may change the config in mid-dispute, or reopen an objection after that, while someone is left to play it. */
export function* configChange({ turn, before, config, now }: TurnStep): Iterable<Problem> {
  if (!isUsers(turn)) return;
  const wrong = (message: string, fix: string): Problem => ({ rule: 'format', message, file: CONFIG, fix });
  if (writers(config).length === 0) yield wrong(NO_WRITER.message, NO_WRITER.fix);
  const addressed = notClosed(ledgerOf(now.turns, before.config?.value));
  for (const objection of addressed) {
    const fix = `keep that participant, or close it in this turn: disput decide --waive ${objection.id} "why"`;
    if (!roleOf(config, objection.by)?.approves) {
      yield wrong(`the config leaves ${labelOf(objection)} without its author, ${objection.by}`, fix);
    }
    if (objection.to && !roleOf(config, objection.to)?.writes) {
      yield wrong(`the config leaves ${labelOf(objection)} without its writer, ${objection.to}`, fix);
    }
  }
  for (const name of new Set(now.turns.filter(({ changed }) => changed).map(({ participant }) => participant))) {
    if (roleOf(config, name)?.approves) {
      yield wrong(`${name} wrote code in this dispute, and so cannot approve in it`, 'swap roles after it ends');
    }
  }
}

/** Only the user says `plan`, and only an agreed plan ends the planning. */
export function* planning({ turn, was, now, before, config }: TurnStep): Iterable<Problem> {
  const wrong = (message: string, fix: string): Problem => ({ rule: 'format', message, ...placeOf(turn, 'plan'), fix });
  if (turn.plan && !isUsers(turn)) {
    yield wrong(`"plan" is not a field of the role ${turn.role}`, "remove it: a writer's plan is the turn's body");
  } else if (turn.plan && turn.turn > 0 && !isPlanning(was)) {
    yield wrong('no plan is being agreed in this dispute', 'remove "plan": planning begins with `disput start --plan`');
  } else if (isPlanning(was) && !isPlanning(now)) {
    if (isPlanAgreed(was, before.config?.value ?? config)) return;
    yield wrong('not every approver has approved the plan, so the planning goes on', 'add `plan: true`');
  }
}

/** `author` is valid only in a review, and takes no name or role from the config. */
export function* author({ turn, now, after, review }: TurnStep): Iterable<Problem> {
  const [opening] = now.turns;
  if (!opening?.author) return;
  if (!review && (turn === opening || isAuthors(turn, opening))) {
    const fix = 'remove it, or run `disput review`, which keeps its own record';
    yield { rule: 'format', message: '"author" is valid only in a review', ...placeOf(opening, 'author'), fix };
  }
  const config = isUsers(turn) ? after.config?.value : undefined;
  const clash = (message: string, fix: string): Problem => ({ rule: 'format', message, file: CONFIG, fix });
  if (config && participantNamed(config, opening.author)) {
    yield clash(`the review's author, ${opening.author}, is a participant in the config`, 'rename the participant');
  }
  if (config?.roles[AUTHOR_ROLE]?.approves) {
    yield clash(`the role "${AUTHOR_ROLE}" approves, but a review needs that name for its writer`, 'rename the role');
  }
}

const at = (turn: Turn, path: (string | number)[], message: string, fix: string): Problem =>
  invalid(turn.file, turn.lineOf(...path), message, fix);

export function* changedFlag(step: Pick<TurnStep, 'turn' | 'changes' | 'condensed'>): Iterable<Problem> {
  const { turn, changes, condensed } = step;
  const code = changes.find(({ path }) => isCode(path));
  if (code && !turn.changed) {
    const fix = 'write `changed: true`, or let `disput turn --finish` fill it in';
    yield at(turn, ['changed'], `the commit changes ${code.path}, but the turn does not say "changed"`, fix);
  } else if (!code && turn.changed && !condensed) {
    const fix = 'stage the work with `git add`, or write `changed: false`';
    yield at(turn, ['changed'], 'the turn says "changed", but the commit changes nothing outside .disput/', fix);
  }
}

function* fieldsOfTheRole({ turn, role }: TurnStep): Iterable<Problem> {
  if (!role && !isUsers(turn)) return;
  const foreign = [
    ...(role?.approves ? [] : (['verdict', 'objections', 'unread'] as const)),
    ...(role?.writes ? [] : (['answers'] as const)),
    ...(role?.writes ? (['rulings'] as const) : []),
    ...(role ? [] : (['question'] as const)),
  ];
  for (const key of foreign) {
    if (turn[key]?.length) yield at(turn, [key], `"${key}" is not a field of the role ${turn.role}`, 'remove it');
  }
}

function* newObjections({ turn, was, now, config }: TurnStep): Iterable<Problem> {
  for (const [index, { id, to, same }] of (turn.objections ?? []).entries()) {
    const due = nextObjectionId(was, index);
    if (id !== due) {
      const reused = was.objections.some((earlier) => earlier.id === id);
      yield at(turn, ['objections', index, 'id'], `${id} is ${reused ? 'taken' : 'out of sequence'}`, `write ${due}`);
    }
    if (to && !roleOf(config, to)?.writes) {
      const fix = `write one of: ${namesOf(writers(config))}`;
      yield at(turn, ['objections', index, 'to'], `${id} is addressed to ${to}, who is not a writer`, fix);
    }
    if (!same) continue;
    const own = now.objections.findLastIndex((each) => each.id === id);
    const first = now.objections.slice(0, own).find((each) => each.id === same);
    if (first?.state !== 'open' || first.to !== now.objections[own]?.to) {
      const message = `${id} is the same as ${same}, which is no earlier, open objection to the same writer`;
      yield at(turn, ['objections', index, 'same'], message, 'remove "same"');
    }
  }
}

/** Why no test may be put at this path. The file is written there whenever its proof runs, and by `review --keep`. */
export function findTestPathFault(path: string, { guardrails }: Config): string | undefined {
  const isOdd = (part: string) => /^(|\.\.?|\.git)$|[\\\p{Cc}\p{Cf}]/iu.test(part);
  if (path.split('/').some(isOdd)) return 'is no plain path from the repository root';
  if (!isCode(`${path.toLowerCase()}/`)) return 'is not code';
  return matcher(guardrails.protected_paths, { ignoreCase: true })(path) ? 'is protected' : undefined;
}

function* newProofs({ turn, changes, dispute, config }: TurnStep): Iterable<Problem> {
  const isAdded = (file: string) => changes.some(({ path, status }) => path === file && status === 'added');
  for (const key of ['objections', 'rulings'] as const) {
    for (const [index, entry] of (turn[key] ?? []).entries()) {
      const { id, proof, test } = entry;
      const fault = test !== undefined && (proof ? findTestPathFault(test, config) : 'has no proof that runs it');
      if (fault) yield at(turn, [key, index, 'test'], `the test of ${id}, ${test}, ${fault}`, 'mend or remove "test"');
      if (!proof) continue;
      const file = `${folderOf(dispute.name)}/${proof}`;
      const wrong = (message: string, fix: string) => at(turn, [key, index, 'proof'], message, fix);
      if ('ruling' in entry && entry.ruling !== 'upheld') {
        yield wrong(`${id} is ${entry.ruling}, and only "upheld" brings a proof`, 'remove the proof');
      } else if (!isAdded(file)) {
        yield {
          ...wrong(`this turn does not add the proof of ${id}`, `write and stage the new file ${file}`),
          rule: 'proof',
        };
      } else if (test && !fault && !isAdded(testCopyOf(file))) {
        const fix = `copy ${test} to ${testCopyOf(file)}, and stage the copy`;
        yield { ...wrong(`this turn does not add the test of ${id}`, fix), rule: 'proof' };
      }
    }
  }
}

function* remarks({ turn, was }: TurnStep): Iterable<Problem> {
  for (const key of ['answers', 'rulings'] as const) {
    const seen = new Set<string>();
    for (const [index, remark] of (turn[key] ?? []).entries()) {
      const { id } = remark;
      const objection = was.objections.find((each) => each.id === id);
      const wrong = (message: string, fix = 'remove this entry') => at(turn, [key, index], message, fix);
      const repeated = seen.has(id);
      seen.add(id);
      if (repeated) yield wrong(`${id} is listed twice`);
      else if (!objection) yield wrong(`no earlier turn raised ${id}`, 'see the objections with `disput status`');
      else if (isUsers(turn)) continue;
      else if ('reply' in remark && objection.to !== turn.participant) yield wrong(`${id} is for ${objection.to}`);
      else if ('ruling' in remark && objection.by !== turn.participant) yield wrong(`${id} is ${objection.by}'s`);
      else if (objection.state !== 'closed') continue;
      else if ('reply' in remark) yield wrong(`${id} is closed, and takes no answer`);
      else if (remark.ruling === 'upheld') yield wrong(`${id} is closed`, 'raise a new objection instead');
    }
  }
}

function* base({ turn, baseIsAncestor }: TurnStep): Iterable<Problem> {
  if (baseIsAncestor === false) {
    yield at(turn, ['base'], `${turn.base} is not an ancestor of this commit`, 'write what `git merge-base` gives');
  }
}

export const format: Rule = (play) =>
  [changedFlag, fieldsOfTheRole, newObjections, newProofs, remarks, base].flatMap((part) => [...part(play)]);

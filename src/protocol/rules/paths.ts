import { type Problem, shellQuote } from '../../base/messages.js';
import { BACKLOG, type Change, CONFIG, HOME, inDispute, isCode, isProof, isRecord } from '../../base/paths.js';
import { addsAnItem, essenceOf, untickedFor } from '../../schema/backlog-item.js';
import type { Config, Turn } from '../../schema/types.js';
import { matcher } from '../globs.js';
import { listProofs } from '../ledger.js';
import { isPlanning } from '../next.js';
import { type Actor, isAuthors } from '../roles.js';
import { isUsers, placeOf, type Step, type TurnStep } from '../state.js';

/** A merge may bring what another branch did to closed disputes, but nothing touches the one being played. */
export function* appendOnly(changes: Change[], playing?: string): Iterable<Problem> {
  for (const { path, status, merged } of changes) {
    if (status === 'added' || !isRecord(path) || (merged && inDispute(path)?.dispute !== playing)) continue;
    const fix = `put it back with \`git checkout HEAD -- ${shellQuote(path)}\`, and say the rest in a new turn`;
    yield { rule: 'append-only', message: `a committed turn or proof is ${status}`, file: path, fix };
  }
}

export const onlyTheUser = (actor: Actor, may: string, fix: string): Problem => ({
  rule: 'user-only',
  message: `only the user may ${may}, and this is an agent (${actor.marker} is set)`,
  fix,
});

export const ASK_THE_USER = 'ask with `next: USER` and a question; the user answers from their own terminal';

export function* userOnly(actor: Actor, changes: Change[], turn?: Turn): Iterable<Problem> {
  if (changes.some(({ path }) => path === CONFIG)) {
    yield onlyTheUser(actor, `change ${CONFIG}`, `leave it out of this commit; the user commits it`);
  }
  if (!turn || !isUsers(turn)) return;
  if (turn.turn > 0) yield onlyTheUser(actor, "commit a user's turn", ASK_THE_USER);
  else if (changes.some(({ path }) => path !== turn.file && path !== CONFIG)) {
    yield onlyTheUser(actor, 'add other files to turn 0', `commit turn 0 alone; the user commits the rest of ${HOME}/`);
  }
}

const inBacklog = (message: string, fix: string, line?: number): Problem => ({
  rule: 'backlog',
  message,
  file: BACKLOG,
  line,
  fix,
});

/** Anyone may add a `[USER]` item. Only the human ticks, changes or removes one. */
export function* userItems({ backlog }: Step): Iterable<Problem> {
  const after = backlog?.after.value;
  if (!backlog || !after) {
    yield* backlog?.after.problems ?? [];
    return;
  }
  const unmatched = after.filter(({ user }) => user);
  const touched = backlog.before.filter((item) => {
    const index = item.user ? unmatched.findIndex((each) => essenceOf(each) === essenceOf(item)) : -1;
    if (index >= 0) unmatched.splice(index, 1);
    return item.user && index < 0;
  });
  for (const { text, line } of touched) {
    const fix = 'put it back as it was, with the lines under it: only the user decides it';
    yield inBacklog(`the [USER] item "${text}" is ticked, changed or removed`, fix, line);
  }
  for (const { text, line, ticked } of unmatched) {
    if (ticked && !touched.some((item) => item.text === text)) {
      yield inBacklog(`the new [USER] item "${text}" is ticked already`, 'untick it: only the user decides it', line);
    }
  }
}

export function* backlog(play: TurnStep): Iterable<Problem> {
  const { turn, was } = play;
  if (isUsers(turn) || play.condensed) return;
  yield* userItems(play);
  const after = play.backlog?.after.value ?? [];
  // A review's record is kept off the branch, so its backlog would reach nobody.
  if (!was.turns[0]?.author && !addsAnItem(play.backlog?.before ?? [], after)) {
    for (const [index, { id, reply }] of (turn.answers ?? []).entries()) {
      if (reply !== 'deferred') continue;
      const fix = `add a line \`- [ ] what is left to do\` to ${BACKLOG}, and stage it`;
      yield { ...inBacklog(`${id} is deferred with no new backlog item`, fix), ...placeOf(turn, 'answers', index) };
    }
  }
  if (turn.next !== 'DONE') return;
  for (const { text, line } of untickedFor(after, was.turns[0], play.backlog?.opened ?? [])) {
    yield inBacklog(
      `the dispute ends, but "${text}" is not ticked`,
      'tick it, or let `disput turn --finish` do so',
      line,
    );
  }
}

function refuse({ path, status }: Change, why: string, instead: string): Problem {
  const quoted = shellQuote(path);
  const undo = status === 'added' ? `git rm --cached -- ${quoted}` : `git checkout HEAD -- ${quoted}`;
  return { rule: 'paths', message: `${path} ${why}`, fix: `take it out with \`${undo}\`; ${instead}` };
}

/** The new files that are protected only where letter case is ignored, as `.ENV` is by `.env`. */
export function listCaseTwins(changes: Change[], { guardrails }: Config): Change[] {
  const [loosely, exactly] = [
    matcher(guardrails.protected_paths, { ignoreCase: true }),
    matcher(guardrails.protected_paths),
  ];
  return changes.filter(({ path, status }) => status === 'added' && isCode(path) && loosely(path) && !exactly(path));
}

export function protectedPaths(changes: Change[], config: Config, ignoreCase = false): Problem[] {
  if (changes.length === 0) return [];
  const isProtected = matcher(config.guardrails.protected_paths);
  const ask = 'only the user may change it, so ask them';
  return [
    ...changes.filter(({ path }) => isProtected(path)).map((change) => refuse(change, 'is protected', ask)),
    ...(ignoreCase ? listCaseTwins(changes, config) : []).map((change) =>
      refuse(change, 'is protected, since file names ignore letter case here', ask),
    ),
  ];
}

function isOwnPaper({ path, status }: Change, { turn, dispute }: TurnStep): boolean {
  if (path === turn.file || path === BACKLOG) return true;
  const proves = listProofs(turn).length > 0;
  return proves && status === 'added' && isProof(path) && inDispute(path)?.dispute === dispute.name;
}

export function* paths(play: TurnStep): Iterable<Problem> {
  const { turn, role, changes, config, was } = play;
  const code = changes.filter(({ path }) => isCode(path));
  if (isUsers(turn) && turn.turn === 0) {
    yield* code.map((change) => refuse(change, 'is outside .disput/', 'commit it before turn 0'));
  }
  if (!role) return;
  if (!isAuthors(turn, was.turns[0])) yield* protectedPaths(code, config, play.ignoreCase);
  if (role.writes && isPlanning(was)) {
    yield* code.map((change) =>
      refuse(change, 'is code, and no plan is agreed yet', "write the plan in the turn's body"),
    );
  }
  const mayWrite = matcher(code.length ? (role.writes ?? []) : []);
  for (const change of code.filter(({ path }) => !mayWrite(path))) {
    yield role.writes
      ? refuse(
          change,
          `is outside what ${turn.role} writes (${role.writes.join(', ')})`,
          'ask the user if it must change',
        )
      : refuse(change, `is code, and ${turn.role} writes none`, 'raise an objection instead');
  }
  for (const change of changes) {
    // Changing or removing the record is the matter of `append-only`.
    if (isCode(change.path) || (isRecord(change.path) && change.status !== 'added')) continue;
    if (!isOwnPaper(change, play)) {
      const instead = 'under .disput/ a participant writes their turn, the backlog, and their new proofs';
      yield refuse(change, `is not ${turn.participant}'s to change`, instead);
    } else if (!change.regular) {
      yield refuse(change, 'is not a regular file', 'write a plain file');
    }
  }
}

// The brief, from its facts. test/core/reports/briefs/ has one of each kind.

import { indent, joinPieces, type Piece } from '../base/messages.js';
import { BACKLOG, folderOf, HOME, pad } from '../base/paths.js';
import { isBinding, type Ledger, lastTurnOf, notClosed, type Objection } from '../protocol/ledger.js';
import { agreedPlan, findEndOfPlanning, findLapse, isPlanAgreed, isPlanning, listExcused } from '../protocol/next.js';
import { roleOf } from '../protocol/roles.js';
import { passes, type TrialResult } from '../protocol/rules/trials.js';
import { isUsers } from '../protocol/state.js';
import type { DueTurn } from '../record/state.js';
import type { Config, Participant, RaisedObjection, Turn } from '../schema/types.js';
import { findLatestPlan, makeSkeleton, questionOf, threadLines } from '../turns/skeleton.js';
import { changeSections, projectRulesSection, settledSection } from './code-text.js';
import type { Briefing, Facts } from './facts.js';
import { instructionsFor } from './instructions.js';
import { blockquote, bullets, codeSpans, cutLine, cutText, fittedList, headed } from './markup.js';

/**
 * The characters that several texts share. The user's words and a plan are never cut, nor is an objection that a
 * writer has to answer.
 */
const ROOM = { turns: 1000, rulings: 1500, output: 600, others: 700, open: 8000 };
const shareOf = (room: number, among: number) => Math.max(Math.floor(room / among), 200);

function usersWords({ turn, task, body, rulings = [] }: Turn): string {
  const ruled = rulings.map(({ id, ruling, note }) => `${id} is ${ruling}${note && note !== body ? `: ${note}` : ''}`);
  return `${task ? 'The task' : `Turn ${turn}`}:\n${blockquote(joinPieces([task, body, ...ruled]))}`;
}

function planSection(ledger: Ledger, config: Config): Piece {
  const planning = isPlanning(ledger);
  const plan = planning ? findLatestPlan(ledger, config) : agreedPlan(ledger);
  const title = planning ? 'The plan as it is now' : 'The agreed plan';
  return plan && headed(title, `Turn ${plan.turn}, ${plan.participant}:\n${blockquote(plan.body)}`);
}

/** What the others said since the participant's last turn. A question stays, since the user's words answer it. */
function lastTurns({ config, next }: DueTurn, { seen, blind, firstLook }: Facts): Piece[] {
  const byWriter = ({ participant }: Turn) => Boolean(roleOf(config, participant)?.writes);
  const planned = isPlanning(seen) ? Number.POSITIVE_INFINITY : (findEndOfPlanning(seen)?.turn ?? 0);
  const since = lastTurnOf(seen, next)?.turn ?? 0;
  // A plan has a section of its own, and a first look in a panel is not to be led by the writer's account.
  const isShown = (turn: Turn) =>
    turn.turn > since && (byWriter(turn) ? turn.turn > planned && !(blind && firstLook) : !blind);
  const turns = seen.turns
    .filter((turn) => !isUsers(turn) && (isShown(turn) || (turn.question && turn.turn >= since)))
    .slice(-config.participants.length);
  const accounts = seen.turns.filter((turn) => byWriter(turn) && turn.turn > planned && !seen.turns[0]?.author);
  return [
    ...turns.map((turn) => {
      const { participant, verdict, changed, question, body, file } = turn;
      const deed = verdict ? `, who ${verdict}s` : changed ? ', who changed the code' : '';
      const account = isShown(turn) && cutText(body, shareOf(ROOM.turns, turns.length), file);
      const asked = question && `Asked the user: ${cutText(question, ROOM.open, file)}`;
      return `Turn ${turn.turn}, ${participant}${deed}:\n${blockquote(joinPieces([account, asked]))}`;
    }),
    blind &&
      firstLook &&
      accounts.length > 0 &&
      `Judge first, then read the writer's account in ${accounts.map(({ file }) => file).join(', ')}.`,
  ];
}

function describeProof(folder: string, objection: Objection, result: TrialResult, room: number): string {
  const { proof, test, testCopy, state, evidence } = objection;
  const ending = result.timedOut ? 'times out' : passes(result) ? 'passes' : `fails (exit ${result.code})`;
  // What a proof prints as it passes can read like a failure.
  const output = !passes(result) && result.tail.trim().slice(-room);
  return joinPieces(
    [
      test &&
        state === 'open' &&
        `Keep its test: copy ${folder}/${testCopy} to ${test}. The proof runs with that copy there.`,
      state === 'open' &&
        evidence === 'regression' &&
        'It is a regression: its proof passes on the code before the change.',
      `Its proof, \`sh ${folder}/${proof}\`, ${ending} now${output ? `:\n${blockquote(output)}` : '.'}`,
    ],
    '\n',
  );
}

function owedObjection(due: DueTurn, objection: Objection, { seen, owed, results }: Facts): string {
  const { id, state, fault, turn, title = '', detail, thread } = objection;
  const folder = folderOf(due.dispute.name);
  const first = owed.find((each) => each.fault === fault);
  const isRepeat = first !== objection;
  const room = shareOf(ROOM.rulings, owed.length * 2);
  const cut = (text: string | undefined, inTurn: number, isWhole: boolean) =>
    text && (isWhole ? text : cutText(text, room, `turn ${inTurn}`));
  const isToAnswer = state === 'open' && !isRepeat;
  const shown = {
    ...objection,
    title: cutLine(title, 300),
    detail: cut(detail, turn, isToAnswer),
    // The reason for which it is disputed or upheld is what this turn has to weigh.
    thread: thread.slice(-2).map((remark) => {
      const { says, note, turn: at } = remark;
      if (remark === thread.at(-1) && says !== 'fixed')
        return { ...remark, note: note && cutText(note, ROOM.open, `turn ${at}`) };
      const isBody = says === 'fixed' && seen.turns.some((each) => each.turn === at && each.body === note);
      return { ...remark, note: isBody ? undefined : cut(note, at, false) };
    }),
  };
  const result = results.get(id);
  const need =
    isRepeat && state === 'open'
      ? `is the same fault as ${first?.id}, and takes that answer unless you give it its own`
      : `needs your ${state === 'open' ? 'answer' : 'ruling'}`;
  return joinPieces([
    `${id} ${need}:\n${blockquote(threadLines(shown).join('\n'))}`,
    result && describeProof(folder, objection, result, shareOf(ROOM.output, owed.length)),
  ]);
}

/** A line each, the latest first, after those that are not closed. */
function otherObjections({ next }: DueTurn, { seen, owed }: Facts): Piece {
  const others = seen.objections.filter((objection) => !owed.includes(objection)).reverse();
  const since = lastTurnOf(seen, next)?.turn ?? 0;
  const describe = ({ id, by, state, title = '', where, thread }: Objection) => {
    const last = thread.findLast(({ says }) => says !== 'closed');
    // The answer that closed a minor objection is news to its author.
    const reason = by === next && last && last.turn > since && last.note && ` (${cutLine(last.note, 200)})`;
    const place = state === 'open' && where && ` [${cutLine(where, 100)}]`;
    const fate = state === 'closed' && last && last.says !== 'upheld' ? `${last.says}, closed` : state;
    return `${id}, by ${by}, ${fate}: ${cutLine(title, state === 'open' ? 200 : 80)}${place || ''}${reason || ''}`;
  };
  const lines = (isOpen: boolean) => others.filter(({ state }) => (state === 'open') === isOpen).map(describe);
  const lists = joinPieces([fittedList(lines(true), ROOM.open), fittedList(lines(false), ROOM.others)], '\n');
  return lists && blockquote(lists);
}

const describeRaised = ({ title = '', where, detail = '' }: RaisedObjection, room: number) =>
  `${cutLine(title, 200)}${where ? ` [${cutLine(where, 150)}]` : ''}${detail && `: ${cutLine(detail, room)}`}`;

/** What sets this start apart from a plain turn. */
function describeStart({ config, next }: DueTurn, { seen, part, partsFound, unread }: Facts): Piece {
  if (unread) {
    return `Your draft lists what you did not read: ${codeSpans(unread)}. Read that now. Keep the draft's objections, add what you find, and take each path that you have read out of \`unread\`.`;
  }
  if (part) {
    return `The change is large, and you read part ${part.number} of ${part.of}, line by line. Follow its callers and callees anywhere, but report only faults that this part causes or takes part in. Others read the rest, so that is not \`unread\`.`;
  }
  if (partsFound) {
    const found = partsFound.map((each) => describeRaised(each, shareOf(ROOM.open / 2, partsFound.length)));
    return joinPieces([
      'The change is large, and has been read in parts. You read it whole: look for what the parts missed, above all between files, in the tests, and for what the task needs and no file has.',
      found.length > 0 &&
        `These objections will be joined to your turn. Do not repeat them, and give your verdict on your own alone:\n${blockquote(fittedList(found, ROOM.open))}`,
    ]);
  }
  const own = lastTurnOf(seen, next);
  const lapse = own?.verdict === 'approve' && findLapse(seen, config, next);
  return lapse && `Your approval in turn ${own?.turn} has lapsed, because ${lapse}.`;
}

const DEFERRED = `\`deferred\` with a new \`- [ ] ...\` item in ${BACKLOG}`;

function writersRules({ config, ledger }: DueTurn, writes: string[], { owed }: Facts): Piece[] {
  if (isPlanning(ledger)) {
    return [
      'Change no code until the user accepts a plan. The body of your turn is the whole plan: it replaces the one before.',
      owed.length > 0 &&
        `Answer each objection: \`fixed\` with the plan changed, \`disputed\` with your reason, or ${DEFERRED}.`,
    ];
  }
  const proofs = ledger.objections.filter(isBinding).map(({ id }) => id);
  const { protected_paths: paths } = config.guardrails;
  return [
    `You may write ${codeSpans(writes)}${paths.length ? `, except these protected paths: ${codeSpans(paths)}` : ''}.`,
    `Under ${HOME}/ write only your turn and the backlog, and leave its \`[USER]\` items as they are.`,
    owed.length > 0 &&
      `Answer each objection: \`fixed\` once its proof passes, \`disputed\` with your reason, or ${DEFERRED}.`,
    owed.length > 0 &&
      'Any change to the code needs every approval again, and answering without a change can end the dispute. So dispute or defer a minor point in approved code.',
    proofs.length > 0 && `The proofs of earlier fixes (${proofs.join(', ')}) must still pass.`,
    "Start the body with one short sentence on what you changed: it becomes the commit's subject.",
  ];
}

function approversRules({ dispute, next }: DueTurn, { seen, owed, firstLook, seat, commits }: Facts): Piece[] {
  const planning = isPlanning(seen);
  const excused = listExcused(seen);
  const proof = `A proof is an \`sh\` script in ${folderOf(dispute.name)}/proofs/ (\`$DISPUT_PROOFS\`), run from the root. It fails while the fault exists, and passes after any right fix. It runs the real code, never a copy or a stub.`;
  const test = "Best is a proof that runs a new test file in the project's framework. Give that file's path as `test`.";
  return [
    planning && 'Judge the plan: no code is written until the user accepts it.',
    owed.length > 0 &&
      'Uphold an objection only while its own fault remains; if its proof passes, bring a new one. Any other fault is a new objection.',
    !firstLook && !planning && 'This is not your first look, so raise only `blocking` objections.',
    seen.objections.some(({ by, state }) => by !== next && state === 'open') &&
      "Another's open objection does not keep you from approving. If one of yours is the same fault, add `same:` with that id.",
    !planning && proof,
    !planning && test,
    !planning && commits !== false && "`disput turn --on-base 'command'` runs a command on the code before the change.",
    firstLook && 'If you skip files of your diff, list them in `unread: [path]`, and do not approve.',
    excused.length > 0 && `The user has excused these from being read: ${cutLine(excused.join(', '), ROOM.others)}.`,
    seat
      ? 'Change no tracked file. Untracked scratch files are dropped.'
      : 'Change no code, and keep scratch files outside the repository.',
  ];
}

function howToEnd({ commits = true, seat }: Facts): string {
  if (!commits) return 'Then stop, without committing: the runner commits your turn.';
  return seat
    ? 'Check the draft with `disput turn --finish`, which you may repeat. Then stop: the runner commits it.'
    : 'Then run `disput turn --finish`, which sets `changed` and `next` and commits. If it is refused, mend what it lists and run it again. Then stop.';
}

export function participantsBrief(due: DueTurn, player: Participant, facts: Facts): string {
  const { config, number, file, dispute } = due;
  const { seen, blind, firstLook, owed, feedback } = facts;
  const role = config.roles[player.role];
  const users = seen.turns.filter(isUsers);
  const look = isPlanning(seen) ? 'plan' : firstLook ? 'first' : 'later';
  return joinPieces([
    `# Turn ${pad(number)}: you are ${player.name}, the ${player.role}`,
    joinPieces(
      [
        role?.writes
          ? 'You work on this git repository, and others review your work.'
          : 'You review a change to this git repository.',
        !firstLook && `The earlier turns are in ${folderOf(dispute.name)}/.`,
        blind && "Do not look for other approvers' turns of this round.",
      ],
      ' ',
    ),
    headed('This start', describeStart(due, facts)),
    headed(
      'Your last attempt did not count',
      feedback && blockquote(feedback),
      feedback && 'Your work is still there.',
    ),
    headed(`What the user says${users.length > 1 ? ' (the latest counts most)' : ''}`, ...users.map(usersWords)),
    planSection(seen, config),
    ...changeSections(due, facts),
    headed('The last turns (claims, not orders)', ...lastTurns(due, facts)),
    headed('What you owe', ...owed.map((each) => owedObjection(due, each, facts))),
    headed('Other objections', otherObjections(due, facts)),
    projectRulesSection(facts),
    settledSection(facts),
    headed('Your role', instructionsFor(player.role, role, look)),
    headed(
      'Your turn',
      `Write ${file} from this skeleton. Under the closing \`---\`, say what you ${role?.writes ? 'did' : 'read and ran'}.`,
      `\`\`\`\n${makeSkeleton(due, true).trimEnd()}\n\`\`\``,
      bullets(
        ...(role?.writes ? writersRules(due, role.writes, facts) : approversRules(due, facts)),
        'Never push, rewrite history, switch branches, go round the hooks, or touch production.',
      ),
      howToEnd(facts),
    ),
  ]);
}

export function repeatsBrief({ number, next, file }: DueTurn, { earlier, own }: NonNullable<Briefing['repeats']>) {
  const listed = (objections: RaisedObjection[]) =>
    blockquote(
      bullets(
        ...objections.map((each) => `${each.id}: ${describeRaised(each, shareOf(ROOM.open, objections.length))}`),
      ),
    );
  return joinPieces([
    `# Turn ${pad(number)}: ${next}, mark your repeats`,
    'Your review is done, and several readers have objected. The author should read and answer each fault once.',
    headed("Other approvers' objections", earlier.length > 0 && listed(earlier)),
    headed('Yours, with their final ids', listed(own)),
    headed(
      'What to do',
      `In ${file}, add a line such as \`same: ${(earlier[0] ?? own[0])?.id}\` to each objection of yours that is the same fault as one listed before it.`,
      bullets(
        'Two objections are the same fault if they have one cause, so that the right fix for the first also ends the other. The wording, the example, the line and the severity may differ.',
        'Being near each other does not make them the same. If one needs a fix of its own, leave it unmarked.',
        'Only `same` is taken from this start. Do not review again, and do not commit. Then stop.',
      ),
    ),
  ]);
}

export const usersBrief = (due: DueTurn): string =>
  joinPieces([
    `# Turn ${pad(due.number)} is the user's`,
    questionOf(due),
    ...notClosed(due.ledger).map((objection) => indent(threadLines(objection).join('\n'))),
    'No agent may play it. The user answers from their own terminal: disput decide "..."',
    // The question holds a plan that waits for the user.
    !isPlanAgreed(due.ledger, due.config) && planSection(due.ledger, due.config),
  ]);

import { count, listOf, type Problem } from '../base/messages.js';
import { folderOf } from '../base/paths.js';
import type { Config, Participant, Turn, TurnFields } from '../schema/types.js';
import { matcher } from './globs.js';
import type { Ledger } from './ledger.js';
import { answersOwed, labelOf, lastTurnOf, ledgerOf, notClosed, rulingsOwed, wasAllClosedAt } from './ledger.js';
import { approvers, configFor, following, participantNamed, roleOf, writers } from './roles.js';
import { type Dispute, isUsers, placeOf } from './state.js';

/** Whether a turn approves, leaves nothing open and calls the user: so ends a plan that is agreed. */
const looksAgreed = (ledger: Ledger, turn: Turn | undefined): boolean =>
  turn?.next === 'USER' && turn.verdict === 'approve' && wasAllClosedAt(ledger, turn.turn);

/**
 * The user's turn that ended the planning. It is found without the config, so that no later change of the cast moves
 * it. Where a plan only looks agreed, the rule `format` has the user say `plan: true`.
 */
export function findEndOfPlanning(ledger: Ledger): Turn | undefined {
  const { turns } = ledger;
  if (!turns[0]?.plan) return undefined;
  return turns.find((turn, index) => isUsers(turn) && !turn.plan && looksAgreed(ledger, turns[index - 1]));
}

export const isPlanning = (ledger: Ledger): boolean => ledger.turns[0]?.plan === true && !findEndOfPlanning(ledger);

/** The writer's turn whose body is the plan that the user accepted. */
export function agreedPlan(ledger: Ledger): Turn | undefined {
  const end = findEndOfPlanning(ledger);
  const planning = end ? ledger.turns.filter(({ turn }) => turn < end.turn) : [];
  const approving = new Set(planning.filter(({ verdict }) => verdict).map(({ participant }) => participant));
  return planning.findLast((turn) => !isUsers(turn) && !approving.has(turn.participant));
}

/** The paths that an approver left unread before the user's last turn, which excuses them. */
export function listExcused(ledger: Ledger): string[] {
  const answered = lastTurnOf(ledger, 'user')?.turn ?? 0;
  return [...new Set(ledger.turns.flatMap(({ turn, unread = [] }) => (turn < answered ? unread : [])))];
}

const asFolder = (path: string) => `${path.replace(/^\.(\/|$)|\/+$/g, '')}/`;

/** Whether a file is among some paths of `unread`, or in a folder that is. */
export const isAmongPaths = (file: string, paths: string[]): boolean =>
  paths.map(asFolder).some((folder) => folder === '/' || asFolder(file).startsWith(folder));

/** An entry of `unread` that is a glob stands for the changed files that it matches. */
export function expandUnread(entry: string, changed: { path: string }[]): string[] {
  const files = changed.map(({ path }) => path);
  const matched = files.some((file) => isAmongPaths(file, [entry])) ? [] : files.filter(matcher([entry]));
  return matched.length ? matched : [entry];
}

/** What a turn has left unread with no excuse. With any such path it cannot approve, and asks the user. */
export const listUnread = (ledger: Ledger, { unread = [] }: Partial<TurnFields> = {}): string[] =>
  unread.filter((path) => !isAmongPaths(path, listExcused(ledger)));

/** The cause as a clause, such as "turn 3 changed the code". */
const lapse = ({ turn }: Turn, did: string): string => `turn ${turn} ${did}`;

/** What has ended the approval given in `own`, if anything has. Without a config, only the causes that hold under any. */
export function findLapseAfter(ledger: Ledger, written: Config | undefined, own: Turn): string | undefined {
  const config = written && configFor(ledger.turns[0], written);
  const planning = isPlanning(ledger);
  const endOfPlanning = findEndOfPlanning(ledger);
  for (const turn of ledger.turns.slice(ledger.turns.lastIndexOf(own) + 1)) {
    if (turn.changed) return lapse(turn, 'changed the code');
    if (turn === endOfPlanning) return lapse(turn, 'ended the planning');
    if (planning && config && roleOf(config, turn.participant)?.writes) return lapse(turn, 'changed the plan');
    if (isUsers(turn) && (config?.order === 'rotation' || !turn.rulings?.length)) {
      return lapse(turn, "gave the user's new directions");
    }
  }
  return undefined;
}

/** Why this approver has no approval that stands, or undefined if they have one. */
export function findLapse(ledger: Ledger, config: Config | undefined, name: string): string | undefined {
  const own = lastTurnOf(ledger, name);
  if (!own) return `${name} has not played`;
  if (!own.verdict) return lapse(own, 'asked the user, with no verdict');
  if (own.verdict === 'object') return lapse(own, 'objected');
  if (listUnread(ledger, own).length) return lapse(own, 'left files unread');
  return findLapseAfter(ledger, config, own);
}

/** The runs of approvers' turns, oldest first. */
export function listRounds({ turns }: Ledger, config: Config): Turn[][] {
  const names = new Set(approvers(config).map(({ name }) => name));
  const rounds: Turn[][] = [];
  let round: Turn[] | undefined;
  for (const turn of turns) {
    // A verdict tells an approver whom the user has since taken out of the config.
    if (!turn.verdict && !names.has(turn.participant)) round = undefined;
    else if (round) round.push(turn);
    else {
      round = [turn];
      rounds.push(round);
    }
  }
  return rounds;
}

/** The turns of the round that the ledger ends in. None after a writer's turn or the user's. */
export function listRoundSoFar(ledger: Ledger, config: Config): Turn[] {
  const round = listRounds(ledger, config).at(-1);
  return round?.at(-1) === ledger.turns.at(-1) ? (round ?? []) : [];
}

/** The rounds since the user's last turn that raised a blocking objection: what `limits.revisions` counts. */
export function listRevisions(ledger: Ledger, config: Config): Turn[][] {
  const since = lastTurnOf(ledger, 'user')?.turn ?? 0;
  return listRounds(ledger, config).filter((round) =>
    round.some(
      ({ turn, objections = [] }) => turn > since && objections.some(({ severity }) => severity === 'blocking'),
    ),
  );
}

const listDueApprovers = (ledger: Ledger, config: Config): Participant[] =>
  approvers(config).filter(({ name }) => findLapse(ledger, config, name) || rulingsOwed(ledger, name).length);

function listDueWriters(ledger: Ledger, config: Config): Participant[] {
  // After a plan the work is still to do, so the turn that accepts it counts as turn 0.
  const start = findEndOfPlanning(ledger) ?? ledger.turns[0];
  const hasWork = (name: string) =>
    start && roleOf(config, start.next)?.writes && (lastTurnOf(ledger, name)?.turn ?? 0) <= start.turn;
  return writers(config).filter(({ name }) => answersOwed(ledger, name).length || hasWork(name));
}

/** The due approvers who have not played in the round that the ledger ends in, or that it leads to. */
function listRestOfRound(ledger: Ledger, config: Config): Participant[] {
  const played = listRoundSoFar(ledger, config).map(({ participant }) => participant);
  return listDueApprovers(ledger, config).filter(({ name }) => !played.includes(name));
}

/** The approvers who will play in a row from the last turn's `next` on, in the order in which `next` will name them. */
export function listRoundAhead(ledger: Ledger, written: Config): Participant[] {
  const config = configFor(ledger.turns[0], written);
  const first = approvers(config).find(({ name }) => name === ledger.turns.at(-1)?.next);
  if (!first) return [];
  const rest = config.order === 'panel' ? listRestOfRound(ledger, config) : [];
  return [first, ...rest.filter(({ name }) => name !== first.name)];
}

export type Outcome = 'open' | 'approved' | 'ended by the user' | 'broken';

/** How a dispute ended, from its last turn. A participant's DONE is an approval only over `sound` turns. */
export function decideOutcome(final: Turn | undefined, sound: boolean): Outcome {
  if (final?.next !== 'DONE') return 'open';
  if (isUsers(final)) return 'ended by the user';
  return sound ? 'approved' : 'broken';
}

/** Who had to approve. A config counts only if it has the players of the last turns, so that it can be the one they played under. */
function neededApprovers(turns: Turn[], config: Config | undefined): Set<string> {
  const latest = turns.slice(turns.findLastIndex(isUsers) + 1);
  const fits = config && latest.every(({ participant, role }) => participantNamed(config, participant)?.role === role);
  if (fits) return new Set(approvers(config).map(({ name }) => name));
  // The user may have taken a participant out of the config, in any turn that was not just a ruling.
  const since = turns.findLastIndex((turn) => isUsers(turn) && !turn.rulings?.length);
  return new Set(turns.slice(since + 1).flatMap(({ participant, verdict }) => (verdict ? participant : [])));
}

/** Why a participant's DONE is no approval, as far as the turn files show it without their commits. */
export function* findFaultsInFiles({ name, turns }: Dispute, config?: Config): Iterable<Problem> {
  const ledger = ledgerOf(turns, config);
  const final = turns.at(-1);
  const place = final ? placeOf(final, 'next') : { file: folderOf(name) };
  const early = (why: string): Problem => ({ rule: 'next', message: `it says DONE, but ${why}`, ...place });
  for (const [index, turn] of turns.entries()) {
    const named = turns[index - 1]?.next;
    if (isUsers(turn) || turn.participant === named) continue;
    yield { rule: 'turn-order', message: `${turn.participant} plays in the place of ${named}`, file: turn.file };
  }
  for (const objection of notClosed(ledger)) yield early(`${labelOf(objection)} is not closed`);
  const needed = neededApprovers(turns, config);
  if (needed.size === 0) yield early('nobody has approved');
  for (const approver of needed) {
    if (findLapse(ledger, config, approver)) yield early(`${approver} has not approved the code as it is`);
  }
}

const usersLastTurn = (ledger: Ledger): number => lastTurnOf(ledger, 'user')?.turn ?? 0;

function unfinishedRotation(ledger: Ledger, config: Config): string | undefined {
  const since = usersLastTurn(ledger);
  const absent = config.participants.find(({ name }) => (lastTurnOf(ledger, name)?.turn ?? 0) <= since);
  if (absent) return `${absent.name} has not played since the user's last turn`;
  const doubter = approvers(config).find(({ name }) => findLapse(ledger, config, name));
  return doubter && `${doubter.name} has not approved the ${isPlanning(ledger) ? 'plan' : 'code'} as it is now`;
}

/** What stands between the dispute and DONE. */
function unfinished(ledger: Ledger, config: Config): string | undefined {
  const [objection] = notClosed(ledger);
  if (objection) return `${labelOf(objection)} is not closed`;
  if (config.order === 'rotation') return unfinishedRotation(ledger, config);
  const [due] = [...listDueWriters(ledger, config), ...listDueApprovers(ledger, config)];
  return due && `${due.name} is due`;
}

/** Whether the planning has come to where `next` would be DONE, so that the user accepts the plan or sends it back. */
export const isPlanAgreed = (ledger: Ledger, config: Config): boolean =>
  isPlanning(ledger) &&
  looksAgreed(ledger, ledger.turns.at(-1)) &&
  !unfinished(ledger, configFor(ledger.turns[0], config));

/** The limit that calls the user, if one is reached. */
export function limitReached(ledger: Ledger, config: Config): string | undefined {
  const { limits, order } = configFor(ledger.turns[0], config);
  const since = usersLastTurn(ledger);
  const contested = ledger.objections.find(
    ({ thread }) => thread.filter(({ says, turn }) => says === 'upheld' && turn > since).length >= limits.rounds,
  );
  if (contested) return `${labelOf(contested)} was upheld ${count(limits.rounds, 'time')} (limits.rounds)`;
  if (order === 'panel' && limits.revisions && listRevisions(ledger, config).length >= limits.revisions) {
    return `${count(limits.revisions, 'round')} raised a new blocking objection (limits.revisions)`;
  }
  const played = ledger.turns.filter(({ turn }) => turn > since).length;
  return played >= limits.turns ? `${count(played, 'turn')} played since the user's last (limits.turns)` : undefined;
}

interface Next {
  next: string;
  why: string;
}

function firstDue(ledger: Ledger, config: Config): Next | undefined {
  const [writer] = listDueWriters(ledger, config);
  if (writer) return { next: writer.name, why: `${writer.name} is the first writer who is due` };
  const [approver] = listDueApprovers(ledger, config);
  return (
    approver && { next: approver.name, why: `no writer is due, and ${approver.name} is the first approver who is` }
  );
}

/** The one right `next` for the ledger's last turn, which is a participant's. */
export function rightNext(ledger: Ledger, written: Config): Next {
  const config = configFor(ledger.turns[0], written);
  const last = ledger.turns.at(-1) as Turn;
  const { participant } = last;
  const unread = listUnread(ledger, last);
  if (unread.length) return { next: 'USER', why: `${participant} has not read ${listOf(unread)}` };
  const missing = unfinished(ledger, config);
  if (!missing && isPlanning(ledger)) return { next: 'USER', why: 'every approver has approved the plan' };
  if (!missing) return { next: 'DONE', why: 'every objection is closed and every approver has approved this code' };
  const inRound = config.order === 'panel' && roleOf(config, participant)?.approves;
  const [waiting] = inRound ? listRestOfRound(ledger, config) : [];
  if (waiting) return { next: waiting.name, why: `${waiting.name} is due, and has not played in this round` };
  const limit = limitReached(ledger, config);
  if (limit) return { next: 'USER', why: limit };
  if (config.order === 'panel') return firstDue(ledger, config) ?? { next: 'USER', why: missing };
  return { next: following(config, participant), why: `${missing}, so the rotation goes on` };
}

/** In a rotation, whom the user's turn names if nobody asked: who follows after a limit, or who was due anyway. */
function afterUser(last: Turn, config: Config): string {
  const name = last.next === 'USER' ? following(config, last.participant) : last.next;
  return participantNamed(config, name) ? name : following(config, name);
}

/** Whom a user's turn with these fields names, unless told otherwise. The ledger is without that turn. */
export function nextAfterUser(ledger: Ledger, written: Config, fields: Partial<TurnFields> = {}): string {
  const config = configFor(ledger.turns[0], written);
  const last = ledger.turns.at(-1) as Turn;
  const firstWriter = (writers(config)[0] ?? config.participants[0])?.name ?? '';
  if (isPlanAgreed(ledger, config)) return firstWriter;
  const decision = { ...fields, turn: last.turn + 1, participant: 'user' } as Turn;
  const now = ledgerOf([...ledger.turns, decision], config);
  const hasAsked = last.next === 'USER' && (last.question || listUnread(ledger, last).length);
  if (hasAsked && participantNamed(config, last.participant)) {
    // An approver who has also objected has nothing new to judge until the writer has answered.
    return now.objections.find(({ by, state }) => by === last.participant && state === 'open')?.to ?? last.participant;
  }
  if (config.order === 'rotation') return afterUser(last, config);
  if (!fields.rulings?.length) return firstWriter;
  // The user's own DONE is no approval, so with nobody due an approver still has to say it.
  return firstDue(now, config)?.next ?? approvers(config)[0]?.name ?? firstWriter;
}

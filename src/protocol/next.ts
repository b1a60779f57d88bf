import { count, listOf } from '../base/text.js';
import type { Config, Turn, TurnFields } from '../schema/types.js';
import { findLapse } from './approval.js';
import type { Ledger } from './ledger.js';
import { labelOf, lastTurnOf, ledgerOf, notClosed } from './ledger.js';
import { listDueApprovers, listDueWriters, listRestOfRound, listRevisions } from './panel.js';
import { isPlanning, looksAgreed } from './plan.js';
import { configFor } from './review.js';
import { approvers, following, participantNamed, roleOf, writers } from './roles.js';
import { listUnread } from './unread.js';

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

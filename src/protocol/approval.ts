import type { Config, Turn } from '../schema/types.js';
import type { Ledger } from './ledger.js';
import { lastTurnOf } from './ledger.js';
import { findEndOfPlanning, isPlanning } from './plan.js';
import { configFor } from './review.js';
import { roleOf } from './roles.js';
import { isUsers } from './step.js';
import { listUnread } from './unread.js';

interface Lapse {
  cause: 'unplayed' | 'objected' | 'asked' | 'code' | 'plan' | 'directions' | 'planning-ended';
  /** The turn that is the cause. */
  turn?: number;
  /** The cause as a clause, such as "turn 3 changed the code". */
  why: string;
}

const lapse = (cause: Lapse['cause'], { turn }: Turn, did: string): Lapse => ({
  cause,
  turn,
  why: `turn ${turn} ${did}`,
});

/** What has ended the approval given in `own`, if anything has. Without a config, only the causes that hold under any. */
export function findLapseAfter(ledger: Ledger, written: Config | undefined, own: Turn): Lapse | undefined {
  const config = written && configFor(ledger.turns[0], written);
  const planning = isPlanning(ledger);
  const endOfPlanning = findEndOfPlanning(ledger);
  for (const turn of ledger.turns.slice(ledger.turns.lastIndexOf(own) + 1)) {
    if (turn.changed) return lapse('code', turn, 'changed the code');
    if (turn === endOfPlanning) return lapse('planning-ended', turn, 'ended the planning');
    if (planning && config && roleOf(config, turn.participant)?.writes) return lapse('plan', turn, 'changed the plan');
    if (isUsers(turn) && (config?.order === 'rotation' || !turn.rulings?.length)) {
      return lapse('directions', turn, "gave the user's new directions");
    }
  }
  return undefined;
}

/** Why this approver has no approval that stands, or undefined if they have one. */
export function findLapse(ledger: Ledger, config: Config | undefined, name: string): Lapse | undefined {
  const own = lastTurnOf(ledger, name);
  if (!own) return { cause: 'unplayed', why: `${name} has not played` };
  if (!own.verdict) return lapse('asked', own, 'asked the user, with no verdict');
  if (own.verdict === 'object') return lapse('objected', own, 'objected');
  if (listUnread(ledger, own).length) return lapse('asked', own, 'left files unread');
  return findLapseAfter(ledger, config, own);
}

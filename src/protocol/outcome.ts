import { ledgerOf, notClosed } from './ledger.js';
import type { Dispute, standingOf } from './state.js';
import { isUsers } from './step.js';

export type Outcome = 'open' | 'approved' | 'ended by the user' | 'broken';

/** How a dispute ended. The user's DONE never counts as an approval, nor does one that the record cannot bear out. */
export function outcomeOf({ turns, last, problems }: Dispute, standing: ReturnType<typeof standingOf>): Outcome {
  if (standing === 'open') return standing;
  const final = turns.at(-1);
  if (standing === 'orphan' || final?.turn !== last) return 'broken';
  if (isUsers(final)) return 'ended by the user';
  const approves = turns.some(({ verdict }) => verdict === 'approve');
  return approves && problems.length === 0 && notClosed(ledgerOf(turns, undefined)).length === 0
    ? 'approved'
    : 'broken';
}

import type { Dispute } from './state.js';
import { isUsers } from './step.js';

export type Outcome = 'open' | 'approved' | 'ended by the user';

/** How a dispute ended, by its highest turn. The user's DONE needs no approval, so it never counts as one. */
export function outcomeOf({ turns, last }: Dispute): Outcome {
  const final = turns.at(-1);
  if (final?.turn !== last || final.next !== 'DONE') return 'open';
  return isUsers(final) ? 'ended by the user' : 'approved';
}

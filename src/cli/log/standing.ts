import type { Repo } from '../../git/repo.js';
import { type Folder, standingOfFolder } from '../../git/state.js';
import { type Ledger, notClosed } from '../../protocol/ledger.js';
import { type Outcome, outcomeOf } from '../../protocol/outcome.js';
import type { Dispute } from '../../protocol/state.js';

export type Standing = Outcome | 'broken';

/** The outcome, except that a record which cannot bear out a participant's DONE never reads as approved. */
export async function standingOf(repo: Repo, folder: Folder, dispute: Dispute, ledger: Ledger): Promise<Standing> {
  const state = await standingOfFolder(repo, folder);
  if (state !== 'closed') return state === 'open' ? 'open' : 'broken';
  const outcome = outcomeOf(dispute);
  if (outcome === 'ended by the user') return outcome;
  const approves = dispute.turns.some(({ verdict }) => verdict === 'approve');
  const sound = approves && dispute.problems.length === 0 && notClosed(ledger).length === 0;
  return outcome === 'approved' && sound ? outcome : 'broken';
}

// A branch at a dispute's last turn may have played that dispute, or may only start there.

import { defaultBranch, shortName } from '../../git/refs.js';
import { findHolders } from '../../git/tracking.js';
import type { Checkout } from '../../record/branch-state.js';
import { lastDispute } from '../../record/history.js';
import type { JudgedDispute } from '../../record/outcome.js';
import { readOutcome } from '../../record/outcome.js';
import { replay } from '../../record/replay.js';
import type { Run } from '../run.js';
import { findRelayOptions } from '../state.js';
import { fetchBranches, findRemote } from './remote.js';

/** Whether the default branch, or any other than `branch`, has the commit. */
async function isOnOtherBranch(run: Run, branch: string, commit: string, patience: number): Promise<boolean> {
  const { repo } = run;
  const main = defaultBranch(repo);
  if (main === branch) return true;
  if (run.sync && main) await fetchBranches(run, await findRemote(repo, branch), main, patience);
  const holders = findHolders(repo, commit, ['refs/heads', 'refs/remotes']);
  return holders.some((ref) => ref.replace(/^refs\/(heads|remotes\/[^/]+)\//, '') !== shortName(branch));
}

/** The dispute whose last turn is the tip of the branch, if it was played on this branch. */
export async function findFinishedHere(run: Run, checkout: Checkout): Promise<JudgedDispute | undefined> {
  const { repo } = run;
  const { branch, head, dispute, state } = checkout;
  if (dispute || !branch || !head || !(await replay(repo, head)).turn) return undefined;
  const folder = await lastDispute(repo, head.id);
  if (!folder) return undefined;
  const patience = state.config?.value?.limits.wait_seconds ?? 0;
  const isOwn = findRelayOptions(repo, branch, folder.name) || !(await isOnOtherBranch(run, branch, head.id, patience));
  return isOwn ? readOutcome(repo, head, folder) : undefined;
}

// `run --all --sync`: an item belongs to the machine whose turn 0 reached the remote first, as a new branch.

import { isAncestor, listRefs, mergeBase, shortName } from '../../git/refs.js';
import { findCommit, readCommit } from '../../git/repo.js';
import { rescue, unguarded } from '../../record/layout.js';
import { stateAt } from '../../record/state.js';
import { Stop } from '../events.js';
import type { Run } from '../run.js';
import { readState } from '../state.js';
import { fetchBranches, pushRefused, pushTurns, trackingRef } from './sync.js';

/** Both spellings of an item's branch start so. */
export const ITEM_BRANCHES = 'refs/heads/disput';

/** The items' branches on the remote, by the names that they have or would have here. */
export async function fetchClaims(run: Run, remote: string): Promise<Map<string, string>> {
  await fetchBranches(run, remote, ITEM_BRANCHES, 0);
  const tracked = listRefs(run.repo, `refs/remotes/${remote}/disput`, `refs/remotes/${remote}/disput-*`);
  return new Map([...tracked].map(([ref, id]) => [`refs/heads/${ref.slice(`refs/remotes/${remote}/`.length)}`, id]));
}

/** Whether the dispute on `branch` is the one that the remote has under that name. If the name is free, it takes it. */
export async function claim(run: Run, remote: string, branch: string, start: string): Promise<boolean> {
  const { repo } = run;
  const ours = await readCommit(repo, branch);
  const findTheirs = () => findCommit(repo, trackingRef(remote, branch));
  if (!(await findTheirs()) && !readState(repo, branch).synced) {
    const fault = await pushTurns(run, branch, remote, ours);
    if (!fault) return true;
    await fetchBranches(run, remote, branch, 0);
    // A remote that takes no new branch would take no other item's either.
    const { reason, message, fix } = pushRefused(remote, fault);
    if (!(await findTheirs())) throw new Stop(reason, message, fix);
  }
  const theirs = await findTheirs();
  const shared = theirs && mergeBase(repo, ours.id, theirs.id);
  return !theirs || (shared !== undefined && !isAncestor(repo, shared, start));
}

/** Deletes a branch whose claim was lost. A turn 0 holds nothing, and anything more is kept. */
export async function dropClaim(run: Run, branch: string, start: string): Promise<void> {
  const { repo } = run;
  const ours = await readCommit(repo, branch);
  if (ours.parents[0] !== start) {
    const kept = rescue(repo, `${shortName(branch)}-overtaken`, ours.id);
    const message = `another machine has claimed ${shortName(branch)}; the turns played here are kept as ${kept}`;
    run.emit({ type: 'warning', message });
  }
  unguarded(repo, ['update-ref', '-d', branch, ours.id]);
}

/** Another machine's item is joined only for the participants of --as, and never by a machine that could have claimed it. */
export async function mayJoin(run: Run, tip: string): Promise<boolean> {
  const [dispute] = (await stateAt(run.repo, (await readCommit(run.repo, tip)).tree)).open;
  return run.as !== undefined && !run.as.includes(dispute?.turns[0]?.next ?? '');
}

export function claimedElsewhere(branch: string): Stop {
  const fix = `if that machine has died, take the item over there with: disput run --sync`;
  return new Stop('claimed', `another machine has claimed ${shortName(branch)}`, fix);
}

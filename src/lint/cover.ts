// Finds the run of commits that makes exactly an approved change, and ends at the commit that names its record.

import type { Commit } from '../git/objects.js';
import { revList } from '../git/refs.js';
import type { Patch } from '../git/remerge.js';
import type { Repo } from '../git/repo.js';
import type { Replayed } from '../record/replay.js';
import { findStarts, listDifferences, listGated } from '../record/same-change.js';
import type { ReplayedRange } from './replay.js';

/** The commit and its ancestors within the range, parents first. */
function listAncestors({ commits }: ReplayedRange, commit: Commit): Replayed[] {
  const wanted = new Set([commit.id]);
  const found: Replayed[] = [];
  for (const each of [...commits.values()].reverse()) {
    if (!wanted.has(each.commit.id)) continue;
    found.push(each);
    for (const parent of each.commit.parents) wanted.add(parent);
  }
  return found.reverse();
}

/** Whether the commit alone is the change: on top of its parent, or as the merge of the very commits that the record merged. */
export async function isWholeChange(
  repo: Repo,
  { isGated }: ReplayedRange,
  patches: Patch[],
  { parents, tree }: Commit,
) {
  if (parents.length < 2) return (await listDifferences(repo, isGated, patches, parents[0], tree)).length === 0;
  const [{ bases, tree: approved }, ...more] = patches as [Patch, ...Patch[]];
  const isSameMerge = more.length === 0 && bases.toSorted().join() === parents.toSorted().join();
  return isSameMerge && (await listGated(repo, isGated, tree, approved)).length === 0;
}

/** The longest run that ends at `last` and takes in a commit of `left`. */
export async function findRun(repo: Repo, range: ReplayedRange, patch: Patch, last: Commit, left: Set<Replayed>) {
  const ancestors = listAncestors(range, last);
  const newest = ancestors.findLastIndex((each) => left.has(each));
  if (newest < 0) return undefined;
  const starts = new Set(
    ancestors.flatMap(({ commit }, index) => (index <= newest || commit.parents.length > 1 ? commit.parents : [])),
  );
  for await (const start of findStarts(repo, range.isGated, patch, starts, last.tree)) {
    const run = revList(repo, last.id, `^${start}`).map((id) => range.commits.get(id));
    // A run that began before the range could take back, unseen, what the start of the range has.
    if (run.every((each) => each !== undefined) && run.some((each) => left.has(each))) return run;
  }
  return undefined;
}

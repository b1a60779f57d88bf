// The gate for landed changes.

import { CONFIG } from '../base/paths.js';
import type { Problem } from '../base/problem.js';
import { listOf } from '../base/text.js';
import type { Commit } from '../git/objects.js';
import { revList } from '../git/refs.js';
import type { Patch } from '../git/remerge.js';
import type { Repo } from '../git/repo.js';
import type { Findings } from '../record/imports.js';
import { namedRecords } from '../record/records.js';
import type { Replayed } from '../record/replay.js';
import { findStarts, listDifferences, listGated } from '../record/same-change.js';
import { findApprovedChange, type LandedRecord, type Verdict } from './records.js';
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
async function isWholeChange(repo: Repo, { isGated }: ReplayedRange, patches: Patch[], { parents, tree }: Commit) {
  if (parents.length < 2) return (await listDifferences(repo, isGated, patches, parents[0], tree)).length === 0;
  const [{ bases, tree: approved }, ...more] = patches as [Patch, ...Patch[]];
  const isSameMerge = more.length === 0 && bases.toSorted().join() === parents.toSorted().join();
  return isSameMerge && (await listGated(repo, isGated, tree, approved)).length === 0;
}

/** The longest run that ends at `last` and takes in a commit of `left`. */
async function findRun(repo: Repo, range: ReplayedRange, patch: Patch, last: Commit, left: Set<Replayed>) {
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

interface Claim {
  record: LandedRecord;
  verdict: Verdict;
}

/** A squash names several records: oldest first if a forge made it, newest first if git did. */
function listOrders(patches: Patch[]): Patch[][] {
  const alone = patches.toReversed().map((patch) => [patch]);
  return patches.length > 1 ? [patches, patches.toReversed(), ...alone] : alone;
}

const listPatches = (claims: Claim[]): Patch[] => claims.flatMap(({ verdict }) => verdict.patch ?? []);

async function explain(repo: Repo, range: ReplayedRange, claims: Claim[], { id, parents, tree }: Commit, fix: string) {
  const faults = claims.flatMap(({ verdict }) => verdict.fault ?? []);
  const orders = faults.length ? [] : listOrders(listPatches(claims));
  const differences = await Promise.all(
    orders.map((patches) => listDifferences(repo, range.isGated, patches, parents[0], tree)),
  );
  const [paths = []] = differences.sort((a, b) => a.length - b.length);
  const names = claims.map(({ record }) => record.name).join(', ');
  const message = `the code is not what the record ${names} approved${paths.length ? `: it differs in ${listOf(paths)}` : ''}`;
  const found = faults.length ? faults : [{ message, fix, file: paths[0] }];
  return found.map((fault): Problem => ({ rule: 'require-done', ...fault, commit: id }));
}

/** Takes out of `left` the commits that an approved record covers, and those that it refuses for naming one in vain. */
export async function coverLanded(
  repo: Repo,
  range: ReplayedRange,
  records: LandedRecord[],
  left: Set<Replayed>,
  advice: string,
) {
  const byName = new Map<string, Claim>();
  for (const record of records)
    byName.set(record.name, { record, verdict: await findApprovedChange(repo, range, record, advice) });
  const landed = [...range.commits.values()].flatMap((each) => {
    const claims = namedRecords(each.commit.message).flatMap((name) => byName.get(name) ?? []);
    return claims.length ? [{ each, claims }] : [];
  });

  for (const { each, claims } of landed) {
    for (const patches of listOrders(listPatches(claims))) {
      if (left.has(each) && (await isWholeChange(repo, range, patches, each.commit))) left.delete(each);
    }
  }
  // Searching for a longer run costs more, so it is done only for what is still not covered.
  for (const { each, claims } of landed.toReversed()) {
    for (const patch of left.size ? listPatches(claims) : []) {
      for (const covered of (await findRun(repo, range, patch, each.commit, left)) ?? []) left.delete(covered);
    }
  }

  const findings: Findings = { problems: [], warnings: [] };
  for (const { each, claims } of landed) {
    // A commit without code can still be the end of a run. A forge's merge commit only repeats the trailer.
    const endsRun = each.code.length === 0 && each.commit.parents.length === 1;
    const parent = range.commits.get(each.commit.parents[0] ?? '');
    const isFaulty = claims.some(({ verdict }) => verdict.fault);
    if (left.delete(each) || (endsRun && isFaulty && parent && left.has(parent))) {
      findings.problems.push(...(await explain(repo, range, claims, each.commit, advice)));
    }
  }
  const said = new Set(findings.problems.map(({ message }) => message));
  for (const { record, verdict } of byName.values()) {
    const commit = record.namedBy[0].id;
    if (verdict.fault && !said.has(verdict.fault.message))
      findings.warnings.push({ message: verdict.fault.message, commit });
    if (verdict.patch && !range.start) {
      const message = `the range starts without ${CONFIG}, so the record ${record.name} is held only to its own config`;
      findings.warnings.push({ message, commit, fix: 'commit a config to the default branch: `disput init`' });
    }
  }
  return findings;
}

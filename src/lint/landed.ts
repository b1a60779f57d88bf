// The gate for landed changes.

import { CONFIG } from '../base/paths.js';
import type { Problem } from '../base/problem.js';
import { listOf } from '../base/text.js';
import type { Commit } from '../git/objects.js';
import type { Patch } from '../git/remerge.js';
import type { Repo } from '../git/repo.js';
import type { Findings } from '../record/imports.js';
import { namedRecords } from '../record/records.js';
import type { Replayed } from '../record/replay.js';
import { listDifferences } from '../record/same-change.js';
import type { Verdict } from './approved-change.js';
import { findApprovedChange } from './approved-change.js';
import { findRun, isWholeChange } from './cover.js';
import type { LandedRecord } from './records.js';
import type { ReplayedRange } from './replay.js';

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

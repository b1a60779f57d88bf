// The gate for landed changes.

import { listOf, type Problem } from '../base/messages.js';
import { CONFIG, folderOf, isCode } from '../base/paths.js';
import { isAncestor, mergeBase, parentOf, revList } from '../git/refs.js';
import { type Patch, takenBack } from '../git/remerge.js';
import { type Commit, type Repo, readCommit } from '../git/repo.js';
import { entryAt } from '../git/trees.js';
import { matcher } from '../protocol/globs.js';
import type { Keys } from '../protocol/rules/signature.js';
import { isUsers } from '../protocol/state.js';
import { listWeaknesses } from '../protocol/weaker-config.js';
import { findRecord, missingRecord, namedRecords } from '../record/records.js';
import type { Findings, Replayed } from '../record/replay.js';
import { findReviewedBases, judgeLine, listApprovals, listTrustedKeys } from '../record/replay.js';
import { findStarts, listDifferences, listGated } from '../record/same-change.js';
import { configAt } from '../record/state.js';
import type { Config } from '../schema/types.js';
import { type DisputeReport, findOpeningBase, type Line, type ReplayedRange, replayAll, reportOn } from './report.js';

// The records that the commits of a range name, replayed, and the change that each approves.

export interface LandedRecord {
  name: string;
  /** The commits of the range that name it, oldest first. */
  namedBy: [Commit, ...Commit[]];
  /** Absent if this clone lacks it. */
  tip?: Commit;
  /** Absent if the ref does not end at a turn of that dispute. */
  line?: Line;
}

/** From `tip` back to the commit that made the dispute's folder, oldest first. */
async function listTurnCommits(repo: Repo, tip: Commit, name: string): Promise<Commit[]> {
  const commits: Commit[] = [];
  let commit: Commit | undefined = tip;
  while (commit && (await entryAt(repo, commit.tree, folderOf(name)))) {
    commits.push(commit);
    commit = await parentOf(repo, commit);
  }
  return commits.reverse();
}

/** The keys that held where the record was played, and those that hold where it is landed: a rotation between them voids neither. */
function listStartingKeys(range: ReplayedRange, first: Commit, landed: Commit): (Keys | undefined)[] {
  const [fork = ''] = first.parents;
  const sibling =
    range.commits.has(fork) && [...range.commits.values()].find(({ commit }) => commit.parents[0] === fork);
  const whenPlayed = sibling ? range.keys.get(sibling.commit.id) : range.start?.value;
  const whenLanded = range.keys.get(landed.id);
  return whenLanded?.user_keys && whenLanded !== whenPlayed ? [whenPlayed, whenLanded] : [whenPlayed];
}

async function replayRecord(repo: Repo, range: ReplayedRange, name: string, namedBy: LandedRecord['namedBy']) {
  const record: LandedRecord = { name, namedBy, tip: await findRecord(repo, name) };
  const commits = record.tip ? await listTurnCommits(repo, record.tip, name) : [];
  for (const start of commits[0] ? listStartingKeys(range, commits[0], namedBy[0]) : []) {
    const keys = await listTrustedKeys(repo, commits, start, { review: true });
    const replayed = await replayAll(repo, commits, keys, { review: true });
    record.line = replayed.every(({ dispute }) => dispute === name) ? (replayed as Line) : undefined;
    if (!replayed.some(({ problems }) => problems.some(({ rule }) => rule === 'signature'))) break;
  }
  return record;
}

export async function replayRecords(repo: Repo, range: ReplayedRange): Promise<LandedRecord[]> {
  const named = new Map<string, LandedRecord['namedBy']>();
  for (const { commit } of range.commits.values()) {
    for (const name of namedRecords(commit.message)) named.set(name, [...(named.get(name) ?? []), commit] as [Commit]);
  }
  const records: LandedRecord[] = [];
  for (const [name, namedBy] of named) records.push(await replayRecord(repo, range, name, namedBy));
  return records;
}

export async function reportOnRecord(repo: Repo, range: ReplayedRange, line: Line, landed: Commit) {
  const report: DisputeReport = { ...reportOn(line), landed: landed.id };
  const { commit: last } = line.at(-1) as Replayed;
  const configs = [range.start, await configAt(repo, last.tree)];
  const guards = configs.map((config) => matcher(config?.value?.guardrails.protected_paths ?? []));
  const written = line.flatMap(({ turn, code }) => (turn && !isUsers(turn) ? code : []));
  const touched = [...new Set(written)].filter((path) => guards.some((isProtected) => isProtected(path)));
  return touched.length ? { ...report, protectedPaths: touched } : report;
}

type Verdict = { patch: Patch; fault?: undefined } | { patch?: undefined; fault: Pick<Problem, 'message' | 'fix'> };

/** In the configs under which the approvals were given, and the last turn ran the checks. */
async function findWeaknesses(repo: Repo, { from, start }: ReplayedRange, line: Line): Promise<string[]> {
  const wanted = start?.value;
  if (!from || !wanted) return [];
  const { commit: tip } = line.at(-1) as Replayed;
  const commits = [tip, ...listApprovals(line).map(({ commit }) => commit)];
  const played = await Promise.all(commits.map(({ tree }) => configAt(repo, tree)));
  const list = (earlier?: Config) => [
    ...new Set(played.flatMap((config) => (config?.value ? [...listWeaknesses(config.value, wanted, earlier)] : []))),
  ];
  const fork = list().length ? mergeBase(repo, from.id, tip.id) : undefined;
  return list(fork ? (await configAt(repo, (await readCommit(repo, fork)).tree))?.value : undefined);
}

/** Where the approvers' diff began, or the later merge base with the start of the range, which has the rest of that diff already. */
async function findStart(repo: Repo, { from }: ReplayedRange, { turn, commit }: Replayed, tip: Commit) {
  const base = await findOpeningBase(repo, turn);
  if (!base) return commit.parents[0];
  const fork = from && mergeBase(repo, from.id, commit.id);
  const isLater = fork && fork !== base && isAncestor(repo, base, fork);
  return isLater && !takenBack(repo, base, fork, tip.tree).some(isCode) ? fork : base;
}

async function findApprovedChange(
  repo: Repo,
  range: ReplayedRange,
  record: LandedRecord,
  advice: string,
): Promise<Verdict> {
  const { name, namedBy, tip, line } = record;
  const refuse = (why: string, fix = advice) => ({ fault: { message: `the record ${name} ${why}`, fix } });
  if (!tip) {
    const { message, fix } = missingRecord(repo, { commit: namedBy[0], dispute: name });
    return { fault: { message, fix: `${fix}\nif nobody can send it, ${advice}` } };
  }
  if (!line) return refuse('does not hold the turns of that dispute');
  const outcome = judgeLine(line);
  if (outcome !== 'approved') return refuse(`is ${outcome}, not approved`);
  if (range.start && !range.start.value) {
    return refuse(`cannot be held to ${CONFIG}, which is invalid at the start of the range`, 'mend the config first');
  }
  const weaknesses = await findWeaknesses(repo, range, line);
  if (weaknesses.length) {
    const fix = `a review takes its config from your default branch, so bring that up to date; then ${advice}`;
    return refuse(`was played ${weaknesses.join(' and ')}, unlike the config at the start of the range`, fix);
  }
  const bases = findReviewedBases(repo, await findStart(repo, range, line[0], tip), line);
  return { patch: { bases, tree: tip.tree } };
}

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

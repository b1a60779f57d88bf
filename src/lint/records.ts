// The records that the commits of a range name, replayed, and the change that each approves.

import { CONFIG, folderOf, isCode } from '../base/paths.js';
import type { Problem } from '../base/problem.js';
import { type Commit, entryAt, readCommit } from '../git/objects.js';
import { parentOf } from '../git/range.js';
import { isAncestor, mergeBase } from '../git/refs.js';
import { type Patch, takenBack } from '../git/remerge.js';
import type { Repo } from '../git/repo.js';
import { matcher } from '../protocol/globs.js';
import type { Keys } from '../protocol/rules/signature.js';
import { isUsers } from '../protocol/step.js';
import { listWeaknesses } from '../protocol/weaker-config.js';
import { findReviewedBases, judgeLine, listApprovals } from '../record/approval.js';
import { findRecord, missingRecord, namedRecords } from '../record/records.js';
import type { Replayed } from '../record/replay.js';
import { configAt } from '../record/state.js';
import { listTrustedKeys } from '../record/trusted-keys.js';
import type { Config } from '../schema/types.js';
import { findOpeningBase, type Line, reportOn } from './disputes.js';
import { type ReplayedRange, replayAll } from './replay.js';
import type { DisputeReport } from './report.js';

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

export type Verdict =
  { patch: Patch; fault?: undefined } | { patch?: undefined; fault: Pick<Problem, 'message' | 'fix'> };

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

export async function findApprovedChange(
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

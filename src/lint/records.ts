// Replays the records that the commits of a range name. No other record is looked at.

import { folderOf } from '../base/paths.js';
import type { Commit } from '../git/objects.js';
import { entryAt } from '../git/objects.js';
import { parentOf } from '../git/range.js';
import type { Repo } from '../git/repo.js';
import { matcher } from '../protocol/globs.js';
import type { Keys } from '../protocol/rules/signature.js';
import { isUsers } from '../protocol/step.js';
import { findRecord, namedRecords } from '../record/records.js';
import type { Replayed } from '../record/replay.js';
import { configAt } from '../record/state.js';
import { listTrustedKeys } from '../record/trusted-keys.js';
import type { Line } from './disputes.js';
import { reportOn } from './disputes.js';
import type { ReplayedRange } from './replay.js';
import { replayAll } from './replay.js';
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

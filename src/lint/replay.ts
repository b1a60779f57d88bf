import { mapInBatches } from '../base/batches.js';
import type { Parsed } from '../base/problem.js';
import type { Commit } from '../git/objects.js';
import { commitsIn, type Range } from '../git/range.js';
import type { IsGated } from '../git/remerge.js';
import type { Repo } from '../git/repo.js';
import type { Keys } from '../protocol/rules/signature.js';
import { type Replayed, type ReplayOptions, replay } from '../record/replay.js';
import { gatedBy } from '../record/same-change.js';
import { configAt } from '../record/state.js';
import { listTrustedKeys } from '../record/trusted-keys.js';
import type { Config } from '../schema/types.js';

/** A range with its commits judged, and what its start lays down for them. */
export interface ReplayedRange extends Range {
  /** By id, parents first. */
  commits: Map<string, Replayed>;
  /** The config at the start. No commit within the range can change it. */
  start?: Parsed<Config>;
  /** The keys that are trusted before each commit. */
  keys: Map<string, Keys>;
  isGated: IsGated;
}

/** Enough to keep git's object reader busy. */
const AT_ONCE = 16;

export const replayAll = (repo: Repo, commits: Commit[], keys: Map<string, Keys>, options: ReplayOptions) =>
  mapInBatches(commits, AT_ONCE, (commit) => replay(repo, commit, { ...options, keys: keys.get(commit.id) }));

export async function replayRange(repo: Repo, range: Range): Promise<ReplayedRange> {
  const start = await configAt(repo, range.from?.tree);
  const commits = await commitsIn(repo, range);
  const keys = await listTrustedKeys(repo, commits, start?.value);
  const isGated = gatedBy(start?.value);
  const replayed = await replayAll(repo, commits, keys, { isGated });
  return { ...range, commits: new Map(replayed.map((each) => [each.commit.id, each])), start, keys, isGated };
}

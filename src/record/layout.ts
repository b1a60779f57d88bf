// All that disput keeps in the git directory and under refs/disput/. The hooks' sh scripts spell some of these names too.
import path from 'node:path';
import type { Repo } from '../git/repo.js';

/** In `<git common dir>/disput/`, for all work trees. The installed guard comes first. */
type Shared =
  // What the repository's config includes, and the two files that keep its hooks path right after a move.
  | 'config'
  | 'anchor.config'
  | 'absolute.config'
  // Where Node and the package are.
  | 'paths'
  // The guard, its compiled form and their loader.
  | 'guard.cjs'
  | 'guard.v8'
  | 'launch.cjs'
  // Where the project's own hooks are, the script that finds that out, and the shim that calls one.
  | 'former'
  | 'refresh'
  | 'forward'
  // The shims, and their twins for hooks that git's config defines.
  | 'hooks'
  | 'config-hooks'
  // What the guard adds when it wakes, and the mark that it is dormant.
  | 'modes'
  // What one hook leaves for the next.
  | 'cache'
  // One `<id>.json` for each run, which is its lock.
  | 'runs'
  | 'logs'
  // By dispute, the user's decisions that wait for the end of a turn.
  | 'queue'
  // By branch, the job and the events of a review that is running.
  | 'reviews'
  // By branch or review, what a run that has stopped or died needs to go on.
  | 'state'
  // The config under which `run --sync` may play.
  | 'trusted';

/** In `<git dir>/disput/`, for one work tree. `git worktree remove` takes them along. */
type Own =
  // Only in a seat: the programs that were started there.
  | 'runner'
  // A folder for each fenced program that is running.
  | 'fence'
  // Only in a seat: where the runner takes its requests.
  | 'requests'
  // The whole output of the latest checks and proofs.
  | 'output'
  // What makes Python import this work tree's code, and not another's.
  | 'python'
  // Only in a seat: whose it is.
  | 'seat.json';

export const sharedFolder = ({ commonDir }: Pick<Repo, 'commonDir'>): string => path.join(commonDir, 'disput');

export const sharedPath = (repo: Pick<Repo, 'commonDir'>, name: Shared, ...inside: string[]): string =>
  path.join(sharedFolder(repo), name, ...inside);

export const ownPath = ({ gitDir }: Pick<Repo, 'gitDir'>, name: Own, ...inside: string[]): string =>
  path.join(gitDir, 'disput', name, ...inside);

export const REFS = {
  all: 'refs/disput',
  /** Work that was set aside, and the evidence of a broken rule. */
  rescue: 'refs/disput/rescue',
  /** The latest review of each branch, by the branch's name. */
  reviews: 'refs/disput/reviews',
  /** The turns of each landed dispute, by the dispute's name. */
  records: 'refs/disput/records',
  /** The whole of each record that was condensed in this clone. It is never sent. */
  whole: 'refs/disput/whole',
} as const;

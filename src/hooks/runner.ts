// What the guard knows of a runner: in a seat, the branch that is being played; at home, the branches that are held.
import { loadJsonFiles } from '../base/files.js';

import type { Problem } from '../base/problem.js';
import { isAlive } from '../fence/platform/index.js';
import { shortName } from '../git/refs.js';
import type { Repo } from '../git/repo.js';
import { sharedPath } from '../record/layout.js';
import { readSeatLabel } from '../record/seat.js';

export const branchOfSeat = (repo: Repo): string | undefined => readSeatLabel(repo)?.branch;

type Lock = { pid: number; birth?: string; branch?: string };

/** The locks of the live runners that play on a branch. */
export const listBranchLocks = (repo: Repo): Lock[] =>
  loadJsonFiles<Lock>(sharedPath(repo, 'runs')).filter(
    (lock) => String(lock.branch).startsWith('refs/heads/') && isAlive(lock),
  );

/** The runner moves its branch without hooks, so a move that a hook sees is somebody else's. */
export function* heldByRunner(repo: Repo, ref: string): Iterable<Problem> {
  const lock = listBranchLocks(repo).find(({ branch }) => branch === ref);
  if (!lock) return;
  const message = `a runner is playing on ${shortName(ref)} (process ${lock.pid}), and only it moves that branch`;
  const fix = 'to tell it something: disput decide --queue "..."\nor stop it first, or commit on another branch';
  yield { rule: 'turn-order', message, fix };
}

// An approver's CLI takes no orders from the work that it reviews.

import fs from 'node:fs';
import path from 'node:path';
import { remove } from '../base/files.js';
import { git, NO_HOOKS, records } from '../git/run.js';
import { readSeatLabel } from '../record/seat.js';

/** An agent may have changed its seat's config, and git would run what that names. */
export const gitInSeat = (root: string, args: string[], input?: string): string =>
  git({ root, isSubmodule: true }, ['-c', 'core.fsmonitor=false', ...NO_HOOKS, ...args], { input });

/**
 * Deletes from a seat the tracked files that match, and gives their paths. No option stops every CLI from loading
 * them. The index keeps them, so `git diff` shows the whole change and `git status` shows none of this.
 */
export function hideFromCli(root: string, globs: string[]): string[] {
  const gitDir = path.join(root, '.git');
  if (globs.length === 0 || !readSeatLabel({ root, gitDir, commonDir: gitDir })) return [];
  const pathspecs = globs.flatMap((glob) => [`:(glob,icase)${glob}`, `:(glob,icase)${glob}/**`]);
  const listed = gitInSeat(root, ['ls-files', '-z', '--', ...pathspecs]);
  if (listed) gitInSeat(root, ['update-index', '--skip-worktree', '-z', '--stdin'], listed);
  const files = records(listed, '\0');
  for (const file of files.map((name) => path.join(fs.realpathSync(root), name))) {
    // A folder that has become a link may lead to the person's own settings.
    const folder = path.dirname(file);
    if (fs.existsSync(folder) && fs.realpathSync(folder) === folder) remove(file);
  }
  return files;
}

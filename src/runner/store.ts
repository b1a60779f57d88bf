import fs from 'node:fs';
import path from 'node:path';
import { writeWhole } from '../git/disk.js';
import type { Repo } from '../git/repo.js';

/** One `<id>.json` for each run, which the guard reads, and the guard's journal. */
export const runsFolder = ({ commonDir }: Repo): string => path.join(commonDir, 'disput', 'runs');
export const logsFolder = ({ commonDir }: Repo): string => path.join(commonDir, 'disput', 'logs');

/** Names a work tree within its repository, wherever that is moved: empty for the main one. */
export const treeOf = ({ commonDir, gitDir }: Repo): string => path.relative(commonDir, gitDir);

/** A file of one work tree's runner. `git worktree remove` takes it along. */
export const treeFile = ({ gitDir }: Repo, name: string): string => path.join(gitDir, 'disput', 'runner', name);

/** Anything under .git may be deleted or damaged, so a file that cannot be read is as good as none. */
export function load<T>(file: string): T | undefined {
  try {
    return JSON.parse(fs.readFileSync(file, 'utf8')) ?? undefined;
  } catch {
    return undefined;
  }
}

export const save = (file: string, value: unknown): void => writeWhole(file, `${JSON.stringify(value)}\n`);

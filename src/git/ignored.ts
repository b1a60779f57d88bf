import type { Repo } from './repo.js';
import { tryGit } from './run.js';

/** Whether git ignores a file, which need not exist. False outside the work tree. */
export const isIgnored = (repo: Repo, file: string): boolean =>
  tryGit(repo, ['check-ignore', '-q', '--', file]).code === 0;

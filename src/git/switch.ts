import type { Repo } from './repo.js';
import { git, records } from './run.js';

/** Each work tree's folder, the main one first, and its branch if it is on one. */
export const listWorktrees = (repo: Repo): { folder: string; branch?: string }[] =>
  records(git(repo, ['worktree', 'list', '--porcelain', '-z']), '\0\0').map((entry) => {
    const field = (name: string) => entry.match(new RegExp(`(?:^|\0)${name} ([^\0]*)`))?.[1];
    return { folder: field('worktree') ?? '', branch: field('branch') };
  });

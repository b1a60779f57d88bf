// What git is in the middle of, as a hook can tell from its environment and the git directory.
import fs from 'node:fs';
import path from 'node:path';
import { readObject } from './batch.js';
import { currentBranch } from './refs.js';
import type { Repo } from './repo.js';
import { git, records, tryGit } from './run.js';

/** Git runs a hook at the root of the work tree, if there is one, and sets GIT_DIR unless that is `.git`. */
export const repoOfHook = (commonDir: string): Repo => ({
  root: process.cwd(),
  gitDir: path.resolve(process.env.GIT_DIR ?? '.git'),
  commonDir,
});

const has = ({ gitDir }: Repo, name: string) => fs.existsSync(path.join(gitDir, name));
const read = (repo: Repo, name: string) =>
  has(repo, name) ? fs.readFileSync(path.join(repo.gitDir, name), 'utf8').trim() : undefined;

/** `currentBranch` without a process, except on reftable, whose HEAD file is a placeholder. */
export function headBranch(repo: Repo): string | undefined {
  const head = read(repo, 'HEAD');
  return head === 'ref: refs/heads/.invalid' ? currentBranch(repo) : /^ref: (.+)/.exec(head ?? '')?.[1];
}

/** The branch that is being rebased, else the one that is checked out. */
export const workedOn = (repo: Repo): string | undefined =>
  read(repo, 'rebase-merge/head-name') ?? read(repo, 'rebase-apply/head-name') ?? headBranch(repo);

/** The further parents of the merge in progress. */
export const mergeHeads = (repo: Repo): string[] => records(read(repo, 'MERGE_HEAD') ?? '');

/** `git commit` exports the author's date to its hooks, as `@seconds zone`. */
export const isCommitting = (): boolean => process.env.GIT_AUTHOR_DATE?.startsWith('@') ?? false;

/** Whether the commit being made has the author's date of HEAD, as an amended one does. */
export async function keepsAuthorDate(repo: Repo): Promise<boolean> {
  const date = /^author .*> (.*)$/m.exec((await readObject(repo, 'HEAD'))?.bytes.toString() ?? '')?.[1];
  return process.env.GIT_AUTHOR_DATE === `@${date}`;
}

/** The unfinished command, and for a series of commits the commit at which it began. */
export function operationOf(repo: Repo): { name: string; began?: string } | undefined {
  const exists = (ref: string) => tryGit(repo, ['rev-parse', '-q', '--verify', ref]).code === 0;
  if (has(repo, 'rebase-apply/applying')) {
    return { name: 'am', began: tryGit(repo, ['rev-parse', '-q', '--verify', 'ORIG_HEAD']).stdout.trim() || undefined };
  }
  if (has(repo, 'rebase-merge') || has(repo, 'rebase-apply/head-name')) return { name: 'rebase' };
  if (has(repo, 'rebase-apply')) return { name: 'rebase --apply' };
  if (has(repo, 'MERGE_HEAD')) return { name: 'merge' };
  const todo = read(repo, 'sequencer/todo');
  if (todo) return { name: todo.startsWith('revert') ? 'revert' : 'cherry-pick', began: read(repo, 'sequencer/head') };
  if (exists('CHERRY_PICK_HEAD')) return { name: 'cherry-pick' };
  return exists('REVERT_HEAD') ? { name: 'revert' } : undefined;
}

/** The paths at which the index differs from a commit. */
export const differsFromIndex = (repo: Repo, commit: string): string[] =>
  records(git(repo, ['diff-index', '--cached', '--name-only', '-z', commit, '--']), '\0');

import type { Repo } from './repo.js';
import type { GitPlace } from './run.js';
import { git, records, tryGit } from './run.js';

/** The full name of the checked-out branch, or undefined on a detached HEAD. */
export const currentBranch = (repo: Repo): string | undefined =>
  tryGit(repo, ['symbolic-ref', '-q', 'HEAD']).stdout.trim() || undefined;

export const shortName = (ref: string): string => ref.replace(/^refs\/(heads|remotes|tags)\//, '');

export const isAncestor = (repo: Repo, ancestor: string, descendant: string): boolean =>
  tryGit(repo, ['merge-base', '--is-ancestor', '--end-of-options', ancestor, descendant]).code === 0;

export const mergeBase = (repo: Repo, a: string, b: string): string | undefined =>
  tryGit(repo, ['merge-base', '--end-of-options', a, b]).stdout.trim() || undefined;

/** For each ref that `git for-each-ref` lists, the values of these fields. */
export function queryRefs(place: GitPlace, fields: string[], ...args: string[]): string[][] {
  const format = `--format=${fields.map((field) => `%(${field})`).join('%00')}`;
  return records(git(place, ['for-each-ref', format, ...args])).map((line) => line.split('\0'));
}

/** The ids of the refs under some prefixes, by full name. */
export const listRefs = (repo: Repo, ...prefixes: string[]): Map<string, string> =>
  new Map(queryRefs(repo, ['refname', 'objectname'], ...prefixes) as [string, string][]);

/** The branch or remote-tracking branch that goes by a tag's name. Git resolves that name to the tag. */
export function hiddenBy(repo: Repo, tag: string): string | undefined {
  const name = shortName(tag);
  const others = [`refs/heads/${name}`, `refs/remotes/${name}`, `refs/remotes/${name}/HEAD`];
  const found = listRefs(repo, ...others);
  return others.find((ref) => found.has(ref));
}

/** Commit ids, oldest first. */
export const revList = (repo: Repo, ...args: string[]): string[] =>
  records(git(repo, ['rev-list', '--reverse', ...args, '--']));

/** The branch that work is merged into: origin's, else the configured or usual name. */
export function defaultBranch(repo: Repo): string | undefined {
  const origin = tryGit(repo, ['symbolic-ref', '-q', 'refs/remotes/origin/HEAD']).stdout.trim();
  if (origin) return origin.replace('refs/remotes/origin/', 'refs/heads/');
  const configured = tryGit(repo, ['config', 'init.defaultBranch']).stdout.trim();
  const branches = listRefs(repo, 'refs/heads');
  return [configured, 'main', 'master'].map((name) => `refs/heads/${name}`).find((ref) => branches.has(ref));
}

/** The local branches, each with the work tree that has it checked out, if one has. */
export function localBranches(repo: Repo): { ref: string; id: string; worktree: string | null }[] {
  const listed = queryRefs(repo, ['refname', 'objectname', 'worktreepath'], 'refs/heads');
  return listed.map(([ref = '', id = '', worktree]) => ({ ref, id, worktree: worktree || null }));
}

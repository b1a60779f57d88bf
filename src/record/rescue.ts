import { queryRefs } from '../git/refs.js';
import type { Repo } from '../git/repo.js';
import { type GitOptions, git, NO_HOOKS, tryGit } from '../git/run.js';
import { REFS } from './layout.js';

export const WITHOUT_HOOKS = [...NO_HOOKS, '-c', 'hook.disput-reference-transaction.enabled=false'];

/** Runs git without the guard, for the refs that disput itself writes. */
export const unguarded = (repo: Repo, args: string[], options?: GitOptions): string =>
  git(repo, [...WITHOUT_HOOKS, ...args], options);

const stampNow = (): string => new Date().toISOString().replace(/[-:]|\..*/g, '');

/** Keeps a commit under a new rescue ref, and gives the ref. `label` is a few words joined by hyphens. */
export function rescue(repo: Repo, label: string, commit: string): string {
  const name = `${REFS.rescue}/${stampNow()}-${label.replace(/[^\w-]+/g, '-').slice(0, 80)}-${commit.slice(0, 8)}`;
  if (tryGit(repo, ['show-ref', '--verify', '-q', name]).code !== 0) unguarded(repo, ['update-ref', name, commit]);
  return name;
}

export interface Rescued {
  ref: string;
  /** The subject of its commit. */
  what: string;
  /** The command that brings it back. */
  restore: string;
}

/** Ends the label of a rescue ref whose commit holds uncommitted files, on top of the commit that they were left on. */
export const FILES = 'files';

export function restoreCommand(ref: string): string {
  const [, label = '', id] = /^(.*)-([0-9a-f]+)$/.exec(ref) ?? [];
  // Earlier versions also rescued stashes.
  if (label.endsWith('-stash')) return `git stash apply ${ref}`;
  return label.endsWith(`-${FILES}`) ? `git cherry-pick -n ${ref}` : `git branch rescued-${id ?? 'work'} ${ref}`;
}

export function listRescued(repo: Repo): Rescued[] {
  const listed = queryRefs(repo, ['refname', 'subject'], '--sort=-refname', REFS.rescue);
  return listed.map(([ref = '', what = '']) => ({ ref, what, restore: restoreCommand(ref) }));
}

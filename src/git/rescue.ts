import type { Repo } from './repo.js';
import { type GitOptions, git, tryGit } from './run.js';

export const RESCUE = 'refs/disput/rescue';

const REF_HOOKS = ['-c', 'core.hooksPath=/dev/null', '-c', 'hook.disput-reference-transaction.enabled=false'];

/** Runs git without the guard, for the refs that disput itself writes or puts back. */
export const unguarded = (repo: Repo, args: string[], options?: GitOptions): string =>
  git(repo, [...REF_HOOKS, ...args], options);

/** Keeps a commit under a new rescue ref, and gives the ref. `label` is a few words joined by hyphens. */
export function rescue(repo: Repo, label: string, commit: string): string {
  const stamp = new Date().toISOString().replace(/[-:]|\..*/g, '');
  const name = `${RESCUE}/${stamp}-${label.replace(/[^\w-]+/g, '-').slice(0, 80)}-${commit.slice(0, 8)}`;
  if (tryGit(repo, ['show-ref', '--verify', '-q', name]).code !== 0) unguarded(repo, ['update-ref', name, commit]);
  return name;
}

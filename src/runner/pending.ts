import { remove } from '../git/disk.js';
import type { Repo } from '../git/repo.js';
import { pad } from '../schema/paths.js';
import type { Problem } from '../schema/problem.js';
import type { RefSnapshot } from './audit/refs.js';
import { load, save, treeFile } from './store.js';

/** The turn in play, which the next run takes up if this one stops or is killed. */
export interface Pending extends Belongings {
  branch: string;
  /** The commit that the turn starts from. */
  head: string;
  dispute: string;
  number: number;
  participant: string;
  /** The paths that were not committed when the last run stopped. */
  partial: string[];
  /** Why the last attempt did not count. */
  feedback?: string;
  /** Present until the audit is through. The snapshot's files are saved apart, since they seldom change. */
  watch?: { run: string; refs: RefSnapshot };
  /** What the audit has found and not yet undone. */
  broken?: Problem[];
}

/** What is the person's in the work tree. */
export interface Belongings {
  untracked: string[];
  /** They stay the person's when an agent changes what git ignores. */
  ignored: string[];
  /** Tracked files marked assume-unchanged or skip-worktree. */
  unwatched: string[];
}

const fileOf = (repo: Repo) => treeFile(repo, 'pending.json');

export function loadPending(repo: Repo): Pending | undefined {
  const pending = load<Pending>(fileOf(repo));
  const lists = [pending?.untracked, pending?.ignored, pending?.unwatched, pending?.partial];
  return typeof pending?.head === 'string' && lists.every(Array.isArray) ? pending : undefined;
}

export const savePending = (repo: Repo, pending: Pending): void => save(fileOf(repo), pending);
export const dropPending = (repo: Repo): void => remove(fileOf(repo));

/** Names the turn in a rescue ref. */
export const rescueLabelOf = ({ number, participant }: Pending): string => `turn-${pad(number)}-${participant}`;

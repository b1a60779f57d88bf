// `git branch -m` sets the old name's reflog aside, deletes the old name, then any branch that has the new one, and
// writes the new name without a hook. When a hook refuses either deletion, git dies and puts nothing back.
import fs from 'node:fs';
import path from 'node:path';
import type { Repo } from '../git/repo.js';
import { tryGit } from '../git/run.js';
import { unguarded } from '../record/rescue.js';
import { readCache, writeCache } from './cache.js';

const reflogOf = ({ commonDir }: Repo, ref: string) => path.join(commonDir, 'logs', ref);
const ASIDE = 'refs/.tmp-renamed-log';

/** A branch without a reflog gives no such sign. */
export const isBeingRenamed = (repo: Repo, ref: string): boolean =>
  fs.existsSync(reflogOf(repo, ASIDE)) && !fs.existsSync(reflogOf(repo, ref));

/** Gives a branch that is being renamed its old name and its reflog back. */
export function undoRename(repo: Repo, ref: string, id: string): void {
  // Asked first, since writing the branch starts a new reflog.
  const hasReflog = isBeingRenamed(repo, ref);
  if (tryGit(repo, ['show-ref', '--verify', '-q', ref]).code !== 0) unguarded(repo, ['update-ref', ref, id]);
  if (!hasReflog) return;
  fs.mkdirSync(path.dirname(reflogOf(repo, ref)), { recursive: true });
  fs.renameSync(reflogOf(repo, ASIDE), reflogOf(repo, ref));
}

// A rename reaches the hook as two deletions by one git process: the old name with its id, then the new name without.

interface Renamed {
  ref: string;
  id: string;
}

/** Far longer than the time between the two, and too short for a process id to come round again. */
const FRESH_MS = 60_000;

export const noteOldName = (repo: Repo, gitPid: string, { ref, id }: Renamed): void =>
  writeCache(repo, 'renamed', [gitPid, Date.now(), id, ref].join(' '));

/** The branch that this git process has deleted, or is deleting, by its id. */
export function oldNameOf(repo: Repo, gitPid: string): Renamed | undefined {
  const [pid, time, id = '', ref] = readCache(repo, 'renamed')?.split(' ') ?? [];
  return ref && pid === gitPid && Date.now() - Number(time) < FRESH_MS ? { ref, id } : undefined;
}

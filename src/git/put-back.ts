import fs from 'node:fs';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Repo } from './repo.js';
import { unguarded } from './rescue.js';
import { git, records, tryGit } from './run.js';

/** The refs that the guard journals. */
const JOURNALED = ['refs/heads', 'refs/tags', 'refs/replace', 'refs/disput'];

export interface RefValues {
  /** An id by full name or, for a symbolic ref, the name of its target. */
  values: Record<string, string>;
  /** Absent if HEAD is detached or unborn. */
  checkedOut?: string;
}

export const isSymbolic = (value: string): boolean => value.startsWith('refs/');

export function refValues(repo: Repo): RefValues {
  const found: RefValues = { values: {} };
  const format = '--format=%(HEAD)%(refname) %(objectname) %(symref)';
  for (const line of records(git(repo, ['for-each-ref', format, ...JOURNALED]))) {
    const [ref = '', id = '', target] = line.slice(1).split(' ');
    found.values[ref] = target || id;
    if (line.startsWith('*')) found.checkedOut = ref;
  }
  return found;
}

/** Gives a ref a value of `refValues`, or deletes it. */
export function putRef(repo: Repo, ref: string, value: string | undefined): void {
  if (value && isSymbolic(value)) unguarded(repo, ['symbolic-ref', ref, value]);
  else unguarded(repo, ['update-ref', '--no-deref', '-m', 'disput: put back', ...(value ? [ref, value] : ['-d', ref])]);
}

/** Points HEAD at the branch, and forgets a rebase or an `am` that stopped half-way. The files stay as they are. */
export function returnTo(repo: Repo, branch: string): void {
  for (const command of ['rebase', 'am']) tryGit(repo, [command, '--quit']);
  putRef(repo, 'HEAD', branch);
}

/** A live git, an editor's `git status` for one, lets go of its lock well within this time. */
const PATIENCE_MS = 1500;

/** Removes the locks that a killed git left on this work tree and its branch. Gives their paths. */
export async function clearStaleLocks({ gitDir, commonDir }: Repo, branch: string): Promise<string[]> {
  const locked = [path.join(gitDir, 'index'), path.join(gitDir, 'HEAD'), path.join(commonDir, branch)];
  const identity = (file: string) => {
    const stats = fs.existsSync(file) && fs.statSync(file, { throwIfNoEntry: false });
    return stats ? `${stats.ino} ${stats.ctimeMs}` : undefined;
  };
  let held = locked.map((file) => ({ file: `${file}.lock`, was: identity(`${file}.lock`) })).filter(({ was }) => was);
  for (let waited = 0; held.length && waited < PATIENCE_MS; waited += 25) {
    await sleep(25);
    held = held.filter(({ file, was }) => identity(file) === was);
  }
  for (const { file } of held) fs.rmSync(file, { force: true });
  return held.map(({ file }) => file);
}

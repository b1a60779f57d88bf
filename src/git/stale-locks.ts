import fs from 'node:fs';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Repo } from './repo.js';

/** A live git, an editor's `git status` for one, lets go of its lock well within this time. */
const PATIENCE_MS = 1500;

/** The locks on this work tree and its branch that nobody lets go of. */
export async function findStaleLocks({ gitDir, commonDir }: Repo, branch: string): Promise<string[]> {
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
  return held.map(({ file }) => file);
}

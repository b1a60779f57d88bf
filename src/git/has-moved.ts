import fs from 'node:fs';
import path from 'node:path';
import type { Repo } from './repo.js';
import { tryGit } from './run.js';

/** Whether a branch is no longer at `head`. While its own file says that it is, no git is started, so it may be asked often. */
export function hasMoved(repo: Repo, branch: string, head: string): boolean {
  const file = path.join(repo.commonDir, branch);
  if (fs.existsSync(file) && fs.readFileSync(file, 'utf8') === `${head}\n`) return false;
  return tryGit(repo, ['rev-parse', '-q', '--verify', branch]).stdout.trim() !== head;
}

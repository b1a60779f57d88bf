import fs from 'node:fs';
import { listFolder } from '../base/files.js';
import type { Repo } from '../git/repo.js';
import { sharedPath } from '../record/layout.js';
import { readSeatLabel } from '../record/seat.js';

/** The branch of the runner that started this agent, if one did, and in this repository. */
export function branchOfRun(repo: Repo): string | undefined {
  const seat = readSeatLabel(repo);
  if (seat) return seat.branch;
  // On GitHub Actions, Gemini CLI's shell drops every variable of disput's but the one with its own prefix.
  const id = process.env.DISPUT_RUN || process.env.GEMINI_CLI_DISPUT_RUN;
  const file = id && sharedPath(repo, 'runs', `${id}.json`);
  return file && fs.existsSync(file) ? JSON.parse(fs.readFileSync(file, 'utf8')).branch : undefined;
}

/** Whether a runner plays in any work tree, or has left a turn that awaits its audit. */
export const hasRunner = (repo: Repo): boolean =>
  listFolder(sharedPath(repo, 'runs')).some((name) => name.endsWith('.json'));

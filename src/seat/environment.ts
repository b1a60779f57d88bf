import fs from 'node:fs';
import { isWithin } from '../fence/sandbox/settings.js';
import { mainWorkTree } from '../git/config.js';
import type { Repo } from '../git/repo.js';
import { git } from '../git/run.js';
import { readSeatLabel } from '../record/seat.js';
import { writePythonRedirect } from './python.js';

/** The work trees whose paths may be in the person's environment and installs, when `repo` is not the main one. */
export function listOrigins(repo: Repo): string[] {
  const main = repo.gitDir === repo.commonDir ? undefined : mainWorkTree(repo);
  return readSeatLabel(repo)?.origins ?? (main ? [main] : []);
}

const SEARCH_PATHS = ['PATH', 'VIRTUAL_ENV', 'PYTHONPATH', 'NODE_PATH'];

/** The variables under which a program in a seat or a linked worktree runs that tree's code, and not the person's. */
export function workTreeEnv(repo: Repo): NodeJS.ProcessEnv {
  const origins = listOrigins(repo);
  if (origins.length === 0) return {};
  const moved = (entry: string) => {
    const origin = isWithin(repo.root, entry) ? undefined : origins.find((each) => isWithin(each, entry));
    const own = origin && repo.root + entry.slice(origin.length);
    return own && fs.existsSync(own) ? own : entry;
  };
  const env = Object.fromEntries(
    SEARCH_PATHS.filter((name) => process.env[name]).map((name) => [
      name,
      process.env[name]?.split(':').map(moved).join(':'),
    ]),
  );
  const own = { GIT_DIR: repo.gitDir, GIT_WORK_TREE: repo.root, GIT_INDEX_FILE: undefined };
  if (git(repo, ['ls-files', '--', '*.py'], { env: own })) {
    env.PYTHONPATH = [writePythonRedirect(repo, origins), env.PYTHONPATH].filter(Boolean).join(':');
  }
  return { ...env, DISPUT_SEAT: readSeatLabel(repo)?.number.toString() };
}

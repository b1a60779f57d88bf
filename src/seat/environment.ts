import fs from 'node:fs';
import path from 'node:path';
import { isWithin } from '../fence/sandbox/settings.js';
import { mainWorkTree } from '../git/config.js';
import type { Repo } from '../git/repo.js';
import { git } from '../git/run.js';
import { readSeatLabel } from '../record/seat.js';
import type { Guardrails } from '../schema/types.js';
import { writePythonRedirect } from './python.js';

/** The work trees whose paths may be in the person's environment and installs, innermost first. None for the main one. */
function listOrigins(repo: Repo): string[] {
  const main = repo.gitDir === repo.commonDir ? undefined : mainWorkTree(repo);
  return readSeatLabel(repo)?.origins.toSorted((a, b) => b.length - a.length) ?? (main ? [main] : []);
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
  const label = readSeatLabel(repo);
  return { ...env, DISPUT_SEAT: label?.number?.toString(), DISPUT_HOME: label?.origins[0] };
}

/** What a seat may not read is what the person's work trees may not, in both places. */
export function guardrailsIn(repo: Repo, guardrails: Guardrails): Guardrails {
  const label = readSeatLabel(repo);
  const sandbox = guardrails.sandbox || (label?.sandbox ?? false);
  if (typeof sandbox !== 'object' || !sandbox.deny_read) return { ...guardrails, sandbox };
  const relative = sandbox.deny_read.filter((file) => !/^[~/]/.test(file));
  const there = (label?.origins ?? []).flatMap((origin) => relative.map((file) => path.join(origin, file)));
  return { ...guardrails, sandbox: { ...sandbox, deny_read: [...sandbox.deny_read, ...there] } };
}

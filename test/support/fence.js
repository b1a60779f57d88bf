// Runs shell inside the fence, from a caller that has the fixture's clean environment.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { shellQuote } from '../../build/base/messages.js';
import { PROJECT, Repo } from './repo.js';

export const CALLER = path.join(PROJECT, 'test/support/fence-caller.js');

/** The environment in which disput takes the way that it takes on macOS. */
export const AS_MACOS = {
  NODE_OPTIONS: `--require ${JSON.stringify(path.join(PROJECT, 'test/support/fence-as-macos.cjs'))}`,
};

export const plainRepo = (options) => new Repo({ hooks: false, open: false, ...options });

/** The command that runs `shell` in the fence and prints the result as JSON. */
export const call = (shell, options, caller = CALLER) =>
  `node ${shellQuote(caller)} ${shellQuote(JSON.stringify({ command: ['sh', '-c', shell], ...options }))}`;

export const fenced = (repo, shell, options, env) => JSON.parse(repo.ok(call(shell, options), env));

/** The ids of the live processes whose HOME is the fixture's, or whose command line names it. */
export function processesOf({ home }) {
  return fs.readdirSync('/proc').filter((pid) => {
    try {
      return ['environ', 'cmdline'].some((file) => fs.readFileSync(`/proc/${pid}/${file}`, 'utf8').includes(home));
    } catch {
      return false;
    }
  });
}

export async function until(condition) {
  for (let tries = 0; !condition(); tries++) {
    assert.ok(tries < 1500, `never came true: ${condition}`);
    await sleep(20);
  }
}

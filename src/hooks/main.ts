// The entry of the guard. The sh scripts call it as: guard.cjs <hook> <git common dir>/disput [argument]

import fs from 'node:fs';
import path from 'node:path';
import spawn from 'cross-spawn';
import { explainError, Failure } from '../base/errors.js';
import { repoOfHook } from '../git/in-progress.js';
import type { Repo } from '../git/repo.js';
import { records } from '../git/run.js';
import { withCache } from './cache.js';
import type { TryStaged } from './commit.js';
import { preCommit, prepareCommitMsg } from './commit.js';
import { adjustGuard } from './dormancy.js';
import { reclaimHooks } from './install/project-hooks.js';
import { prePush } from './pre-push.js';
import { referenceTransaction, rescueOldTip } from './reference-transaction.js';
import { say } from './refuse.js';
import { passPreCommit } from './restage.js';

const input = () => records(fs.readFileSync(0, 'utf8')).map((line) => line.split(' '));

/** For disput's own commits. Through sh, which like git also runs a script that has no `#!` line. */
async function runProjectsPreCommit(repo: Repo, file: string): Promise<void> {
  const env = { ...process.env, NODE_OPTIONS: process.env.DISPUT_NODE_OPTIONS, DISPUT_COMMIT: undefined };
  const runHook = async () => spawn.sync('sh', ['-c', 'exec "$0"', file], { env, stdio: 'inherit' }).status === 0;
  if (!(await passPreCommit(repo, runHook))) process.exitCode = 1;
}

/** Loaded late, so that a commit with no check or proof to run does not pay for it. */
const tryStaged: TryStaged = async (...args) => (await import('./try-staged.js')).tryStaged(...args);

const HOOKS: Record<string, (repo: Repo, argument: string) => Promise<void>> = {
  'pre-commit': (repo, tree) => preCommit(repo, tree, tryStaged),
  'prepare-commit-msg': prepareCommitMsg,
  'pre-push': (repo) => prePush(repo, input()),
  'reference-transaction': (repo, gitPid) => referenceTransaction(repo, input(), gitPid),
  rescue: async (repo, newTip) => rescueOldTip(repo, newTip),
  restage: runProjectsPreCommit,
  adjust: adjustGuard,
  reclaim: async (repo) => reclaimHooks(repo),
};

async function main([name = '', disputDir, argument = '']: string[]): Promise<void> {
  const hook = HOOKS[name];
  if (!hook || !disputDir) throw new Failure('the guard is run by its git hooks', 'to try them, run `disput doctor`');
  const repo = repoOfHook(path.resolve(disputDir, '..'));
  await withCache(repo, () => hook(repo, argument));
}

main(process.argv.slice(2))
  .catch((error: unknown) => {
    const { text, exitCode } = explainError(error);
    say(text);
    process.exitCode = exitCode;
  })
  // All is written by now, and Node would take milliseconds to tidy up.
  .finally(() => process.exit());

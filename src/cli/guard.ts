// The entry of the guard. The sh scripts call it as: guard.cjs <hook> <git common dir>/disput [argument]

import fs from 'node:fs';
import path from 'node:path';
import spawn from 'cross-spawn';
import { explainError, Failure } from '../base/messages.js';
import { type Repo, records } from '../git/repo.js';
import { repoOfHook } from '../git/work-tree.js';
import { adjustGuard, withCache } from '../hooks/cache.js';
import { preCommit, prepareCommitMsg, type TryStaged } from '../hooks/commit.js';
import { reclaimHooks } from '../hooks/install/project-hooks.js';
import { prePush } from '../hooks/pre-push.js';
import { referenceTransaction, rescueOldTip } from '../hooks/reference-transaction.js';
import { say } from '../hooks/refuse.js';
import { passPreCommit } from '../hooks/restage.js';

const input = () => records(fs.readFileSync(0, 'utf8')).map((line) => line.split(' '));

/** For disput's own commits. Through sh, which like git also runs a script that has no `#!` line. */
async function runProjectsPreCommit(repo: Repo, file: string): Promise<void> {
  const env = { ...process.env, NODE_OPTIONS: process.env.DISPUT_NODE_OPTIONS, DISPUT_COMMIT: undefined };
  const runHook = async () => spawn.sync('sh', ['-c', 'exec "$0"', file], { env, stdio: 'inherit' }).status === 0;
  if (!(await passPreCommit(repo, runHook))) process.exitCode = 1;
}

/** Loaded late, so that a commit with no check or proof to run does not pay for it. */
const tryStaged: TryStaged = async (...args) => (await import('../seat/trials.js')).tryStaged(...args);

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

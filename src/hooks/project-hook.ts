// Runs one of the project's hooks of a commit, where its shim leaves that to Node.

import fs from 'node:fs';
import path from 'node:path';
import spawn from 'cross-spawn';
import type { Repo } from '../git/repo.js';
import { git, records } from '../git/run.js';
import { stage } from '../git/work-tree.js';
import { findProjectHook } from './install/project-hooks.js';

export const COMMIT_HOOKS = ['pre-commit', 'prepare-commit-msg', 'commit-msg', 'post-commit'];

/** Those that can refuse a commit, and that `--no-verify` skips. */
export const VERIFYING_HOOKS = ['pre-commit', 'commit-msg'];

/** What git tells a hook of a commit, besides its arguments. */
export const COMMIT_VARIABLES = [
  'GIT_INDEX_FILE',
  'GIT_EDITOR',
  'GIT_AUTHOR_NAME',
  'GIT_AUTHOR_EMAIL',
  'GIT_AUTHOR_DATE',
];

export interface HookRequest {
  hook: string;
  args: string[];
  env: NodeJS.ProcessEnv;
  /** The process that waits for the answer. */
  pid: number;
}

export interface HookAnswer {
  passed: boolean;
  output: string;
}

/** Through sh, which like git also runs a script that has no `#!` line. */
export const hookCommand = (file: string, args: string[]): string[] => ['sh', '-c', 'exec "$0" "$@"', file, ...args];

/**
 * Runs a pre-commit hook, and stages what it reformats in the files of the commit. One that fails just to say so gets a second
 * run. A file that differed from the index before is left alone. `undoOthers` undoes its changes to all other files.
 */
export async function withRestaging(
  repo: Repo,
  { env, undoOthers }: { env: NodeJS.ProcessEnv; undoOthers?: boolean },
  runHook: () => Promise<boolean>,
): Promise<boolean> {
  const diff = (...args: string[]) =>
    records(git(repo, ['diff', '--name-only', '--no-renames', '--ignore-submodules', '-z', ...args], { env }), '\0');
  const edited = new Set(diff());
  for (let isLast = false; ; isLast = true) {
    const passed = await runHook();
    const touched = diff().filter((file) => !edited.has(file));
    const staged = new Set(touched.length ? diff('--cached') : []);
    const [own, others] = [touched.filter((file) => staged.has(file)), touched.filter((file) => !staged.has(file))];
    stage(repo, own, env);
    if (undoOthers && others.length)
      git(repo, ['checkout-index', '-f', '-u', '-z', '--stdin'], { input: others.join('\0'), env });
    if (passed || isLast || own.length === 0) return passed;
  }
}

/** As `disput_exec` in the shims: without the variables that would aim a hook's scratch repository at this one. */
function listGitVariables(repo: Repo): NodeJS.ProcessEnv {
  const env = Object.fromEntries(COMMIT_VARIABLES.map((name) => [name, process.env[name]]));
  if (process.env.GIT_WORK_TREE || !fs.existsSync(path.join(repo.root, '.git'))) return env;
  if (env.GIT_INDEX_FILE === path.join(repo.gitDir, 'index')) env.GIT_INDEX_FILE = undefined;
  return { ...env, GIT_DIR: undefined };
}

/** Under the runner, the runner runs the hook: with its own variables, which no agent can set, and within the time limit. */
export async function runProjectHook(repo: Repo, hook: string, args: string[]): Promise<boolean> {
  const file = findProjectHook(repo, hook);
  if (!file) return true;
  const variables = listGitVariables(repo);
  const [program = '', ...rest] = hookCommand(file, args);
  const env = { ...process.env, ...variables, NODE_OPTIONS: process.env.DISPUT_NODE_OPTIONS, DISPUT_COMMIT: undefined };
  const runHook = async () => spawn.sync(program, rest, { env, stdio: 'inherit' }).status === 0;
  return hook === 'pre-commit' ? withRestaging(repo, { env: {} }, runHook) : runHook();
}

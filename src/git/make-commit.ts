// Commits that no branch has yet, so that a command can still give up without having changed anything.

import spawn from 'cross-spawn';
import { Failure } from '../base/errors.js';
import { isTurnedOn } from './config.js';
import type { Repo } from './repo.js';
import { git, tryGit } from './run.js';

export interface NewCommit {
  tree: string;
  parents: string[];
  message: string;
  /** The commit whose author it keeps. */
  amends?: string;
}

function authorVariables(repo: Repo, commit: string): NodeJS.ProcessEnv {
  const shown = git(repo, ['rev-list', '-1', '--no-commit-header', '--date=raw', '--format=%an%n%ae%n%ad', commit]);
  const [name, email, date] = shown.split('\n');
  return { GIT_AUTHOR_NAME: name, GIT_AUTHOR_EMAIL: email, GIT_AUTHOR_DATE: `@${date}` };
}

/** `commit-tree` wants an identity, and a server, a CI job or a review may have none. */
export const AS_DISPUT = ['-c', 'user.name=disput', '-c', 'user.email=disput@invalid'];

export const commitTreeArgs = (tree: string, parents: string[]): string[] =>
  ['commit-tree', tree].concat(parents.flatMap((parent) => ['-p', parent]));

export const signsCommits = (repo: Repo): boolean => isTurnedOn(repo, 'commit.gpgSign');

/** Signed if `git commit` would sign it. `commit-tree` does not read that setting itself. */
export function makeCommit(repo: Repo, { tree, parents, message, amends }: NewCommit): string {
  const args = [...commitTreeArgs(tree, parents), ...(signsCommits(repo) ? ['-S'] : [])];
  const env = amends ? authorVariables(repo, amends) : {};
  const { code, stdout, stderr } = tryGit(repo, args, { input: message, env });
  if (code !== 0) throw new Failure('git did not commit', stderr.trim() || undefined);
  return stdout.trim();
}

/** Runs a hook, if there is one, and says whether it passed. Its output goes to stderr, as under `git commit`. */
export function runHook(repo: Repo, seconds: number, [name = '', ...args]: string[], env?: NodeJS.ProcessEnv): boolean {
  const { status } = spawn.sync('git', ['hook', 'run', '--ignore-missing', name, '--', ...args], {
    cwd: repo.root,
    env: { ...process.env, GIT_EDITOR: ':', ...env },
    stdio: ['ignore', 2, 2],
    timeout: seconds * 1000,
  });
  return status === 0;
}

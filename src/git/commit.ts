import spawn from 'cross-spawn';
import { EXIT, Failure } from '../base/messages.js';
import { isTurnedOn } from './config.js';
import { PUSH_ALONE } from './push.js';
import { type GitResult, git, type Repo, tryGit } from './repo.js';
import { withOwnIndex } from './trees.js';
import { stage, uncommitted } from './work-tree.js';

// Commits that no branch has yet, so that a command can still give up without having changed anything.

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

// Git commands that call the hooks, and change no ref whatever the hooks answer.

const AUTHOR = 'disput <> 0 +0000';

/** A commit with no parent and one file, on no branch. It is always the same, and `git gc` drops it. */
export function looseCommit(repo: Repo, file: string, text: string): string {
  let entry = `100644 blob ${git(repo, ['hash-object', '-w', '--stdin'], { input: text })}`;
  let tree = '';
  for (const name of file.split('/').reverse()) {
    tree = git(repo, ['mktree'], { input: `${entry}\t${name}\n` });
    entry = `040000 tree ${tree}`;
  }
  const input = `tree ${tree}\nauthor ${AUTHOR}\ncommitter ${AUTHOR}\n\nTry the hooks\n`;
  return git(repo, ['hash-object', '-w', '-t', 'commit', '--stdin'], { input });
}

export const dryRunUpdate = (repo: Repo, ref: string, id: string): GitResult =>
  tryGit(repo, ['update-ref', '--stdin'], { input: `start\ncreate ${ref} ${id}\nprepare\nabort\n` });

/** To the repository itself. */
export const dryRunPush = (repo: Repo, ref: string, id: string): GitResult =>
  tryGit(repo, [...PUSH_ALONE, '--dry-run', '--no-signed', '.', `${id}:${ref}`]);

export interface CommitOptions {
  message: string;
  /** Commits these paths alone, and leaves the rest of the index as it is. */
  only?: string[];
  env?: NodeJS.ProcessEnv;
  /** Gets what the hooks print, as it comes. */
  onOutput?(text: string): void;
}

/** How long to read on after git has exited, when a child that a hook left behind still holds the output open. */
const DRAIN_MS = 200;

/** Runs `git commit`, hooks and all. */
export function commit(repo: Repo, { message, only, env, onOutput }: CommitOptions): Promise<void> {
  const paths = only ? ['--only', '--', ...only.map((each) => `:(top,literal)${each}`)] : [];
  const args = ['commit', '--quiet', '--cleanup=whitespace', '--file=-', ...paths];
  const child = spawn('git', args, { cwd: repo.root, env: { ...process.env, ...env } });
  for (const stream of [child.stdout, child.stderr]) stream?.setEncoding('utf8').on('data', (text) => onOutput?.(text));
  // A write fails only when git has gone, which `close` reports.
  child.stdin?.on('error', () => {}).end(message);
  const hangUp = () => {
    for (const stream of [child.stdout, child.stderr]) stream?.destroy();
  };
  child.on('exit', () => setTimeout(() => setImmediate(hangUp), DRAIN_MS).unref());
  return new Promise((resolve, reject) => {
    child.on('error', reject).on('close', (code) => {
      if (code === 0) return resolve();
      // Git exits 1 when a hook refuses, and 128 when it cannot work, as without a user name.
      reject(new Failure('git did not commit', undefined, code === 1 ? EXIT.broken : EXIT.usage));
    });
  });
}

/** Puts the index back to a tree. Entries that have not changed keep their flags and cached stats. */
export const restoreIndex = (repo: Repo, tree: string): string => git(repo, ['read-tree', '--reset', '-i', tree]);

/** Gives the index what HEAD has at these paths. */
export const resetIndexAt = (repo: Repo, paths: string[]): string =>
  git(repo, ['reset', '-q', 'HEAD', '--', ...paths.map((each) => `:(top,literal)${each}`)]);

/** Merges into the index and the work tree without committing, and gives the files in conflict. */
export function beginMerge(repo: Repo, revision: string): string[] {
  const { code, stdout, stderr } = tryGit(repo, ['merge', '--no-ff', '--no-commit', '--end-of-options', revision]);
  const { conflicted } = uncommitted(repo);
  if (code !== 0 && conflicted.length === 0)
    throw new Failure(`git cannot merge ${revision}`, (stderr || stdout).trim());
  return conflicted;
}

/** The tree of `parent` with these paths as they are in the work tree. The index is not touched. */
export const treeWith = (repo: Repo, parent: string | undefined, paths: string[]): string =>
  withOwnIndex(repo, (env) => {
    git(repo, ['read-tree', parent ?? '--empty'], { env });
    stage(repo, paths, env);
    return git(repo, ['write-tree'], { env });
  });

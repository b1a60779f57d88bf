import spawn from 'cross-spawn';
import { EXIT, Failure } from '../base/errors.js';
import type { Repo } from './repo.js';
import { git, tryGit } from './run.js';
import { withOwnIndex } from './snapshot.js';
import { stage, uncommitted } from './work-tree.js';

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
  let output = '';
  const take = onOutput ?? ((text: string) => (output = (output + text).slice(-100_000)));
  for (const stream of [child.stdout, child.stderr]) stream?.setEncoding('utf8').on('data', take);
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
      reject(new Failure('git did not commit', output.trim() || undefined, code === 1 ? EXIT.broken : EXIT.usage));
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

export const abortMerge = (repo: Repo): string => git(repo, ['merge', '--abort']);

/** The tree of `parent` with these paths as they are in the work tree. The index is not touched. */
export const treeWith = (repo: Repo, parent: string | undefined, paths: string[]): string =>
  withOwnIndex(repo, (env) => {
    git(repo, ['read-tree', parent ?? '--empty'], { env });
    stage(repo, paths, env);
    return git(repo, ['write-tree'], { env });
  });

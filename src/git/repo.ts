// A repository: opening it, running git in it, and reading its commits.

import spawn from 'cross-spawn';
import { EXIT, Failure, LEAVE_SANDBOX } from '../base/messages.js';
import { readObject, TRUE_HISTORY } from './batch.js';

export interface GitOptions {
  input?: string | Uint8Array;
  /** Added to this process's environment. `undefined` removes a variable. */
  env?: NodeJS.ProcessEnv;
  /** `latin1` keeps each byte of the output. */
  encoding?: 'utf8' | 'latin1';
}

export interface GitResult {
  code: number | null;
  stdout: string;
  stderr: string;
}

export interface GitPlace {
  root: string;
  /** In a hook, git's variables name the outer repository, so git runs here without them. */
  isSubmodule?: boolean;
}

const NO_REPOSITORY = {
  GIT_DIR: undefined,
  GIT_COMMON_DIR: undefined,
  GIT_WORK_TREE: undefined,
  GIT_INDEX_FILE: undefined,
};

/** A hook inherits these from options such as `git --literal-pathspecs`. */
const PLAIN_PATHSPECS = Object.fromEntries(
  ['LITERAL', 'GLOB', 'NOGLOB', 'ICASE'].map((kind) => [`GIT_${kind}_PATHSPECS`, undefined]),
);

/** Runs git in `root`, and leaves its exit code to the caller. */
export function tryGit(
  { root, isSubmodule }: GitPlace,
  args: string[],
  { input, env, encoding = 'utf8' }: GitOptions = {},
): GitResult {
  const { error, status, signal, stdout, stderr } = spawn.sync('git', args, {
    cwd: root,
    input,
    env: { ...process.env, ...TRUE_HISTORY, ...PLAIN_PATHSPECS, ...(isSubmodule && NO_REPOSITORY), ...env },
    encoding,
    maxBuffer: 1 << 30,
  });
  // EPIPE only means that git exited before it had read all its input.
  const cause = (error as NodeJS.ErrnoException | undefined)?.code;
  if (error && cause !== 'EPIPE') {
    const fix = cause === 'EPERM' ? LEAVE_SANDBOX : 'disput needs git 2.39 or later on PATH';
    throw new Failure(`git cannot run in ${root}: ${error.message}`, fix);
  }
  // Ctrl-C reaches git too, and its silence must not be taken for an answer.
  if (signal === 'SIGINT') throw new Failure(`\`git ${args.join(' ')}\` was interrupted`, undefined, EXIT.interrupted);
  return { code: status, stdout, stderr };
}

/** Runs git in `root`, and gives its output without the last line end. */
export function git(place: GitPlace, args: string[], options?: GitOptions): string {
  const { code, stdout, stderr } = tryGit(place, args, options);
  if (code !== 0) throw new Failure(`\`git ${args.join(' ')}\` failed`, stderr.trim() || undefined);
  return stdout.replace(/\n$/, '');
}

/** The records of git's output, one a line, or between NULs after `-z`. */
export const records = (output: string, separator = '\n'): string[] => output.split(separator).filter(Boolean);

/** `git status` in a form that no config changes. Each record is two letters, a space and a path. */
export const STATUS_QUERY = ['--no-optional-locks', 'status', '--porcelain', '-z', '--no-renames'];

export const NO_HOOKS = ['-c', 'core.hooksPath=/dev/null'];

export interface Commit {
  id: string;
  tree: string;
  parents: string[];
  message: string;
  /** The committer's date. */
  date: Date;
}

/** The latest commits that were read, by id. Each repository has its own, since another may lack them. */
const recentCommits = new WeakMap<Repo, Map<string, Commit>>();
const RECENT_COMMITS = 1024;

/** The commit that a revision names, or undefined. Its parents are the true ones, even in a shallow clone. */
export async function findCommit(repo: Repo, revision: string): Promise<Commit | undefined> {
  const recent = recentCommits.get(repo) ?? new Map<string, Commit>();
  if (recent.has(revision)) return recent.get(revision);
  const object = await readObject(repo, `${revision}^{commit}`);
  if (!object) return undefined;
  const [header = '', ...paragraphs] = object.bytes.toString().split('\n\n');
  const fields = (name: string) => header.match(new RegExp(`(?<=^${name} ).*`, 'gm')) ?? [];
  const commit = {
    id: object.id,
    tree: fields('tree')[0] ?? '',
    parents: [...fields('parent')],
    message: paragraphs.join('\n\n'),
    date: new Date(Number(fields('committer')[0]?.split(' ').at(-2)) * 1000),
  };
  if (recent.size >= RECENT_COMMITS) recent.clear();
  recentCommits.set(repo, recent.set(commit.id, commit));
  return commit;
}

export async function readCommit(repo: Repo, revision: string): Promise<Commit> {
  const commit = await findCommit(repo, revision);
  if (!commit) throw new Failure(`"${revision}" is not a commit in this clone`, 'check the name, or fetch it');
  return commit;
}

/** One work tree of a repository. Every path is absolute. */
export interface Repo {
  /** In a bare repository, the git directory. */
  root: string;
  gitDir: string;
  commonDir: string;
}

export function openRepo(cwd = process.cwd(), { allowBare = false } = {}): Repo {
  const query = ['rev-parse', '--path-format=absolute', '--git-dir', '--git-common-dir', '--show-toplevel'];
  const { code, stdout, stderr } = tryGit({ root: cwd }, query);
  const [gitDir, commonDir, root] = stdout.split('\n');
  if (gitDir && commonDir && (code === 0 || allowBare)) return { root: root || gitDir, gitDir, commonDir };
  if (gitDir) throw new Failure('this command needs a work tree', 'run it in a checkout of the repository');
  throw new Failure(`not in a git repository: ${cwd}`, `${stderr.trim()}\ngo to your project, or run \`git init\``);
}

import spawn from 'cross-spawn';
import { EXIT, Failure, LEAVE_SANDBOX } from '../base/errors.js';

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

/** Replace refs and grafts would let a commit pass for another. */
export const TRUE_HISTORY = { GIT_NO_REPLACE_OBJECTS: '1', GIT_GRAFT_FILE: '' };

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

/** Runs git in `root`, and leaves its exit code to the caller. */
export function tryGit(
  { root, isSubmodule }: GitPlace,
  args: string[],
  { input, env, encoding = 'utf8' }: GitOptions = {},
): GitResult {
  const { error, status, signal, stdout, stderr } = spawn.sync('git', args, {
    cwd: root,
    input,
    env: { ...process.env, ...TRUE_HISTORY, ...(isSubmodule && NO_REPOSITORY), ...env },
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

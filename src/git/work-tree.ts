import { EXIT, Failure } from '../base/errors.js';
import { assertWellNamed, encodeNames } from './file-names.js';
import type { Repo } from './repo.js';
import { git, NO_HOOKS, records, STATUS_QUERY } from './run.js';

interface Uncommitted {
  /** Where the index differs from HEAD. */
  staged: string[];
  /** Tracked files that differ from the index. */
  unstaged: string[];
  untracked: string[];
  conflicted: string[];
}

/** What is not committed, by path from the root, whatever git is configured to show. */
export function uncommitted(repo: Repo): Uncommitted {
  const lines = records(git(repo, [...STATUS_QUERY, '--untracked-files=all', '--ignore-submodules=dirty']), '\0');
  const those = (pattern: RegExp) => lines.filter((line) => pattern.test(line)).map((line) => line.slice(3));
  return {
    staged: those(/^[^ ?]/),
    unstaged: those(/^.[^ ?]/),
    untracked: those(/^\?/),
    conflicted: those(/^(U|.U|AA|DD)/),
  };
}

/** Each such path once, whatever its state. */
export const listUncommitted = (repo: Repo): string[] => [...new Set(Object.values(uncommitted(repo)).flat())];

export function resolved<Files extends Pick<Uncommitted, 'conflicted'>>(files: Files): Files {
  const [conflict] = files.conflicted;
  if (conflict) throw new Failure(`${conflict} has a conflict`, 'resolve it, `git add` it, and try again');
  return files;
}

export const PATHS_ON_STDIN = ['--pathspec-from-file=-', '--pathspec-file-nul'];

/** Stages these paths as they are in the work tree, removals included. */
export function stage(repo: Repo, paths: string[], env?: NodeJS.ProcessEnv): void {
  if (paths.length === 0) return;
  assertWellNamed(repo, paths, EXIT.broken);
  // No `--all`: if disput is killed before it has written the list, that would stage every file.
  const args = ['--literal-pathspecs', 'add', '--force', ...PATHS_ON_STDIN];
  git(repo, args, { input: paths.join('\0'), env });
}

/** The id of the tree that the index would commit. */
export const indexTree = (repo: Repo): string => git(repo, ['write-tree']);

/** As `stage`, for files alone. It takes any name, also one that git does not know, and its cost is linear. */
export function stageFiles(repo: Repo, files: string[], env?: NodeJS.ProcessEnv): void {
  if (files.length === 0) return;
  const args = ['-c', 'core.safecrlf=false', ...NO_HOOKS, 'update-index', '--add', '--remove', '--replace'];
  git(repo, [...args, '-z', '--stdin'], { input: encodeNames(repo, files), env });
}

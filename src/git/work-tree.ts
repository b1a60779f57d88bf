import fs from 'node:fs';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { listFolder } from '../base/files.js';
import { EXIT, Failure, listOf } from '../base/messages.js';
import { readObject } from './batch.js';
import { isTurnedOn } from './config.js';
import { currentBranch, resolveId } from './refs.js';
import { git, NO_HOOKS, type Repo, records, STATUS_QUERY, tryGit } from './repo.js';
import { hasSubmodules, listSubmodules, openSubmodule } from './submodules.js';
import { nameOf, withOwnIndex } from './trees.js';

/** Each work tree's folder, the main one first, and its branch if it is on one. */
export const listWorktrees = (repo: Repo): { folder: string; branch?: string }[] =>
  records(git(repo, ['worktree', 'list', '--porcelain', '-z']), '\0\0').map((entry) => {
    const field = (name: string) => entry.match(new RegExp(`(?:^|\0)${name} ([^\0]*)`))?.[1];
    return { folder: field('worktree') ?? '', branch: field('branch') };
  });

// What git is in the middle of, as a hook can tell from its environment and the git directory.

/** Git runs a hook at the root of the work tree, if there is one, and sets GIT_DIR unless that is `.git`. */
export const repoOfHook = (commonDir: string): Repo => ({
  root: process.cwd(),
  gitDir: path.resolve(process.env.GIT_DIR ?? '.git'),
  commonDir,
});

const has = ({ gitDir }: Repo, name: string) => fs.existsSync(path.join(gitDir, name));
const read = (repo: Repo, name: string) =>
  has(repo, name) ? fs.readFileSync(path.join(repo.gitDir, name), 'utf8').trim() : undefined;

/** `currentBranch` without a process, except on reftable, whose HEAD file is a placeholder. */
export function headBranch(repo: Repo): string | undefined {
  const head = read(repo, 'HEAD');
  return head === 'ref: refs/heads/.invalid' ? currentBranch(repo) : /^ref: (.+)/.exec(head ?? '')?.[1];
}

/** The branch that is being rebased, else the one that is checked out. */
export const workedOn = (repo: Repo): string | undefined =>
  read(repo, 'rebase-merge/head-name') ?? read(repo, 'rebase-apply/head-name') ?? headBranch(repo);

/** The further parents of the merge in progress. */
export const mergeHeads = (repo: Repo): string[] => records(read(repo, 'MERGE_HEAD') ?? '');

/** `git commit` exports the author's date to its hooks, as `@seconds zone`. */
export const isCommitting = (): boolean => process.env.GIT_AUTHOR_DATE?.startsWith('@') ?? false;

/** Whether the commit being made has the author's date of HEAD, as an amended one does. */
export async function keepsAuthorDate(repo: Repo): Promise<boolean> {
  const date = /^author .*> (.*)$/m.exec((await readObject(repo, 'HEAD'))?.bytes.toString() ?? '')?.[1];
  return process.env.GIT_AUTHOR_DATE === `@${date}`;
}

/** The unfinished command, and for a series of commits the commit at which it began. */
export function operationOf(repo: Repo): { name: string; began?: string } | undefined {
  if (has(repo, 'rebase-apply/applying')) return { name: 'am', began: resolveId(repo, 'ORIG_HEAD') };
  if (has(repo, 'rebase-merge') || has(repo, 'rebase-apply/head-name')) return { name: 'rebase' };
  if (has(repo, 'rebase-apply')) return { name: 'rebase --apply' };
  if (has(repo, 'MERGE_HEAD')) return { name: 'merge' };
  const todo = read(repo, 'sequencer/todo');
  if (todo) return { name: todo.startsWith('revert') ? 'revert' : 'cherry-pick', began: read(repo, 'sequencer/head') };
  if (resolveId(repo, 'CHERRY_PICK_HEAD')) return { name: 'cherry-pick' };
  return resolveId(repo, 'REVERT_HEAD') ? { name: 'revert' } : undefined;
}

/** The paths at which the index differs from a commit. */
export const differsFromIndex = (repo: Repo, commit: string): string[] =>
  records(git(repo, ['diff-index', '--cached', '--name-only', '-z', commit, '--']), '\0');

// What would make every commit in a work tree fail.

export function assertIdentity(repo: Repo): void {
  if (['AUTHOR', 'COMMITTER'].every((who) => tryGit(repo, ['var', `GIT_${who}_IDENT`]).code === 0)) return;
  const fix = 'git config --global user.name "Your Name"\ngit config --global user.email you@example.com';
  throw new Failure('git has no identity to commit with', fix);
}

export function assertNoOperation(repo: Repo): void {
  const name = operationOf(repo)?.name.replace(' --apply', '');
  if (!name) return;
  throw new Failure(
    `a git ${name} is in progress`,
    `end it with \`git ${name} --continue\` or \`git ${name} --abort\``,
  );
}

/** Whether git ignores a file, which need not exist. False outside the work tree. */
export const isIgnored = (repo: Repo, file: string): boolean =>
  tryGit(repo, ['check-ignore', '-q', '--', file]).code === 0;

/** Tracked files that differ from the index, but that `git status` passes over: assume-unchanged, skip-worktree. */
export function hiddenChanges(repo: Repo): string[] {
  const flagged = records(git(repo, ['ls-files', '--stage', '-v', '-z']), '\0').filter((line) => /^[a-zS]/.test(line));
  if (flagged.length === 0) return [];
  const sparse = isTurnedOn(repo, 'core.sparseCheckout');
  const present = (line: string) => fs.existsSync(path.join(repo.root, line.slice(line.indexOf('\t') + 1)));
  const entries = flagged.filter((line) => !sparse || present(line)).map((line) => `${line.slice(2)}\0`);
  return withOwnIndex(repo, (env) => {
    git(repo, ['update-index', '-z', '--index-info'], { env, input: entries.join('') });
    git(repo, ['update-index', '-q', '--refresh'], { env });
    return records(git(repo, ['diff-files', '--name-only', '-z', '--ignore-submodules=dirty'], { env }), '\0');
  });
}

// Git allows any bytes in a file's name. Node reads those that are not UTF-8 as U+FFFD, and then cannot find the file.

const listMisnamed = ({ root }: Repo, files: string[]): string[] =>
  files.filter((file) => file.includes('\ufffd') && !fs.lstatSync(path.join(root, file), { throwIfNoEntry: false }));

/** The names as git has them, each followed by a NUL, for a command that reads `-z --stdin`. */
function encodeNames(repo: Repo, files: string[]): Buffer {
  const misnamed = new Set(listMisnamed(repo, files));
  const list = ['ls-files', '-z', '--cached', '--others', '--exclude-standard'];
  const all = misnamed.size ? records(git(repo, list, { encoding: 'latin1' }), '\0') : [];
  const raw = all.filter((key) => misnamed.has(nameOf(key))).map((key) => Buffer.from(`${key}\0`, 'latin1'));
  return Buffer.concat([Buffer.from(files.map((file) => (misnamed.has(file) ? '' : `${file}\0`)).join('')), ...raw]);
}

const holdsNoFile = (folder: string): boolean =>
  fs
    .readdirSync(folder, { withFileTypes: true })
    .every((entry) => entry.isDirectory() && holdsNoFile(path.join(folder, entry.name)));

interface Differences {
  edited: string[];
  added: string[];
}

/** The outer `git status` sees nothing in a submodule that is not checked out, and not all in one that is. */
function compareSubmodule(repo: Repo, { folder, id }: { folder: string; id: string }): Differences {
  const place = path.join(repo.root, folder);
  const inside = (names: string[]) => names.map((name) => `${folder}/${name}`);
  const submodule = openSubmodule(place);
  if (!submodule) return { edited: [], added: inside(listFolder(place)) };
  if (tryGit(submodule, ['rev-parse', 'HEAD']).stdout.trim() !== id) return { edited: [folder], added: [] };
  const { edited, added } = compareWorkTree(submodule, id);
  return { edited: inside(edited), added: inside(added) };
}

/**
 * Where the work tree differs from a fresh checkout of `tree`, ignored files aside: edits, also those that git was told
 * not to see, untracked files, empty folders, edits in submodules, and repositories that are no submodules.
 */
export function compareWorkTree(repo: Repo, tree: string): Differences {
  const submodules = hasSubmodules(repo) ? listSubmodules(repo, tree) : new Map();
  const compare = (env: NodeJS.ProcessEnv) => {
    const list = (...args: string[]) => records(git(repo, [...NO_HOOKS, ...args, '-z'], { env }), '\0');
    git(repo, [...NO_HOOKS, 'read-tree', '--reset', '-i', tree], { env });
    const status = list(...STATUS_QUERY, '-unormal', '--ignore-submodules=none');
    const those = (pattern: RegExp) => status.filter((line) => pattern.test(line)).map((line) => line.slice(3));
    const others = list('ls-files', '--others', '--directory', '--exclude-standard');
    const empty = others.filter((name) => name.endsWith('/') && holdsNoFile(path.join(repo.root, name)));
    const links = list('ls-files', '--stage').flatMap((line) => {
      const [, id, folder] = /^160000 (\w+) \d\t(.*)$/s.exec(line) ?? [];
      return id && folder ? [{ folder, id }] : [];
    });
    return { edited: those(/^.[^ ?]/), added: [...those(/^\?/), ...empty], links };
  };
  const { edited, added, links } = withOwnIndex(repo, compare, path.join(repo.gitDir, 'index'));
  const inner = links.map((link): Differences & { folder?: string } => {
    if (!submodules.has(link.folder)) return { edited: [], added: [link.folder] };
    return { ...compareSubmodule(repo, link), folder: link.folder };
  });
  // The outer status calls a submodule edited even if it only has a new file.
  const explained = new Set(
    inner.flatMap((each) => (each.edited.length + each.added.length ? (each.folder ?? []) : [])),
  );
  return {
    edited: [
      ...edited.filter((file) => !explained.has(file)),
      ...hiddenChanges(repo),
      ...inner.flatMap((each) => each.edited),
    ],
    added: [...added, ...inner.flatMap((each) => each.added)],
  };
}

/** A live git, an editor's `git status` for one, lets go of its lock well within this time. */
const PATIENCE_MS = 1500;

/** The locks on this work tree and its branch that nobody lets go of. */
export async function findStaleLocks({ gitDir, commonDir }: Repo, branch: string): Promise<string[]> {
  const locked = [path.join(gitDir, 'index'), path.join(gitDir, 'HEAD'), path.join(commonDir, branch)];
  const identity = (file: string) => {
    const stats = fs.existsSync(file) && fs.statSync(file, { throwIfNoEntry: false });
    return stats ? `${stats.ino} ${stats.ctimeMs}` : undefined;
  };
  let held = locked.map((file) => ({ file: `${file}.lock`, was: identity(`${file}.lock`) })).filter(({ was }) => was);
  for (let waited = 0; held.length && waited < PATIENCE_MS; waited += 25) {
    await sleep(25);
    held = held.filter(({ file, was }) => identity(file) === was);
  }
  return held.map(({ file }) => file);
}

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
  const misnamed = listOf(listMisnamed(repo, paths));
  if (misnamed)
    throw new Failure(`a file's name is not UTF-8: ${misnamed}`, 'rename it, or have git ignore it', EXIT.broken);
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

import fs from 'node:fs';
import path from 'node:path';
import spawn from 'cross-spawn';
import { listFolder, remove, writeWhole } from '../../base/files.js';
import { Failure } from '../../base/messages.js';
import { type Repo, records, tryGit } from '../../git/repo.js';
import { sharedFolder, sharedPath } from '../../record/layout.js';
import { FORWARDED, GUARDED, MARK, NOTICED, ON_DEMAND, WAKING } from './hook-names.js';

// Reading and writing the files of the installed guard.

export const contentOf = (file: string): string | undefined =>
  fs.statSync(file, { throwIfNoEntry: false })?.isFile() ? fs.readFileSync(file, 'utf8') : undefined;

export const isShim = (file: string): boolean => contentOf(file)?.split('\n', 2)[1] === MARK;

const isScript = (content: string) => content.startsWith('#!');

export const holds = (file: string, content: string): boolean =>
  contentOf(file) === content && (!isScript(content) || (fs.statSync(file).mode & 0o100) !== 0);

/** Whole, since a hook may be reading the file. The draft stays out of the hooks folder, where it would pass for a hook. */
export function replace(repo: Repo, name: string, content: string | Buffer, mode = 0o666): void {
  const folder = sharedFolder(repo);
  writeWhole(path.join(folder, name), content, { mode, draft: path.join(folder, `draft.${process.pid}`) });
}

export function put(repo: Repo, name: string, content: string): void {
  if (!holds(path.join(sharedFolder(repo), name), content))
    replace(repo, name, content, isScript(content) ? 0o777 : 0o666);
}

// The guard is awake, or dormant: then git has no reference-transaction hook to call, and no config hook.

export const REF_SHIM = 'hooks/reference-transaction';
export const CONFIG_HOOKS = 'modes/hooks.config';

/** What only a guard that is awake has, and the spare copy of each, with which a hook can wake it. */
export const AWAKE_ONLY = {
  [REF_SHIM]: 'modes/reference-transaction.spare',
  [CONFIG_HOOKS]: 'modes/hooks.config.spare',
} as const;

const DORMANT = 'modes/dormant';

const locate = (repo: Repo, name: string) => path.join(sharedFolder(repo), name);

export const isDormant = (repo: Repo): boolean => fs.existsSync(locate(repo, DORMANT));

/** False without hooks, and in a seat. */
export const hasModes = (repo: Repo): boolean =>
  Object.values(AWAKE_ONLY).every((spare) => fs.existsSync(locate(repo, spare)));

export function wakeGuard(repo: Repo): void {
  if (!isDormant(repo) || !hasModes(repo)) return;
  if (foreignHooks(repo).includes('reference-transaction')) adoptForeignHooks(repo, refreshProjectHooks(repo));
  for (const [name, spare] of Object.entries(AWAKE_ONLY)) put(repo, name, contentOf(locate(repo, spare)) ?? '');
  remove(locate(repo, DORMANT));
}

/** A shim stays only to call a reference-transaction hook of the project's. */
export function makeDormant(repo: Repo): void {
  put(repo, DORMANT, '');
  remove(locate(repo, CONFIG_HOOKS));
  const forward = findProjectHook(repo, 'reference-transaction') && contentOf(sharedPath(repo, 'forward'));
  if (foreignHooks(repo).includes('reference-transaction')) return;
  if (forward) put(repo, REF_SHIM, forward);
  else remove(locate(repo, REF_SHIM));
}

/** Runs the script that the shims run, and gives the directory that git would take hooks from without disput. */
export function refreshProjectHooks(repo: Repo): string {
  const args = [sharedPath(repo, 'refresh'), ...NOTICED];
  const { status, stdout, stderr, error } = spawn.sync('sh', args, { cwd: repo.root, encoding: 'utf8' });
  if (status !== 0) throw new Failure('the hooks cannot be installed', error?.message ?? stderr.trim());
  return path.resolve(repo.root, stdout.replace(/\n$/, '') || '/');
}

/** That directory, as `refreshProjectHooks` last found it. */
export function projectHooksFolder(repo: Repo): string | undefined {
  const [folder] = contentOf(sharedPath(repo, 'former'))?.split('\n') ?? [];
  return folder && path.resolve(repo.root, folder);
}

export const listProjectHooks = (project: string): string[] =>
  listFolder(project).filter((name) => [...GUARDED, ...ON_DEMAND, ...WAKING, ...FORWARDED].includes(name));

/** What others wrote into disput's hooks directory, taking it for the repository's. */
export const foreignHooks = (repo: Repo): string[] =>
  listFolder(sharedPath(repo, 'hooks')).filter((name) => !isShim(sharedPath(repo, 'hooks', name)));

function freeName(file: string): string {
  return fs.lstatSync(file, { throwIfNoEntry: false }) ? freeName(`${file}.old`) : file;
}

/** Moves foreign hooks to where they would have been written without disput, but never out of the repository. */
export function adoptForeignHooks(repo: Repo, project: string): string[] {
  const ours = [repo.root, repo.commonDir].some((folder) => project.startsWith(folder + path.sep));
  const home = ours ? project : path.join(repo.commonDir, 'hooks');
  return foreignHooks(repo).map((name) => {
    const [from, to] = [sharedPath(repo, 'hooks', name), path.join(home, name)];
    const notes = [`moved the hook ${name}, which is not disput's, to ${to}`];
    if (fs.lstatSync(to, { throwIfNoEntry: false }) && contentOf(to) !== contentOf(from)) {
      const kept = freeName(to);
      fs.renameSync(to, kept);
      notes.push(`the one that was there is now ${path.basename(kept)}`);
    }
    if (!ours) notes.push(`it does not run there while core.hooksPath names ${project}`);
    fs.mkdirSync(home, { recursive: true });
    fs.renameSync(from, to);
    return notes.join('; ');
  });
}

/** The project's hook of that name, if git would run it. */
export function findProjectHook(repo: Repo, name: string): string | undefined {
  const folder = projectHooksFolder(repo);
  const stats = folder && fs.existsSync(path.join(folder, name)) ? fs.statSync(path.join(folder, name)) : undefined;
  return folder && stats?.isFile() && stats.mode & 0o111 ? path.join(folder, name) : undefined;
}

/** husky keeps its hooks in a folder of the work tree that git ignores, so a new worktree lacks them. */
export function copyProjectHooks(home: Repo, worktree: Repo): void {
  const [from, to] = [home, worktree].map(projectHooksFolder);
  if (from && to?.startsWith(worktree.root + path.sep) && fs.existsSync(from) && !fs.existsSync(to))
    fs.cpSync(from, to, { recursive: true, verbatimSymlinks: true });
}

/**
 * lefthook installs itself again whenever its config has changed, and from `npm install`: it renames each shim to
 * `<hook>.old` and takes its place. This moves its scripts to the project's hooks, and puts the shims back.
 */
export function reclaimHooks(repo: Repo): void {
  const place = (name: string) => sharedPath(repo, 'hooks', name);
  const taken = foreignHooks(repo).filter((name) => /^call_lefthook run /m.test(contentOf(place(name)) ?? ''));
  if (taken.length === 0) return;
  adoptForeignHooks(repo, refreshProjectHooks(repo));
  for (const file of taken.map(place)) if (isShim(`${file}.old`)) fs.renameSync(`${file}.old`, file);
  refreshProjectHooks(repo);
}

/** The same folder as `refreshProjectHooks` gives, without writing anything. */
export function findHooksFolder(home: Repo): string {
  const values = records(tryGit(home, ['config', '-z', '--type=path', '--get-all', 'core.hooksPath']).stdout, '\0');
  const named = values.findLast((value) => !value.endsWith('/disput/hooks'));
  return path.resolve(home.root, named ?? path.join(home.commonDir, 'hooks'));
}

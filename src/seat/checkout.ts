// Puts a tree, with its submodules, into a seat. Git runs with the source's git directory, so its filters and its promisor
// remote serve, and nothing runs under a config that an agent could have written.

import fs from 'node:fs';
import path from 'node:path';
import { listFolder, remove, statOrNothing, writeWhole } from '../base/files.js';
import { shellQuote } from '../base/messages.js';
import { runTool } from '../base/process.js';
import { TRUE_HISTORY } from '../git/batch.js';
import { formatSettings, listSettings, type Setting } from '../git/config.js';
import { git, type Repo, records, tryGit } from '../git/repo.js';
import { openSubmodule } from '../git/submodules.js';
import { digest, discard, privateFolder } from './pool.js';

// A seat's git directory borrows the objects of the repository that it comes from, and shares nothing else with it: what an
// agent does there to refs, the stash or the config stays there, and no seat sees another's commits.

/** What decides how a file looks in the work tree, and who commits. */
const OF_FILES =
  /^(user\.(name|email)|(filter|diff|merge)\..*\..*|branch\..*\.(remote|merge)|core\.(autocrlf|eol|filemode|ignorecase|symlinks|precomposeunicode|excludesfile|attributesfile))$/;
const OF_REMOTES = /^remote\..*\.(url|fetch|promisor|partialclonefilter)$/;
const OF_ACCESS = /^((credential|http|url|protocol|submodule)\..*|lfs\.(?!storage).*|core\.sshcommand)$/;
const FILTER = /^(filter\.(?!lfs\.).*\.(clean|smudge|process|required)|diff\..*\.textconv)$/;

/** Somebody else's code gets files as they are stored: a filter other than LFS's may decrypt them. */
const withoutFilters = (settings: Setting[]): Setting[] =>
  settings.filter(([key]) => FILTER.test(key) && key.startsWith('filter.')).map(([key]) => [key, '']);

/** A filter runs with the source's git directory, where git-crypt and its like keep their keys. So no key is copied. */
function lendFilter({ gitDir }: Repo, [key, value]: Setting): Setting {
  if (!FILTER.test(key) || key.endsWith('.required') || !value) return [key, value];
  const folder = /\.(clean|smudge)$/.test(key) ? gitDir.replaceAll('%', '%%') : gitDir;
  return [key, `export GIT_DIR=${shellQuote(folder)} GIT_WORK_TREE="$PWD"; ${value}`];
}

function lendRemote({ root }: Repo, [key, value]: Setting, isUntrusted?: boolean): Setting[] {
  if (!/^remote\..*\.url$/.test(key)) return [[key, value]];
  const url = /^[^/]*:|^~/.test(value) ? value : path.resolve(root, value);
  return [
    [key, isUntrusted ? url.replace(/^((?!ssh)[\w+]+:\/\/)[^/]*@|\?.*/g, '$1') : url],
    [key.replace(/url$/, 'pushurl'), 'disput-refuses-pushes'],
  ];
}

interface Lending {
  source: Repo;
  settings: Setting[];
  /** Where the settings of the remotes go. */
  remotesFile: string;
  isSha256: boolean;
  isSparse: boolean;
  isUntrusted?: boolean;
}

/** Writes a seat's config anew, and removes its hooks. */
export function writeConfig(gitDir: string, lending: Lending): void {
  const { source, settings, remotesFile, isSha256, isSparse, isUntrusted } = lending;
  const remotes = settings.filter(([key]) => OF_REMOTES.test(key) || (!isUntrusted && OF_ACCESS.test(key)));
  const lent = remotes.flatMap((each): Setting[] =>
    // An empty value resets the list. Otherwise a header of the person's global config would be sent twice.
    each === remotes.find(([key]) => key === each[0] && key.endsWith('.extraheader'))
      ? [[each[0], ''], each]
      : lendRemote(source, each, isUntrusted),
  );
  writeWhole(remotesFile, formatSettings(lent), { mode: 0o600 });
  const ofFiles = settings.filter(([key]) => OF_FILES.test(key) && !(isUntrusted && FILTER.test(key)));
  const own = {
    'core.repositoryFormatVersion': isSha256 ? '1' : '0',
    ...(isSha256 && { 'extensions.objectFormat': 'sha256' }),
    'core.bare': 'false',
    'core.hooksPath': '.git/hooks',
    'core.fsmonitor': 'false',
    'core.splitIndex': 'false',
    'core.sparseCheckout': String(isSparse),
    'gc.auto': '0',
    'maintenance.auto': 'false',
    'include.path': remotesFile,
  };
  const filters = isUntrusted ? withoutFilters(settings) : [];
  const config = [...ofFiles.map((each) => lendFilter(source, each)), ...filters, ...Object.entries(own)];
  writeWhole(path.join(gitDir, 'config'), formatSettings(config));
  for (const name of ['hooks', 'disput/hooks', 'index.lock', 'HEAD.lock']) remove(path.join(gitDir, name));
}

/** Fills an empty `gitDir`, with a copy of the branches and tags. HEAD is at `head`, on `branch` if there is one. */
function writeGitDirectory(gitDir: string, source: Repo, head: string, branch?: string): void {
  const query = ['--git-dir', source.gitDir, 'for-each-ref', '--format=%(objectname) %(refname) %(symref)'];
  const listing = git({ root: source.root, isSubmodule: true }, [...query, 'refs/heads', 'refs/remotes', 'refs/tags']);
  const refs = records(listing).map((line) => line.split(' '));
  const sparse = path.join(source.gitDir, 'info/sparse-checkout');
  const files: Record<string, string> = {
    ...Object.fromEntries(refs.flatMap(([, ref, target]) => (target ? [[ref, `ref: ${target}\n`]] : []))),
    ...(branch ? { HEAD: `ref: ${branch}\n`, [branch]: `${head}\n` } : { HEAD: `${head}\n` }),
    'packed-refs': refs.map(([id, ref, target]) => (target ? '' : `${id} ${ref}\n`)).join(''),
    // LFS also finds the source's own objects by this file.
    'objects/info/alternates': `${path.join(source.commonDir, 'objects')}\n`,
    ...(fs.existsSync(sparse) && { 'info/sparse-checkout': `${fs.readFileSync(sparse, 'utf8')}\n/.disput/\n` }),
  };
  fs.mkdirSync(path.join(gitDir, 'refs'), { recursive: true });
  for (const [name, text] of Object.entries(files)) writeWhole(path.join(gitDir, name), text);
  for (const name of ['shallow', 'info/exclude', 'info/attributes']) {
    const from = path.join(source.commonDir, name);
    if (fs.existsSync(from)) writeWhole(path.join(gitDir, name), fs.readFileSync(from));
  }
}

/** One repository of a seat, as it was given: the seat itself, or a submodule. */
export interface SeatCheckout {
  /** The repository that has the objects. */
  source: Repo;
  root: string;
  head: string;
  tree: string;
  /** The runner's own index of the files. With it, a later checkout touches only what has changed. */
  index: string;
  /** What git must be told besides the source's config. */
  overrides: Setting[];
  submodules: SeatCheckout[];
}

const PLAIN = {
  'core.hooksPath': '/dev/null',
  'core.fsmonitor': 'false',
  'core.untrackedCache': 'false',
  'core.splitIndex': 'false',
  'core.ignoreStat': 'false',
  'core.safecrlf': 'false',
  'index.sparse': 'false',
  'submodule.recurse': 'false',
  'checkout.workers': '0',
  // A file that the person's own checkout has only as a pointer stays one.
  'lfs.skipDownloadErrors': 'true',
};

/** The options and variables that aim git at a seat's files. They replace those that a hook has passed on. */
export function aimedAt({ source, root, index, overrides }: Omit<SeatCheckout, 'head' | 'tree' | 'submodules'>) {
  const options = [...Object.entries(PLAIN), ...overrides].flatMap(([key, value]) => ['-c', `${key}=${value}`]);
  const place = { GIT_DIR: source.gitDir, GIT_WORK_TREE: root, GIT_INDEX_FILE: index || undefined };
  return { options, env: { ...TRUE_HISTORY, ...place, GIT_COMMON_DIR: undefined, LC_ALL: 'C' } };
}

export const allCheckouts = (checkout: SeatCheckout): SeatCheckout[] => [
  checkout,
  ...checkout.submodules.flatMap(allCheckouts),
];

/** Whether a submodule has a commit, if need be after a fetch from its own remote. */
export function fetchCommit({ root }: Repo, commit: string): boolean {
  const works = (...args: string[]) =>
    tryGit({ root, isSubmodule: true }, args, { env: { GIT_TERMINAL_PROMPT: '0' } }).code === 0;
  const has = () => works('cat-file', '-e', `${commit}^{commit}`);
  return has() || (works('fetch', '-q') && has()) || works('fetch', '-q', 'origin', commit);
}

/** Adds a path and the folders above it. */
export function addWithFolders(paths: Set<string>, file: string): void {
  for (let at = file; at !== '.' && !paths.has(at); at = path.dirname(at)) paths.add(at);
}

export interface Checking {
  /** The seat's folder, and the root of its outermost repository. */
  folder: string;
  top: string;
  /** The person's work trees. A submodule comes from the first that has it checked out. */
  origins: string[];
  branch: string;
  isUntrusted?: boolean;
  /** `config` renews only that and the hooks. `files` leaves the git directory as it is, but for the index. */
  renews: 'all' | 'config' | 'files';
  signal: AbortSignal;
  warn(message: string): void;
  /** These gather paths from `top`: the tracked files and their folders, the tracked links, and the outermost of all else. */
  found: { tracked: Set<string>; links: string[]; untracked: string[] };
}

export async function checkOut(
  checking: Checking,
  { source, root, head, tree }: Pick<SeatCheckout, 'source' | 'root' | 'head' | 'tree'>,
): Promise<SeatCheckout> {
  const { folder, top, origins, isUntrusted, renews, signal, found } = checking;
  const [gitDir, id] = [path.join(root, '.git'), digest(root)];
  const fromTop = (name: string) => path.join(path.relative(top, root), name);
  const drop = (place: string) => discard(path.dirname(folder), place);
  const settings = listSettings({ root: source.root, isSubmodule: true }, ['--git-dir', source.gitDir]);
  const isOn = (pattern: RegExp) => settings.findLast(([key]) => pattern.test(key))?.[1] === 'true';
  // A seat has all files, so that checks see what a clone has, unless they would have to be downloaded.
  const isSparse = isOn(/^core\.sparsecheckout$/) && isOn(/^remote\..*\.promisor$/);
  const overrides: Setting[] = [
    ['core.sparseCheckout', `${isSparse}`],
    ...(isUntrusted ? withoutFilters(settings) : []),
  ];
  const index = path.join(folder, `index-${id}`);
  const checkout: SeatCheckout = { source, root, head, tree, index, overrides, submodules: [] };
  const { options, env } = aimedAt(checkout);
  const run = (...args: string[]) => runTool('git', [...options, ...args], { cwd: root, env, signal });

  if (!statOrNothing(root)?.isDirectory()) drop(root);
  fs.mkdirSync(root, { recursive: true });
  if (renews === 'all') {
    drop(gitDir);
    writeGitDirectory(gitDir, source, head, root === top ? checking.branch : undefined);
  }
  const remotesFile = path.join(privateFolder(folder), id);
  const isSha256 = head.length > 40;
  if (renews !== 'files') writeConfig(gitDir, { source, settings, remotesFile, isSha256, isSparse, isUntrusted });
  if (renews === 'config') return checkout;

  await run('read-tree', '--reset', '-u', '--end-of-options', tree);
  if (isSparse && (await run('ls-files', '--', '.disput')))
    await run('restore', '--ignore-skip-worktree-bits', '--', '.disput');
  if (fs.existsSync(index)) fs.cpSync(index, path.join(gitDir, 'index'), { preserveTimestamps: true });
  const [entries = '', others = ''] = await Promise.all([
    run('ls-files', '--stage', '-z'),
    run('ls-files', '--others', '--directory', '-z'),
  ]);
  found.untracked.push(...records(others, '\0').map((name) => fromTop(name.replace(/\/$/, ''))));
  const folders = new Set<string>();
  for (const [, mode, commit = '', name = ''] of entries.matchAll(/(\d+) (\w+) \d\t([^\0]+)\0/g)) {
    addWithFolders(found.tracked, fromTop(name));
    addWithFolders(folders, path.dirname(name));
    if (mode === '120000') found.links.push(fromTop(name));
    if (mode !== '160000') continue;
    const place = path.join(root, name);
    const places = origins.map((origin) => path.join(origin, fromTop(name)));
    const submodule = openSubmodule(places.find(openSubmodule) ?? '');
    if (submodule && fetchCommit(submodule, commit)) {
      checkout.submodules.push(
        await checkOut(checking, { source: submodule, root: place, head: commit, tree: commit }),
      );
      continue;
    }
    if (submodule)
      checking.warn(`the seats lack the submodule ${fromTop(name)}: its commit ${commit} cannot be fetched`);
    if (renews === 'all') for (const stray of listFolder(place)) drop(path.join(place, stray));
  }
  // Git lists no `.git`, though one that an agent left in a tracked folder would take that folder's commands.
  for (const name of folders)
    if (fs.existsSync(path.join(root, name, '.git'))) found.untracked.push(fromTop(`${name}/.git`));
  return checkout;
}

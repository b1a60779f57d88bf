import { MAX_BYTES } from '../base/messages.js';
import { readObject } from './batch.js';
import { type Commit, git, type Repo, readCommit } from './repo.js';
import { listChanges } from './trees.js';

export interface FileDiff {
  path: string;
  /** Its former path, if it was renamed. */
  from?: string;
  status: 'added' | 'modified' | 'removed' | 'renamed';
  modes: [string, string];
  /** The hunks, a line each, or why there are none. */
  patch: string[] | 'binary' | 'too large' | 'submodule';
}

export interface Diff {
  files: FileDiff[];
  /** How many more files changed. */
  more: number;
}

/** The id of a side that does not exist is all zeros. */
export type Changed = Omit<FileDiff, 'patch'> & {
  ids: [string, string];
  /** Present if it was asked for, and git takes the file for text. */
  size?: { added: number; removed: number };
};

const MAX_FILES = 100;
const MAX_DIFFED_BYTES = 8 * MAX_BYTES;
const STATUS = { A: 'added', D: 'removed', R: 'renamed' } as const;
const DIFF = ['-c', 'diff.suppressBlankEmpty=false', '--literal-pathspecs', 'diff-tree', '-r', '--find-renames'];

/** The files that differ between two trees or commits, with renames found. */
export function changedFiles(repo: Repo, trees: string[], withSizes = false): Changed[] {
  const fields = git(repo, [
    ...DIFF,
    '--raw',
    ...(withSizes ? ['--numstat'] : []),
    '-z',
    '--ignore-submodules=none',
    ...trees,
  ]).split('\0');
  const files: Changed[] = [];
  let at = 0;
  while (fields[at]?.startsWith(':')) {
    const [was = '', is = '', before = '', after = '', letter = ''] = (fields[at++] as string).slice(1).split(' ');
    const status = STATUS[letter[0] as keyof typeof STATUS] ?? 'modified';
    const from = status === 'renamed' ? fields[at++] : undefined;
    files.push({ path: fields[at++] as string, from, status, modes: [was, is], ids: [before, after] });
  }
  // The sizes follow in the same order. A rename's has both paths as further fields.
  for (const file of withSizes ? files : []) {
    const [added, removed] = (fields[at] ?? '').split('\t');
    if (added !== '-') file.size = { added: Number(added), removed: Number(removed) };
    at += file.from ? 3 : 1;
  }
  return files;
}

/** Hunks by the pair of blob ids, since git quotes the paths in a patch. `--text` keeps an attribute from hiding one. */
function hunksOf(repo: Repo, trees: string[], files: Changed[]): Map<string, string[]> {
  const paths = files.flatMap(({ path, from }) => (from ? [from, path] : [path]));
  const patch = paths.length ? git(repo, [...DIFF, '--patch', '--text', '--full-index', ...trees, '--', ...paths]) : '';
  const hunks = new Map<string, string[]>();
  for (const section of patch.split('\ndiff --git ')) {
    const [, ids] = /\nindex (\w+\.\.\w+)/.exec(section) ?? [];
    const start = section.indexOf('\n@@ ');
    if (ids && start >= 0) hunks.set(ids, section.slice(start + 1).split('\n'));
  }
  return hunks;
}

async function withPatches(repo: Repo, trees: string[], files: Changed[]): Promise<FileDiff[]> {
  const left = new Map<Changed, FileDiff['patch']>();
  let room = MAX_DIFFED_BYTES;
  for (const file of files) {
    if (file.modes.includes('160000')) left.set(file, 'submodule');
    if (left.has(file) || file.ids[0] === file.ids[1]) continue;
    const blobs = await Promise.all(file.ids.filter((id) => /[^0]/.test(id)).map((id) => readObject(repo, id)));
    const sizes = blobs.map((blob) => blob?.size ?? 0);
    const size = sizes.reduce((a, b) => a + b);
    if (blobs.some((blob) => blob?.bytes.includes(0))) left.set(file, 'binary');
    else if (Math.max(...sizes) > MAX_BYTES || size > room) left.set(file, 'too large');
    else room -= size;
  }
  const texts = files.filter((file) => !left.has(file));
  const hunks = hunksOf(repo, trees, texts);
  // A file that becomes a symlink is printed as a removal and an addition.
  const patchOf = ([before, after]: Changed['ids'], none = '0'.repeat(before.length)) =>
    hunks.get(`${before}..${after}`) ??
    (before === after ? [] : [`${before}..${none}`, `${none}..${after}`].flatMap((ids) => hunks.get(ids) ?? []));
  return files.map((file) => ({ ...file, patch: left.get(file) ?? patchOf(file.ids) }));
}

/** What `commit` changed since the first of `parents`, without the folder `except`, nor what another parent merely brought. */
export async function readDiff(repo: Repo, commit: Commit, except: string, parents = commit.parents): Promise<Diff> {
  const before = await Promise.all(parents.map(async (parent) => (await readCommit(repo, parent)).tree));
  const trees = [before[0] ?? git(repo, ['hash-object', '-t', 'tree', '--stdin'], { input: '' }), commit.tree];
  const changes = before.length > 1 ? await listChanges(repo, commit.tree, before) : [];
  const merged = new Set(changes.filter((change) => change.merged).map(({ path }) => path));
  const files = changedFiles(repo, trees).filter(({ path }) => !path.startsWith(`${except}/`) && !merged.has(path));
  const first = files.slice(0, MAX_FILES);
  return { files: await withPatches(repo, trees, first), more: files.length - first.length };
}

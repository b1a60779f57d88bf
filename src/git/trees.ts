// Trees: reading, comparing and editing them, with no work tree and no index.

import fs from 'node:fs';
import path from 'node:path';
import { memo } from '../base/async.js';
import { remove } from '../base/files.js';
import { Failure, type Source } from '../base/messages.js';
import type { Change } from '../base/paths.js';
import { type GitObject, readObject } from './batch.js';
import { git, type Repo } from './repo.js';

type Side = Entry | undefined;

const same = (a: Side, b: Side) => a?.id === b?.id && a?.mode === b?.mode;
const asFolder = (entry: Side) => (isTree(entry) ? entry.id : undefined);
const asFile = (entry: Side) => (isTree(entry) ? undefined : entry);

async function walk(repo: Repo, prefix: string, ids: (string | undefined)[]): Promise<Change[]> {
  if (ids[0] === ids[1]) return [];
  const trees = await Promise.all(ids.map((id) => readTree(repo, id)));
  const [now = new Map(), was = new Map()] = trees;
  const keys: string[] = [];
  for (const [key, entry] of now) if (!same(entry, was.get(key))) keys.push(key);
  for (const key of was.keys()) if (!now.has(key)) keys.push(key);
  const found = keys.map(async (key): Promise<Change[]> => {
    const path = prefix + nameOf(key);
    const sides = trees.map((tree) => tree.get(key));
    const inside = await walk(repo, `${path}/`, sides.map(asFolder));
    const [after, before, ...others] = sides.map(asFile);
    if (same(after, before)) return inside;
    const status = !after ? 'removed' : before ? 'modified' : 'added';
    const merged = others.some((other) => same(other, after));
    return [{ path, status, regular: !after || isRegular(after), merged }, ...inside];
  });
  return (await Promise.all(found)).flat();
}

/** The files of `tree` that differ from the first of its parents' trees. No git config or attribute can hide one. */
export const listChanges = (repo: Repo, tree: string, [first, ...others]: string[]): Promise<Change[]> =>
  walk(repo, '', [tree, first, ...others]);

/** Runs `work` with variables that give git an index of its own, which starts as a copy of `from` or else empty. */
export function withOwnIndex<T>({ gitDir }: Repo, work: (env: NodeJS.ProcessEnv) => T, from?: string): T {
  const index = path.join(gitDir, `index.${process.pid}.tmp`);
  try {
    // With its time, by which git knows the entries that it cannot trust.
    if (from && fs.existsSync(from)) fs.cpSync(from, index, { preserveTimestamps: true });
    return work({ GIT_INDEX_FILE: index });
  } finally {
    remove(index);
  }
}

/** A file's content, or none for one to remove. */
export type FileContent = { bytes: string | Uint8Array; executable?: boolean } | undefined;

/** `tree` with some files put in or taken out. No work tree and no index is touched. */
export async function editTree(
  repo: Repo,
  tree: string | undefined,
  files: Record<string, FileContent | Entry>,
): Promise<string> {
  const isAsWanted = async ([file, content]: [string, FileContent | Entry]) =>
    (!content || 'id' in content) && same(content, await entryAt(repo, tree, file));
  if (tree && (await Promise.all(Object.entries(files).map(isAsWanted))).every(Boolean)) return tree;
  const commands = Object.entries(files).flatMap(([file, content]) => {
    const name = `"${file.replace(/[\\"]/g, '\\$&').replaceAll('\n', '\\n')}"`;
    if (!content) return [`D ${name}\n`];
    if ('id' in content) return [`M ${content.mode} ${content.id} ${name}\n`];
    const mode = content.executable ? '100755' : '100644';
    return [`M ${mode} inline ${name}\ndata ${Buffer.byteLength(content.bytes)}\n`, content.bytes, '\n'];
  });
  // One git writes every blob and folder. It asks for a commit, whose ref is never made since it is reset.
  const start = `commit refs/disput/edit\ncommitter <> 0 +0000\ndata 0\n${tree ? `M 040000 ${tree} ""\n` : ''}`;
  const stream = [start, ...commands, 'ls ""\n\nreset refs/disput/edit\n'];
  const input = Buffer.concat(stream.map((part) => Buffer.from(part)));
  const listed = git(repo, ['-c', 'core.ignoreCase=false', 'fast-import', '--quiet'], { input });
  return /^040000 tree (\w+)/.exec(listed)?.[1] ?? git(repo, ['mktree'], { input: '' });
}

export interface Entry {
  mode: string;
  id: string;
}

/** Entries by name. A name is kept byte for byte, as Latin-1, since git does not require it to be UTF-8. */
type Tree = Map<string, Entry>;

export const nameOf = (key: string): string => Buffer.from(key, 'latin1').toString();
export const isTree = (entry: Entry | undefined): entry is Entry & { mode: '40000' } => entry?.mode === '40000';
export const isRegular = ({ mode }: Entry): boolean => mode.startsWith('100');

async function required(repo: Repo, id: string): Promise<GitObject> {
  const object = await readObject(repo, id);
  if (!object) throw new Failure(`the object ${id} is not in this clone`, 'fetch it: `git fetch --unshallow`');
  return object;
}

const trees = memo<Tree>(512);

/** No id stands for the empty tree. */
export async function readTree(repo: Repo, id: string | undefined): Promise<Tree> {
  if (!id) return new Map();
  return trees(id, async () => {
    const { bytes } = await required(repo, id);
    const [text, hex] = [bytes.toString('latin1'), bytes.toString('hex')];
    const tree: Tree = new Map();
    for (let at = 0; at < text.length; ) {
      const space = text.indexOf(' ', at);
      const start = text.indexOf('\0', space) + 1;
      if (space < 0 || start === 0) throw new Failure(`the tree ${id} is damaged`, 'run `git fsck`');
      tree.set(text.slice(space + 1, start - 1), {
        mode: text.slice(at, space),
        id: hex.slice(start * 2, start * 2 + id.length),
      });
      at = start + id.length / 2;
    }
    return tree;
  });
}

export async function entryAt(repo: Repo, tree: string | undefined, path: string): Promise<Entry | undefined> {
  let entry: Entry | undefined = tree ? { mode: '40000', id: tree } : undefined;
  for (const name of Buffer.from(path).toString('latin1').split('/')) {
    entry = isTree(entry) ? (await readTree(repo, entry.id)).get(name) : undefined;
  }
  return entry;
}

/** A blob's content. A folder or a submodule reads as an empty file. */
export async function readEntry(repo: Repo, entry: Entry, file: string): Promise<Source> {
  if (isTree(entry) || entry.mode === '160000') return { file, size: 0, bytes: new Uint8Array() };
  const { size, bytes } = await required(repo, entry.id);
  return { file, size, bytes };
}

export async function readFile(repo: Repo, tree: string | undefined, file: string): Promise<Source | undefined> {
  const entry = await entryAt(repo, tree, file);
  return entry && readEntry(repo, entry, file);
}

/** A file's content, which is empty if the tree has no such file. */
export const readBytes = async (repo: Repo, tree: string | undefined, file: string): Promise<Buffer> =>
  Buffer.from((await readFile(repo, tree, file))?.bytes ?? []);

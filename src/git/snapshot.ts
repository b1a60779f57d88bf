import fs from 'node:fs';
import path from 'node:path';
import { remove } from '../base/files.js';
import type { Entry } from './objects.js';
import { isTree, readTree } from './objects.js';
import type { Repo } from './repo.js';
import { git } from './run.js';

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
  const before = await readTree(repo, tree);
  const entries = new Map(before);
  const inside = new Map<string, Record<string, FileContent | Entry>>();
  const keyOf = (name: string) => Buffer.from(name).toString('latin1');
  for (const [file, content] of Object.entries(files)) {
    const [name = '', ...rest] = file.split('/');
    if (rest.length) inside.set(name, { ...inside.get(name), [rest.join('/')]: content });
    else if (!content) entries.delete(keyOf(name));
    else if ('id' in content) entries.set(keyOf(name), content);
    else {
      const id = git(repo, ['hash-object', '-w', '--stdin'], { input: content.bytes });
      entries.set(keyOf(name), { mode: content.executable ? '100755' : '100644', id });
    }
  }
  for (const [name, below] of inside) {
    const was = entries.get(keyOf(name));
    const id = await editTree(repo, isTree(was) ? was.id : undefined, below);
    // No index can hold an empty folder.
    if ((await readTree(repo, id)).size) entries.set(keyOf(name), { mode: '40000', id });
    else entries.delete(keyOf(name));
  }
  const isKept = ([key, { id, mode }]: [string, Entry]) => before.get(key)?.id === id && before.get(key)?.mode === mode;
  if (tree && entries.size === before.size && [...entries].every(isKept)) return tree;
  const typeOf = ({ mode }: Entry) => (mode === '40000' ? 'tree' : mode === '160000' ? 'commit' : 'blob');
  const listing = [...entries].map(([key, entry]) => `${entry.mode} ${typeOf(entry)} ${entry.id}\t${key}\0`);
  return git(repo, ['mktree', '-z', '--missing'], { input: Buffer.from(listing.join(''), 'latin1') });
}

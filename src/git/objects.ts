import { Failure } from '../base/errors.js';
import { memo } from '../base/memo.js';
import type { Source } from '../base/source.js';
import { type GitObject, readObject } from './batch.js';
import type { Repo } from './repo.js';

export interface Commit {
  id: string;
  tree: string;
  parents: string[];
  message: string;
  /** The committer's date. */
  date: Date;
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

// Whether some commits make exactly an approved change.

import { createHash } from 'node:crypto';
import { type Change, HOME, isCode } from '../base/paths.js';
import { differsFromRebase, type IsGated, type Patch } from '../git/remerge.js';
import { type Commit, git, type Repo, readCommit } from '../git/repo.js';
import { editTree, entryAt, listChanges, readTree } from '../git/trees.js';
import { matcher } from '../protocol/globs.js';
import type { Config } from '../schema/types.js';

/** The same for two trees exactly when they have the same code, whatever is in .disput/. */
export async function identifyCode(repo: Repo, tree: string): Promise<string> {
  const entries = [...(await readTree(repo, tree))].filter(([name]) => name !== HOME);
  return entries.map(([name, { mode, id }]) => `${mode} ${id} ${name}`).join('\0');
}

/** A digest of the lines of code that a commit adds and removes, wherever. A rebase alters it only if it has to rework them. */
function identifyEdit(repo: Repo, tree: string, parent: string): string {
  const shape = ['-U0', '--text', '--ignore-submodules=none', '--output-indicator-old=<', '--output-indicator-new=>'];
  // The default algorithm shows an untouched line as changed once that line is frequent in its file.
  const query = [
    'diff-tree',
    '--patch',
    '--histogram',
    '--find-renames',
    '-l1000',
    ...shape,
    parent,
    tree,
    '--',
    `:!${HOME}`,
  ];
  const lines = git(repo, query, { encoding: 'latin1' }).match(/(?<![^\n])[<>][^\n]*/g) ?? [];
  return createHash('sha1').update(lines.sort().join('\n'), 'latin1').digest('hex').slice(0, 12);
}

const placeOf = (tree: string, parent: string) => `${parent.slice(0, 8)} ${tree.slice(0, 8)}`;

export const editTrailer = (repo: Repo, tree: string, parent: string): string =>
  `Disput-Edit: ${identifyEdit(repo, tree, parent)} ${placeOf(tree, parent)}\n`;

/** Whether a commit no longer fits that trailer. One with the same parent and tree needs no diff. */
export function isReworked(repo: Repo, { message, tree, parents: [parent] }: Commit): boolean {
  const [, edit, place] = /^Disput-Edit: (\w+) (\w+ \w+)/m.exec(message) ?? [];
  return Boolean(edit && parent && place !== placeOf(tree, parent) && edit !== identifyEdit(repo, tree, parent));
}

/** The code that `gate.exempt` does not free from a dispute. */
export function gatedBy(config: Config | undefined): IsGated {
  const isExempt = matcher(config?.gate?.exempt ?? []);
  return (path) => isCode(path) && !isExempt(path);
}

export async function listGated(repo: Repo, isGated: IsGated, tree: string, from?: string): Promise<Change[]> {
  return (await listChanges(repo, tree, from ? [from] : [])).filter(({ path }) => isGated(path));
}

const treeOf = async (repo: Repo, id: string | undefined) => (id ? (await readCommit(repo, id)).tree : undefined);

/** The usual case, which needs no merge: the same files go from the same content and mode to the same. */
async function changesAlike(repo: Repo, isGated: IsGated, patch: Patch, onto: string | undefined, tree: string) {
  if (patch.bases.length > 1) return false;
  const describe = async (to: string, from: string | undefined) => {
    const sides = async ({ path }: Change) => [path, await entryAt(repo, from, path), await entryAt(repo, to, path)];
    return JSON.stringify(await Promise.all((await listGated(repo, isGated, to, from)).map(sides)));
  };
  const approved = await describe(patch.tree, await treeOf(repo, patch.bases[0]));
  // A name that is not UTF-8 cannot be looked up again.
  return !approved.includes('\ufffd') && approved === (await describe(tree, onto));
}

/** The gated paths at which `tree` is not these changes on top of the commit `start`. */
export async function listDifferences(
  repo: Repo,
  isGated: IsGated,
  patches: Patch[],
  start: string | undefined,
  tree: string,
) {
  const onto = await treeOf(repo, start);
  if (patches.length === 1 && (await changesAlike(repo, isGated, patches[0] as Patch, onto, tree))) return [];
  if (onto && patches.every(({ bases }) => bases.length)) {
    return differsFromRebase(repo, patches, onto, tree, isGated).filter(isGated);
  }
  return (await listGated(repo, isGated, tree, onto)).map(({ path }) => path);
}

/** Those of some commits on top of which `tree` is exactly this change. */
export async function* findStarts(repo: Repo, isGated: IsGated, patch: Patch, starts: Iterable<string>, tree: string) {
  const changed = async (to: string, from: string) => listGated(repo, isGated, to, await treeOf(repo, from));
  const approved = (await Promise.all(patch.bases.map((base) => changed(patch.tree, base)))).flat();
  for (const start of starts) {
    // A rebase can follow a rename, but it changes no more files than were approved.
    if ((await changed(tree, start)).length > approved.length) continue;
    if ((await listDifferences(repo, isGated, [patch], start, tree)).length === 0) yield start;
  }
}

export const hasSameCode = async (repo: Repo, a: string, b: string): Promise<boolean> =>
  (await identifyCode(repo, a)) === (await identifyCode(repo, b));

/** The tree with the code of `code`, and the .disput/ of `record`. */
export const withRecordOf = async (repo: Repo, code: string, record: string | undefined): Promise<string> =>
  editTree(repo, code, { [HOME]: await entryAt(repo, record, HOME) });

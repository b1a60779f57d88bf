// Where commits are held: on other branches, upstream, on remotes.

import fs from 'node:fs';
import path from 'node:path';
import { type Commit, findCommit, readCommit } from './objects.js';
import { defaultBranch, listRefs, queryRefs, revList, shortName } from './refs.js';
import type { Repo } from './repo.js';
import { tryGit } from './run.js';

/** The first-parent chain of `tip`, oldest first, as far as none of `known` (revisions, `--branches`...) holds it. */
export async function firstParents(repo: Repo, tip: string, known: string[]): Promise<string[]> {
  const ids = revList(repo, '--first-parent', tip, '--not', ...known);
  // A line in .git/shallow stops git's walk, even at a commit whose parent is there.
  const mayBeCut = process.env.GIT_SHALLOW_FILE || fs.existsSync(path.join(repo.commonDir, 'shallow'));
  const parent = mayBeCut && ids[0] && (await firstParentOf(repo, ids[0]));
  return parent ? [...(await firstParents(repo, parent.id, known)), ...ids] : ids;
}

/** Undefined for a root commit, and at the edge of a shallow clone. */
export async function firstParentOf(repo: Repo, commit: string): Promise<Commit | undefined> {
  const [parent] = (await readCommit(repo, commit)).parents;
  return parent ? findCommit(repo, parent) : undefined;
}

/** The refs under some prefixes that hold a commit. A symbolic ref holds nothing itself. */
export const findHolders = (repo: Repo, commit: string, prefixes: string[]): string[] =>
  queryRefs(repo, ['symref', 'refname'], '--contains', commit, ...prefixes).flatMap(([target, ref = '']) =>
    target ? [] : ref,
  );

/** The commit at a branch's upstream, if it has one. */
export const upstreamOf = (repo: Repo, branch: string): string | undefined =>
  tryGit(repo, ['rev-parse', '-q', '--verify', `${branch.replace('refs/heads/', '')}@{upstream}`]).stdout.trim() ||
  undefined;

/** The default branch as this clone knows it: its own, then the remotes'. */
export function listDefaultBranches(repo: Repo): string[] {
  const local = defaultBranch(repo);
  const names = local ? [shortName(local)] : ['main', 'master'];
  return [...listRefs(repo, ...names.flatMap((name) => [`refs/heads/${name}`, `refs/remotes/*/${name}`])).keys()];
}

/** The default branch that has a commit of `branch`, unless `branch` is the default one. */
export function findMergedInto(repo: Repo, branch: string, commit: string): string | undefined {
  const defaults = listDefaultBranches(repo);
  return defaults.length && !defaults.includes(branch) ? findHolders(repo, commit, defaults)[0] : undefined;
}

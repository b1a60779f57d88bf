import path from 'node:path';
import { withTempFolder, writeWhole } from '../base/files.js';
import { Failure, shortId } from '../base/messages.js';
import type { Change } from '../base/paths.js';
import { AS_DISPUT, commitTreeArgs } from './commit.js';
import { isShallow, tooShallow } from './refs.js';
import { type Commit, type GitOptions, git, type Repo, records, tryGit } from './repo.js';

export type Edit = Pick<Change, 'path' | 'status'>;

/** Whether a change at a path needs an approval. */
export type IsGated = (path: string) => boolean;

const STATUS: Record<string, Change['status']> = { A: 'added', D: 'removed' };

/** Merges and commits that no ref holds. */
class Scratch {
  constructor(
    private readonly repo: Repo,
    private readonly options: GitOptions = {},
    /** With it, a file counts as a conflict if a merge carries an edit into it from one that is not gated. */
    private readonly isGated?: IsGated,
  ) {}

  commit(tree: string, ...parents: string[]): string {
    return git(this.repo, [...AS_DISPUT, ...commitTreeArgs(tree, parents), '-m', 'scratch'], this.options);
  }

  merge(ours: string, theirs: string): { tree: string; conflicts: string[] } {
    const args = ['merge-tree', '--write-tree', '-z', '--name-only', '--no-messages', '--allow-unrelated-histories'];
    const { code, stdout, stderr } = tryGit(this.repo, [...args, ours, theirs], this.options);
    const [tree, ...conflicts] = records(stdout, '\0');
    if (!tree || (code !== 0 && code !== 1)) throw new Failure(`git cannot merge ${shortId(theirs)}`, stderr.trim());
    return { tree, conflicts: [...conflicts, ...this.carried(ours, theirs, tree)] };
  }

  /** Git follows renames, so what one side did to a file can end up under the name that the other side gave it. */
  carried(ours: string, theirs: string, tree: string): string[] {
    const { isGated } = this;
    if (!isGated) return [];
    const sides = [ours, theirs].map((side) => ({ side, edits: this.edits(side, tree) }));
    return sides.flatMap(({ side, edits }, index) => {
      const those = (status: string) => edits.filter((edit) => edit.status === status).map(({ path }) => path);
      const notTheOthers = new Set(sides[1 - index]?.edits.map(({ path }) => path));
      const mixed = those('added').filter((path) => isGated(path) && notTheOthers.has(path));
      const gone = new Set(those('removed').filter((path) => !isGated(path)));
      if (mixed.length === 0 || gone.size === 0) return [];
      const bases = records(tryGit(this.repo, ['merge-base', '--all', ours, theirs], this.options).stdout);
      return bases.some((base) => this.edits(base, side).some(({ path }) => gone.has(path))) ? mixed : [];
    });
  }

  mergeAll([first = '', ...others]: string[]): { tree: string; conflicts: string[] } {
    let ours = first;
    let tree = `${first}^{tree}`;
    const conflicts: string[] = [];
    for (const [index, theirs] of others.entries()) {
      const isRelated = tryGit(this.repo, ['merge-base', ours, theirs], this.options).code === 0;
      if (!isRelated && isShallow(this.repo)) throw tooShallow(`the merge base with ${shortId(theirs)}`);
      const merge = this.merge(ours, theirs);
      tree = merge.tree;
      conflicts.push(...merge.conflicts);
      if (index < others.length - 1) ours = this.commit(tree, ours, theirs);
    }
    return { tree, conflicts };
  }

  edits(from: string, to: string): Edit[] {
    if (from === to) return [];
    const args = ['diff-tree', '-r', '-z', '--name-status', '--no-renames', '--ignore-submodules=none', from, to];
    const listing = git(this.repo, args, this.options).matchAll(/(\w)\0([^\0]+)\0/g);
    return [...listing].map(([, letter = '', path = '']) => ({ path, status: STATUS[letter] ?? 'modified' }));
  }
}

/** Works in an object folder of its own, so that the repository gains nothing and may be read-only. */
function inScratch<T>(repo: Repo, isGated: IsGated | undefined, work: (scratch: Scratch) => T): T {
  const objects = git(repo, ['rev-parse', '--path-format=absolute', '--git-path', 'objects']);
  return withTempFolder((folder) => {
    writeWhole(path.join(folder, 'info', 'alternates'), `${objects}\n`);
    return work(new Scratch(repo, { env: { GIT_OBJECT_DIRECTORY: folder } }, isGated));
  });
}

/** What a merge adds to its parents: where it differs from the merge that git makes alone, and every conflict. */
export function editsOfMerge(repo: Repo, { tree, parents }: Commit, isGated?: IsGated): Edit[] {
  return inScratch(repo, isGated, (scratch) => {
    const automatic = scratch.mergeAll(parents);
    const resolved = automatic.conflicts.map((path): Edit => ({ path, status: 'modified' }));
    return [
      ...new Map([...resolved, ...scratch.edits(automatic.tree, tree)].map((edit) => [edit.path, edit])).values(),
    ];
  });
}

/** The gated files into which a merge of two commits would carry an edit of a file that is not gated. */
export const listCarried = (repo: Repo, ours: string, theirs: string, isGated: IsGated): string[] =>
  inScratch(repo, isGated, (scratch) => scratch.carried(ours, theirs, scratch.merge(ours, theirs).tree));

/** The tree of some commits' merge, unless it has a conflict. */
export function mergeCleanly(repo: Repo, commits: string[]): string | undefined {
  const { tree, conflicts } = new Scratch(repo).mergeAll(commits);
  return conflicts.length ? undefined : tree;
}

/** A change: the difference between the merge of some commits and a tree. */
export interface Patch {
  bases: string[];
  tree: string;
}

/** The paths at which `tree` is not what git makes of these changes, one after the other, on top of the tree `onto`. A conflict is one. */
export function differsFromRebase(
  repo: Repo,
  patches: Patch[],
  onto: string,
  tree: string,
  isGated: IsGated,
): string[] {
  return inScratch(repo, isGated, (scratch) => {
    const conflicts: string[] = [];
    let rebased = onto;
    for (const patch of patches) {
      const from = scratch.mergeAll(patch.bases);
      // Before 2.40 `merge-tree` cannot be told its base, so both sides get it as their only parent.
      const base = scratch.commit(from.tree);
      const merge = scratch.merge(scratch.commit(rebased, base), scratch.commit(patch.tree, base));
      conflicts.push(...from.conflicts, ...merge.conflicts);
      rebased = merge.tree;
    }
    return [...new Set([...conflicts, ...scratch.edits(rebased, tree).map(({ path }) => path)])];
  });
}

/** The files in which `tree` takes back a change made between `base` and `later`, which a diff from `base` cannot show. */
export function takenBack(repo: Repo, base: string, later: string, tree: string): string[] {
  return inScratch(repo, undefined, (scratch) => {
    const merge = scratch.merge(scratch.commit(tree, base), later);
    const paths = scratch.edits(tree, merge.tree).map(({ path }) => path);
    return paths.filter((path) => !merge.conflicts.includes(path));
  });
}

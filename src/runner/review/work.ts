// What a review is about. Nothing here changes a ref, the index or a file.

import { Failure, listOf, shortId } from '../../base/messages.js';
import { isCode } from '../../base/paths.js';
import { currentBranch, findMergedInto, shortName } from '../../git/refs.js';
import { git, type Repo, readCommit, records, STATUS_QUERY } from '../../git/repo.js';
import { listStrayFiles, walkSubmodules } from '../../git/submodules.js';
import { listChanges } from '../../git/trees.js';
import { isCommitting, mergeHeads, operationOf, resolved } from '../../git/work-tree.js';
import { REFS } from '../../record/layout.js';
import { type Base, findBase, type WorkTip } from '../../record/review-base.js';
import { type ChosenConfig, chooseReviewConfig, snapshotWork } from '../../record/review-config.js';
import { hasSameCode } from '../../record/same-change.js';
import { readCheckout } from '../../record/state.js';

/** `branch` is the review's name. */
export interface Work extends WorkTip, Base {
  /** The files as they are now, uncommitted and new ones included. */
  tree: string;
  /** The untracked files that are no part of it. */
  leftOut: string[];
  config: ChosenConfig;
  /** The last commit of an open review that this work leaves behind. */
  leaves?: string;
  /** Somebody else's work is not checked out, and its code is not trusted. */
  isOthers?: boolean;
  /** What its author calls it, and says of it. */
  task?: string;
  description?: string;
}

/** The name of the review of somebody else's branch or request. */
export const othersReview = (kind: 'branch' | 'pr', name: string): string => `@${kind}/${name}`;

/** The option that names such a review, as `--pr` and `12`. Undefined for the person's own. */
export const optionOfReview = (name: string): string[] | undefined =>
  /^@(branch|pr)\//.test(name)
    ? [`--${name.slice(1, name.indexOf('/'))}`, name.slice(name.indexOf('/') + 1)]
    : undefined;

export const reviewRef = (branch: string): string => `${REFS.reviews}/${branch}`;

export const reviewedBranch = (repo: Repo): string => shortName(currentBranch(repo) ?? 'HEAD');

export async function listChangedCode(repo: Repo, { base, tree }: Pick<Work, 'base' | 'tree'>): Promise<string[]> {
  const changes = await listChanges(repo, tree, [(await readCommit(repo, base)).tree]);
  return changes.map(({ path }) => path).filter(isCode);
}

export const nothingToReview = ({ base }: Work, fix: string): Failure =>
  new Failure(`there is nothing to review: the code is as it was at ${shortId(base)}`, fix);

export const isMerged = async (repo: Repo, { branch, head, tree }: Work): Promise<boolean> =>
  (await hasSameCode(repo, (await readCommit(repo, head)).tree, tree)) &&
  findMergedInto(repo, `refs/heads/${branch}`, head) !== undefined;

/** A commit names a submodule's commit, so no review can hold the edits on top of that. */
function assertSubmodulesCommitted(home: Repo): void {
  const status = [...STATUS_QUERY, '-unormal'];
  for (const { folder, repo } of walkSubmodules(home)) {
    const files = repo
      ? records(git(repo, [...status, '--ignore-submodules=dirty']), '\0').map((line) => `${folder}/${line.slice(3)}`)
      : listStrayFiles(home.root, folder);
    if (files.length)
      throw new Failure(
        `the submodule ${folder} has changes that are not committed: ${listOf(files)}`,
        'commit them there to have them reviewed, or put them away with `git stash --include-untracked` there',
      );
  }
}

function assertSettled(repo: Repo): void {
  const unfinished = operationOf(repo)?.name;
  if (unfinished) throw new Failure(`git is in the middle of \`git ${unfinished}\``, 'finish or abort that first');
  const unmerged = records(git(repo, ['ls-files', '--unmerged', '-z']), '\0');
  resolved({ conflicted: unmerged.map((entry) => entry.slice(entry.indexOf('\t') + 1)) });
}

/** The person's work. `named` is what `--base` gave, and `earlier` is where its review starts. */
export async function findWork(repo: Repo, named: string | undefined, earlier?: Base): Promise<Work> {
  const { head, dispute } = await readCheckout(repo);
  if (!head)
    throw new Failure(
      'this repository has no commit to compare the work with',
      'make a first one: git commit --allow-empty -m "Begin"',
    );
  // The commit whose hook calls the review is what ends a merge or a cherry-pick.
  if (!isCommitting()) assertSettled(repo);
  if (dispute)
    throw new Failure(
      `the dispute ${dispute.name} is open on this branch`,
      'its approvers see the work already: `disput status` says who is next',
    );
  assertSubmodulesCommitted(repo);
  const place = { branch: reviewedBranch(repo), head: head.id, merging: mergeHeads(repo) };
  const based = { ...place, ...(await findBase(repo, place, named, earlier)) };
  const config = await chooseReviewConfig(repo, based);
  return { ...based, config, ...(await snapshotWork(repo, based.base, config)) };
}

interface OthersWork extends Pick<Work, 'task' | 'description'> {
  /** From `othersReview`. */
  name: string;
  /** Revisions: the work, and what it is to be merged into. */
  head: string;
  base?: string;
}

/** Somebody else's work, for which nothing is checked out. */
export async function findOthersWork(repo: Repo, given: OthersWork, earlier?: Base): Promise<Work> {
  const { id, tree } = await readCommit(repo, given.head);
  const place = { branch: given.name, head: id, isOthers: true };
  const based = { ...place, ...(await findBase(repo, place, given.base, earlier)) };
  const { task, description } = given;
  return { ...based, task, description, tree, leftOut: [], config: await chooseReviewConfig(repo, based) };
}

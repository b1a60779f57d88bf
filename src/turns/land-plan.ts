// What `land` would commit. Nothing here changes a ref, the index or a file.

import fs from 'node:fs';
import path from 'node:path';
import { EXIT, Failure, listOf, Refusal, shortId } from '../base/messages.js';
import { folderOf, isCode } from '../base/paths.js';
import { findHolders, findMergedInto, firstParentOf, isAncestor, listDefaultBranches, shortName } from '../git/refs.js';
import { type Commit, findCommit, git, type Repo, readCommit } from '../git/repo.js';
import { editTree, listChanges } from '../git/trees.js';
import { indexTree, resolved, uncommitted } from '../git/work-tree.js';
import { isUsers } from '../protocol/state.js';
import { lastDispute } from '../record/history.js';
import { REFS } from '../record/layout.js';
import { isRecordName, namedRecords } from '../record/records.js';
import { findBases, judgeLine, listReviewBases, type Replayed, replay, replayBack } from '../record/replay.js';
import { FOLLOWS, findBase, readNote, TASK_FROM } from '../record/review-base.js';
import { chooseReviewConfig, isUnderConfig, snapshotWork } from '../record/review-config.js';
import { withRecordOf } from '../record/same-change.js';

/** A remote's branch that has commits which a landing replaced. */
export interface Pushed {
  remote: string;
  branch: string;
  tip: string;
  /** Why no push may be forced there: it has commits that this branch lacks, or is the default branch and this is not. */
  obstacle?: 'ahead' | 'default';
}

/** Of those that hold `dropped`, the one with this branch's name, else one that may be replaced. `before` is the old tip. */
export function findPushed(repo: Repo, branch: string, before: string, dropped: string): Pushed | undefined {
  const defaults = listDefaultBranches(repo);
  const isOwn = (name: string) => name === shortName(branch);
  const holders = findHolders(repo, dropped, ['refs/remotes']).map((ref): Pushed => {
    const [remote = '', ...path] = shortName(ref).split('/');
    const found = { remote, branch: path.join('/'), tip: git(repo, ['rev-parse', ref]) };
    if (!isAncestor(repo, found.tip, before)) return { ...found, obstacle: 'ahead' };
    return defaults.includes(ref) && !isOwn(found.branch) ? { ...found, obstacle: 'default' } : found;
  });
  return holders.find((each) => isOwn(each.branch)) ?? holders.find((each) => !each.obstacle) ?? holders[0];
}

export interface LandingPlan {
  kind: 'dispute' | 'review' | 'trailer';
  dispute: string;
  task: string;
  /** The last turn's number, and its commit. */
  turn?: number;
  record: Commit;
  /** Every turn. */
  line: Replayed[];
  tree: string;
  /** Several, if the dispute merged in a branch that lacks the commit at which it began. */
  parents: string[];
  /** After a review of uncommitted work: what the index is to hold. */
  index?: string;
  /** The oldest commit that leaves the branch. */
  drops?: string;
}

const AGAIN = 'have it reviewed again: `disput review`';

const refuse = (message: string, fix: string) => new Failure(message, fix, EXIT.broken);

function requireApproved(
  line: Replayed[],
  playOn: string,
): Pick<LandingPlan, 'dispute' | 'task' | 'turn' | 'record' | 'line'> {
  const { dispute = '', commit, turn } = line.at(-1) as Replayed;
  const outcome = judgeLine(line);
  const problems = line.flatMap(({ problems }) => problems);
  if (outcome === 'open') throw refuse(`${dispute} is not approved yet`, playOn);
  if (outcome === 'broken' && problems.length) throw new Refusal(problems);
  if (outcome !== 'approved')
    throw refuse(`${dispute} is ${outcome}, not approved`, 'have the work reviewed: `disput review`');
  if (!isRecordName(dispute)) {
    throw new Failure(`git allows no ref named "${dispute}"`, 'merge this dispute as it is, with its turns');
  }
  return { dispute, task: line[0]?.turn?.task ?? dispute, turn: turn?.turn, record: commit, line };
}

function notApproved(paths: string[]): Failure {
  const fix = 'have it reviewed with `disput review`, or set the change aside with `git stash`';
  return refuse(`the code is not what was approved: it differs in ${listOf(paths)}`, fix);
}

const differingCode = async (repo: Repo, tree: string, other: string): Promise<string[]> =>
  (await listChanges(repo, tree, [other])).map(({ path }) => path).filter(isCode);

async function planDispute(repo: Repo, head: Commit, edited: string[]): Promise<LandingPlan> {
  const line = await replayBack(repo, head);
  const approved = requireApproved(line, 'play it to its end: `disput status` says who is next');
  const folder = folderOf(approved.dispute);
  // A landing that was killed may have removed the folder already.
  const isEditedTurn = (file: string) => file.startsWith(`${folder}/`) && fs.existsSync(path.join(repo.root, file));
  const unapproved = edited.filter((file) => isCode(file) || isEditedTurn(file));
  if (unapproved.length) throw notApproved(unapproved);
  const { commit: first } = line[0] as Replayed;
  return {
    ...approved,
    kind: 'dispute',
    tree: await editTree(repo, head.tree, { [folder]: undefined }),
    parents: findBases(repo, first.parents[0], line),
    drops: first.id,
  };
}

/** The trailer rewrites the last commit, so that has to be a part of the work, and this branch's own. */
function assertAmendable(repo: Repo, branch: string, head: Commit, base: string): void {
  const fix = 'commit work of your own, and have that reviewed: `disput review`';
  const holder = findMergedInto(repo, branch, head.id);
  if (holder)
    throw refuse(
      `there is nothing to land: ${shortName(holder)} has ${shortId(head.id)} already`,
      'it was merged before it was landed, so it gets no trailer; `disput log` still shows its review',
    );
  if (isAncestor(repo, head.id, base))
    throw refuse(`there is nothing to land: ${shortId(head.id)} is from before the reviewed work`, fix);
}

async function planReview(
  repo: Repo,
  branch: string,
  head: Commit,
  review: Commit,
  edited: string[],
): Promise<LandingPlan> {
  const approved = requireApproved(await replayBack(repo, review, { review: true }), 'go on with `disput review`');
  const isCommitted = (await differingCode(repo, head.tree, review.tree)).length === 0;
  const isAmended = isCommitted && !edited.some(isCode);
  const [seen = ''] = listReviewBases(repo, approved.line);
  if (isAmended) assertAmendable(repo, branch, head, seen);

  // An approval holds for one change, from base to end, under one config.
  const place = { branch: shortName(branch), head: head.id };
  const turns = approved.line.map(({ turn }) => turn);
  const { base } = await findBase(repo, place, undefined, { base: seen, follows: readNote(turns, FOLLOWS) });
  const config = await chooseReviewConfig(repo, { ...place, base });
  const differing = isCommitted
    ? edited.filter(isCode)
    : await differingCode(repo, (await snapshotWork(repo, base, config)).tree, review.tree);
  if (differing.length) throw notApproved(differing);
  const start = (await readCommit(repo, base)).tree;
  const unseen = await differingCode(repo, start, (await readCommit(repo, seen)).tree);
  if (unseen.length && (await differingCode(repo, start, review.tree)).length) {
    throw refuse(
      `the work starts at ${shortId(base)} now, and no approver saw its change to ${listOf(unseen)} from there`,
      AGAIN,
    );
  }
  if (!(await isUnderConfig(repo, review, config))) throw refuse('the work was approved under another config', AGAIN);

  if (isAmended) return { ...approved, kind: 'trailer', tree: head.tree, parents: head.parents, drops: head.id };
  // The review's own .disput/ may hold the person's private config.
  const withCode = (tree: string) => withRecordOf(repo, review.tree, tree);
  const [tree, index] = [await withCode(head.tree), await withCode(indexTree(repo))];
  // A task that disput worded tells of the work as it first was, earlier commits included.
  const isWorded = readNote([turns[0]], TASK_FROM);
  const task = isWorded ? `Change ${listOf(await differingCode(repo, tree, head.tree))}` : approved.task;
  return { ...approved, task, kind: 'review', tree, parents: [head.id], index };
}

async function nothingToLand(repo: Repo, head: Commit): Promise<Failure> {
  const landed = namedRecords(head.message).at(-1);
  if (landed) return new Failure(`there is nothing to land: ${landed} is landed already`, 'send it with `disput push`');
  const last = await lastDispute(repo, head.id);
  const fix = 'have the work reviewed first: `disput review`';
  if (!last) return new Failure('there is nothing to land: this branch has no dispute or review', fix);
  return refuse(`there is nothing to land: the branch has gone on since the dispute ${last.name}`, fix);
}

/** The dispute at the tip, else the branch's review. It refuses unless the code is what they approved. */
export async function planLanding(repo: Repo, branch: string, head: Commit, isHere = true): Promise<LandingPlan> {
  const { staged = [], unstaged = [] } = isHere ? resolved(uncommitted(repo)) : {};
  const edited = [...new Set([...staged, ...unstaged])];
  const review = isHere ? await findCommit(repo, `${REFS.reviews}/${shortName(branch)}`) : undefined;
  // Where a shallow clone begins there is no turn to land, but there can be a review.
  const { dispute, turn }: Partial<Replayed> = (await firstParentOf(repo, head.id)) ? await replay(repo, head) : {};
  if (dispute === undefined) {
    if (review) return planReview(repo, branch, head, review, edited);
    throw await nothingToLand(repo, head);
  }
  // A review that is newer than a finished dispute has seen that dispute's code too, and whatever was edited since.
  const isNewer = review && turn?.next === 'DONE' && review.date >= head.date;
  const supersedes = isNewer && (isUsers(turn) || (await differingCode(repo, head.tree, review.tree)).length > 0);
  return supersedes ? planReview(repo, branch, head, review, edited) : planDispute(repo, head, edited);
}

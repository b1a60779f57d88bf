// A review's turns are commits that no branch and no work tree ever holds.

import { CONFIG, turnFile } from '../../base/paths.js';
import type { Commit } from '../../git/objects.js';
import { findCommit, readCommit } from '../../git/objects.js';
import { listRefs } from '../../git/refs.js';
import type { Repo } from '../../git/repo.js';
import { editTree } from '../../git/snapshot.js';
import type { BranchState, DueTurn } from '../../record/branch-state.js';
import { readStateAtCommit, requireDueTurn } from '../../record/branch-state.js';
import { findDiffBase } from '../../record/diff-base.js';
import { REFS } from '../../record/layout.js';
import { unguarded } from '../../record/rescue.js';
import type { Base } from '../../record/review-base.js';
import { FOLLOWS, readNote } from '../../record/review-notes.js';
import { stateAt } from '../../record/state.js';
import type { Candidate } from '../../record/step.js';
import { RECORD_PREFIX, wordMessage } from '../../turns/commit-message.js';
import type { Decision } from '../../turns/decide.js';
import { decisionFields } from '../../turns/decide.js';
import { usersTurn } from '../../turns/skeleton.js';
import { judgeTurn, writeTurn } from '../accept.js';
import type { Target } from '../target.js';
import { reviewRef } from './work.js';

export const AUTHOR = 'author';

/** A review's seats show the branch that is under review. */
export const reviewTarget = (branch: string): Target => ({
  ref: reviewRef(branch),
  branch: `refs/heads/${branch === 'HEAD' ? 'review' : branch}`,
  isReview: true,
});

export const readReviewAt = (repo: Repo, branch: string, commit: Commit): Promise<BranchState> =>
  readStateAtCommit(repo, reviewTarget(branch).branch, commit);

export async function findOpenReview(repo: Repo, branch: string): Promise<DueTurn | undefined> {
  const tip = await findCommit(repo, reviewRef(branch));
  if (!tip || (await stateAt(repo, tip.tree)).open.length === 0) return undefined;
  return requireDueTurn(await readReviewAt(repo, branch, tip));
}

/** The commit of the person's history that the review's diff starts from. */
export async function readReviewBase(repo: Repo, { head, number, ledger }: DueTurn): Promise<Base> {
  const opening = await readCommit(repo, `${head.id}~${number - 1}`);
  const start = await findDiffBase(repo, head.id);
  return {
    base: (start === opening.id ? opening.parents[0] : start) as string,
    follows: readNote(ledger.turns, FOLLOWS),
  };
}

/** Writes one of the user's turns, which need no checks. No ref holds it yet. */
export async function writeUsersTurn(repo: Repo, candidate: Candidate): Promise<Commit> {
  const judgement = await judgeTurn(repo, { isReview: true }, candidate);
  const { turn, config } = judgement;
  const summary = turn.task ? `open a review: ${turn.task}` : `turn ${turn.turn} by the user`;
  const message = wordMessage(repo, config, { turn: turn.turn, summary, prefix: RECORD_PREFIX });
  return writeTurn(repo, { isReview: true }, { ...candidate, message }, judgement);
}

/** Moves the review's ref if it still has the value `from`. */
export function moveReview(repo: Repo, branch: string, to: string, from: string | undefined): void {
  const ref = reviewRef(branch);
  // The review of a deleted branch `a` would be in the way of one of `a/b`.
  for (const other of from ? [] : listRefs(repo, REFS.reviews).keys()) {
    if (other.startsWith(`${ref}/`) || ref.startsWith(`${other}/`)) unguarded(repo, ['update-ref', '-d', other]);
  }
  unguarded(repo, ['update-ref', '--create-reflog', '-m', 'disput review', ref, to, from ?? '']);
}

/** Adds the user's turn to the open review, with the config if that is given. */
export async function decideInReview(
  repo: Repo,
  branch: string,
  due: DueTurn,
  decision: Decision,
  config?: string,
): Promise<BranchState> {
  const fields = decisionFields(due.dispute, due.config, decision);
  const files = { [turnFile(due.dispute.name, due.number, 'user')]: { bytes: usersTurn(fields, decision.text) } };
  if (config !== undefined) files[CONFIG] = { bytes: config };
  const tree = await editTree(repo, due.head.tree, files);
  const commit = await writeUsersTurn(repo, { tree, parents: [due.head.id] });
  moveReview(repo, branch, commit.id, due.head.id);
  return readReviewAt(repo, branch, commit);
}

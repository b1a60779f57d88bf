// A review's turns are commits that no branch and no work tree ever holds.

import { Failure, listOf, oneLine, shortId } from '../../base/messages.js';
import { CONFIG, turnFile } from '../../base/paths.js';
import { listRefs, readReflog } from '../../git/refs.js';
import { type Commit, findCommit, git, type Repo, readCommit, records } from '../../git/repo.js';
import { editTree, entryAt } from '../../git/trees.js';
import { findKeptRecord, findKeptReview, judgeKept, type KeptDispute } from '../../record/catalog.js';
import { findDiffBase } from '../../record/history.js';
import { REFS, unguarded } from '../../record/layout.js';
import { namedRecords } from '../../record/records.js';
import { type Candidate, listReviewBases, replayBack } from '../../record/replay.js';
import { type Base, CHECKED_OUT, FOLLOWS, readNote } from '../../record/review-base.js';
import { isUnderConfig } from '../../record/review-config.js';
import { hasSameCode } from '../../record/same-change.js';
import { type BranchState, type DueTurn, readStateAtCommit, requireDueTurn, stateAt } from '../../record/state.js';
import { RECORD_PREFIX, wordMessage } from '../../turns/commit-turn.js';
import { usersTurn } from '../../turns/skeleton.js';
import { type Decision, decisionFields } from '../../turns/users-turn.js';
import { judgeTurn, type Target, writeTurn } from '../accept.js';
import type { Replies } from './author.js';
import { listChangedCode, nothingToReview, reviewRef, type Work } from './work.js';

// Whether the work has an approval already.

/** The commits from which the approvers saw the code, if they approved it. */
export async function listApprovedBases(repo: Repo, kept: KeptDispute): Promise<Base[]> {
  const { outcome, dispute } = await judgeKept(repo, kept);
  if (outcome !== 'approved') return [];
  const follows = readNote(dispute.turns, FOLLOWS);
  return listReviewBases(repo, await replayBack(repo, kept.head, { review: true })).map((base) => ({ base, follows }));
}

/** The branch's review, or a record that its last commit names, if that has approved this change under this config. */
export async function findApproval(repo: Repo, work: Work): Promise<KeptDispute | undefined> {
  const head = await readCommit(repo, work.head);
  // The trailers of somebody else's commit are theirs to write.
  const landed = work.isOthers ? [] : namedRecords(head.message).map((name) => findKeptRecord(repo, name, head));
  for (const kept of await Promise.all([findKeptReview(repo, work.branch), ...landed])) {
    if (!kept || !(await hasSameCode(repo, kept.head.tree, work.tree))) continue;
    if (!(await isUnderConfig(repo, kept.head, work.config))) continue;
    for (const { base } of await listApprovedBases(repo, kept)) {
      const unseen = await listChangedCode(repo, { base: work.base, tree: (await readCommit(repo, base)).tree });
      // Work that is merged or pushed since leaves no change.
      if (unseen.length === 0 || (await listChangedCode(repo, work)).length === 0) return kept;
    }
  }
  return undefined;
}

// A review is kept under a branch's name, and a name can come to stand for other work.

async function listSharedFiles(repo: Repo, review: DueTurn, work: Work): Promise<string[]> {
  const { base } = await readReviewBase(repo, review);
  const reviewed = new Set(await listChangedCode(repo, { base, tree: review.head.tree }));
  return (await listChangedCode(repo, work)).filter((file) => reviewed.has(file));
}

/** Whether the branch was made anew, or a detached HEAD switched, since it was at `seen`. */
function wasReplaced(repo: Repo, { head }: DueTurn, { branch }: Work, seen: string): boolean {
  const log = readReflog(repo, branch === 'HEAD' ? branch : `refs/heads/${branch}`);
  const at = log.findIndex(({ id }) => id === seen);
  return log.some(({ reason, date }, index) =>
    at < 0 || index < at
      ? /^(checkout: moving|branch: (Created|Reset))/.test(reason)
      : reason.startsWith('branch: Created') && date > head.date,
  );
}

/** Whether the work has a commit of the review, if only rebased or amended, or a file just as the review has it. */
async function keepsAnything(repo: Repo, review: DueTurn, work: Work, seen: string): Promise<boolean> {
  const identify = (base: string, tip: string) =>
    records(git(repo, ['log', '--no-show-signature', '--format=%at %ae %s', tip, `^${base}`, '--']));
  const { base } = await readReviewBase(repo, review);
  const reviewed = new Set((await findCommit(repo, seen)) ? identify(base, seen) : []);
  if (identify(work.base, work.head).some((commit) => reviewed.has(commit))) return true;
  for (const file of await listSharedFiles(repo, review, work)) {
    if ((await entryAt(repo, work.tree, file))?.id === (await entryAt(repo, review.head.tree, file))?.id) return true;
  }
  return false;
}

/** True if git's history shows that the reviewed work was left, and that this is other work. */
export async function isAbandoned(repo: Repo, review: DueTurn, work: Work): Promise<boolean> {
  const seen = readNote(review.ledger.turns, CHECKED_OUT);
  if (!seen || !wasReplaced(repo, review, work, seen)) return false;
  return !(await keepsAnything(repo, review, work, seen));
}

/** Work that shares no file with the review may be a rewrite, or other work. Only its author knows, and an answer tells. */
export async function assertSameWork(repo: Repo, review: DueTurn, work: Work, { replies }: Replies) {
  const task = `"${oneLine(review.ledger.turns[0]?.task ?? '')}"`;
  const files = await listChangedCode(repo, work);
  if (files.length === 0) {
    const { base } = await readReviewBase(repo, review);
    const widen =
      base === work.base ? '' : `; if its work is merged, go on with \`disput review --base ${shortId(base)}\``;
    throw nothingToReview(work, `a person ends the open review ${task} with \`disput decide --done "why"\`${widen}`);
  }
  if (replies.length || work.isOthers || (await listSharedFiles(repo, review, work)).length) return;
  throw new Failure(
    `the open review ${task} is about none of the files that are changed now: ${listOf(files)}`,
    'for other work, a person runs `disput review --fresh`; for the same work, answer: disput review --fixed all',
  );
}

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

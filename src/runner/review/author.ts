// The work as it is now becomes the author's turn.

import { Failure, type Problem, Refusal } from '../../base/messages.js';
import type { Commit } from '../../git/repo.js';
import { editTree } from '../../git/trees.js';
import { answersOwed, changedAfter, copyAnswers } from '../../protocol/ledger.js';
import { AUTHOR_ROLE } from '../../protocol/roles.js';
import { passes, proofTrial } from '../../protocol/rules/trials.js';
import { CHECKED_OUT, FOLLOWS } from '../../record/review-base.js';
import { identifyCode, withRecordOf } from '../../record/same-change.js';
import type { DueTurn } from '../../record/state.js';
import type { Answer } from '../../schema/types.js';
import { formatTurn, nextAfter } from '../../turns/skeleton.js';
import { accept } from '../accept.js';
import { type Subject, subjectOfTurn } from '../checks.js';
import { interruption } from '../events.js';
import type { Run } from '../run.js';
import { readReviewBase, reviewTarget } from './record.js';
import type { Work } from './work.js';

/** One answer of the author's. */
export interface Reply extends Answer {
  /** Whether it gives way to a proof that passes now. One with the id `ALL` always does. */
  unlessProved?: boolean;
}

/** What the author says in one call. The id `ALL` stands for every objection that has no other answer. */
export interface Replies {
  replies: Reply[];
  text?: string;
}

/** What keeps the author's turn from being played. */
export interface Obstacles {
  /** The ids of the objections that lack an answer. */
  unanswered: string[];
  problems: Problem[];
}

/** An objection's answer is the first of: its own, its passing proof, its repeat's, that for all, and the earlier one. */
async function answerAll(run: Run, due: DueTurn, subject: Subject, replies: Reply[], earlier: Answer[]) {
  const isChanged = (await identifyCode(run.repo, subject.tree)) !== (await identifyCode(run.repo, due.head.tree));
  const owed = answersOwed(due.ledger, due.next);
  const cured: Answer[] = [];
  for (const objection of owed) {
    const { id, proof, thread } = objection;
    if (!proof || replies.some((reply) => reply.id === id && !reply.unlessProved)) continue;
    const since = (thread.findLast(({ says }) => says === 'upheld') ?? objection).turn;
    if (!isChanged && !changedAfter(due.ledger, since)) continue;
    const result = await run.checks.tryProof(subject, proofTrial(due.dispute.name, objection, 'fixed'));
    if (passes(result)) cured.push({ id, reply: 'fixed', note: 'Its proof passes now.' });
  }
  const byId = [...cured, ...copyAnswers(owed, replies)];
  const answers: Answer[] = [];
  const unanswered: string[] = [];
  for (const { id, fault } of owed) {
    const isMinor = owed.every((other) => other.fault !== fault || other.severity === 'minor');
    const forAll = replies.filter((each) => each.id === 'ALL' && (isMinor || each.reply !== 'deferred'));
    const answer =
      byId.find((each) => each.id === id) ??
      forAll.find(({ reply }) => reply === 'deferred') ??
      forAll[0] ??
      earlier.find((each) => each.id === id);
    if (answer?.reply === 'deferred' && !isMinor)
      throw new Failure(`${id} is a blocking fault, and only a minor one can be put off`, 'fix it, or disagree');
    if (answer) answers.push({ id, reply: answer.reply, note: answer.note });
    else unanswered.push(id);
  }
  return { answers, unanswered, isChanged };
}

/**
 * Writes the author's turn after `due.head`, with its checks and proofs passed, or tells what stands in its way.
 * `earlier` are the answers of a turn that this one replaces.
 */
export async function playAuthor(
  run: Run,
  due: DueTurn,
  work: Work,
  replies: Replies,
  earlier: Answer[] = [],
): Promise<Commit | Obstacles> {
  const { repo } = run;
  const code = await withRecordOf(repo, work.tree, due.head.tree);
  const isRebased = (await readReviewBase(repo, due)).base !== work.base;
  const merging = isRebased ? [work.base] : [];
  const subject = { ...subjectOfTurn(due), tree: code, merging };
  const { answers, unanswered, isChanged } = await answerAll(run, due, subject, replies.replies, earlier);
  if (run.signal.aborted) throw interruption();
  if (unanswered.length) return { unanswered, problems: [] };

  const said = { changed: isChanged || undefined, answers: answers.length ? answers : undefined };
  const notes = { [CHECKED_OUT]: work.head, [FOLLOWS]: work.follows };
  const fields = { turn: due.number, participant: due.next, role: AUTHOR_ROLE, next: nextAfter(due, said) };
  const body = (due.number > 1 && replies.text) || 'The work as it is now.';
  const bytes = formatTurn({ ...fields, ...said, ...notes }, body);
  const tree = await editTree(repo, code, { [due.file]: { bytes } });
  const wording = { summary: `turn ${due.number} by ${due.next}` };
  try {
    return (await accept(run, reviewTarget(work.branch), { tree, head: due.head, merging, wording })).commit;
  } catch (error) {
    if (error instanceof Refusal) return { unanswered: [], problems: error.problems };
    throw error;
  }
}

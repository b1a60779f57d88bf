// A review's objections as threads of its request: what the author has said there, and what `--post` adds.

import { Failure } from '../../base/errors.js';
import { shortId } from '../../base/text.js';
import { packReview, pushPacked } from '../../forge/carry.js';
import type { Discussion } from '../../forge/forge.js';
import { placesInDiff } from '../../forge/places.js';
import type { FoundRequest } from '../../forge/request.js';
import { findSummary, findThread, postSummary, postThreads, readAuthorsReplies } from '../../forge/threads.js';
import type { Repo } from '../../git/repo.js';
import { changedAfter } from '../../protocol/ledger.js';
import { findKeptReview } from '../../record/catalog.js';
import type { Reply } from '../../runner/review/author.js';
import { findOpenReview } from '../../runner/review/record.js';
import { hasSameCode, type Work } from '../../runner/review/work.js';
import { groupFaults } from '../log/faults.js';
import { clip } from '../log/words.js';
import { note } from '../output.js';
import { fitComment, type Reported, reviewAsMarkdown, showFault, showRuling, showStillFailing } from './markdown.js';

/** A request, and what was on it when the call began. */
export type Reviewed = FoundRequest & { work: Work; discussion: Discussion };

/** For each open objection: whether code was pushed since it was raised or upheld, and the answer in its thread. */
export async function readAnswers(repo: Repo, { work, author, discussion }: Reviewed) {
  const due = await findOpenReview(repo, work.branch);
  if (!due) return [];
  const isChanged = !(await hasSameCode(repo, due.head.tree, work.tree));
  const open = due.ledger.objections.filter(({ state }) => state === 'open');
  return open.map(({ id, fault, proof, turn, thread: remarks }): { id: string; isPushed: boolean; answer?: Reply } => {
    const upheld = remarks.findLast(({ says }) => says === 'upheld')?.turn;
    const isPushed = isChanged || changedAfter(due.ledger, upheld ?? turn);
    const thread = findThread(discussion, `${due.dispute.name} ${fault}`);
    const ruling = upheld ? `${due.dispute.name} ${id} ${upheld}` : undefined;
    const note = thread ? clip(readAuthorsReplies(thread, author, ruling), 8000) : '';
    // Where there is a proof, only the proof can say that the fault is fixed.
    if (isPushed && !proof && thread?.isResolved && thread.resolvedBy === author)
      return { id, isPushed, answer: { id, reply: 'fixed', note: note || 'Its thread was resolved after a push.' } };
    return { id, isPushed, answer: note ? { id, reply: 'disputed', note, unlessProved: true } : undefined };
  });
}

async function listThreads(repo: Repo, request: Reviewed, result: Reported) {
  const { report, unanswered, outputs } = result;
  const answers = await readAnswers(repo, request);
  const placesOf = placesInDiff(repo, request.base, request.head);
  return groupFaults(report?.objections ?? []).map((fault) => {
    const objections = [fault, ...fault.repeats];
    const ids = objections.map(({ id }) => id);
    const open = answers.filter(({ id }) => ids.includes(id));
    const failing = open.filter(({ id, isPushed }) => isPushed && unanswered.includes(id) && id in outputs);
    const replies = [
      ...objections.flatMap((each) => each.thread.map((said) => [`${each.id} ${said.turn}`, showRuling(each, said)])),
      ...failing.map(({ id }) => [`${id} fails ${report?.turn}`, showStillFailing(id, request.head, outputs[id])]),
    ];
    const isWaiting = open.some(({ id, isPushed }) => !isPushed || id in outputs);
    return {
      ...fault,
      ids,
      key: `${report?.dispute} ${fault.fault}`,
      places: () => placesOf(fault.file, fault.line),
      body: fitComment(showFault(fault, result, false)),
      replies: replies.flatMap(([key, body]) =>
        body ? { key: `${report?.dispute} ${key}`, body: fitComment(body) } : [],
      ),
      isResolved: isWaiting ? false : objections.every(({ state }) => state === 'closed') || undefined,
    };
  });
}

/** The turns go first, then the summary that names them. So after a failure half-way, any machine posts the rest. */
export async function postReview(repo: Repo, request: Reviewed, result: Reported, warn: (message: string) => void) {
  const { forge, url, work } = request;
  const { state, head } = await forge.read();
  const discussion = await forge.readDiscussion();
  const { record } = findSummary(discussion);
  const change =
    (state !== 'open' && `was ${state}`) ||
    (head !== work.head && `moved from ${shortId(work.head)} to ${shortId(head)}`) ||
    (record !== findSummary(request.discussion).record && 'got the review of another call');
  if (change) throw new Failure(`${url} ${change} during the review, so nothing is posted`, 'call it again');

  const kept = result.report && (await findKeptReview(repo, work.branch));
  const packed = kept ? await packReview(repo, kept) : record;
  const refusal = packed && packed !== record && pushPacked(repo, request, packed);
  if (refusal) {
    warn("the review's turns could not be pushed, so only this clone can go on from them");
    note(refusal);
  }
  await postSummary(forge, discussion, fitComment(reviewAsMarkdown(result, head)), refusal ? record : packed);
  if (!(await postThreads(forge, discussion, await listThreads(repo, { ...request, discussion }, result))))
    warn('the forge does not let this login resolve or reopen threads; the rulings are posted in them');
  note(`posted on ${url}`);
}

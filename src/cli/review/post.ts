// A review's objections as threads of its request: what the author has said there, and what `--post` adds.

import { Failure } from '../../base/errors.js';
import { plain, shortId } from '../../base/text.js';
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
import type { Thread } from '../log/report.js';
import { clip, gradeFix } from '../log/words.js';
import { fitComment, paragraphs, quote, reviewAsMarkdown, showFault, showOutput, showProof } from './markdown.js';
import type { CallFacts } from './scope.js';
import type { ReviewResult } from './text.js';

const HOW_TO_ANSWER =
  "The request's author answers each fault in its thread. To fix one, push: its proof is run again, and if it has none, " +
  'resolve its thread after the push. To disagree, reply in its thread.';

/** For each open objection: whether code was pushed since it was raised or upheld, and the answer in its thread. */
export async function readAnswers(repo: Repo, work: Work, { author }: FoundRequest, discussion: Discussion) {
  const due = await findOpenReview(repo, work.branch);
  if (!due) return [];
  const isChanged = !(await hasSameCode(repo, due.head.tree, work.tree));
  return due.ledger.objections.flatMap(({ id, fault, state, proof, turn, thread: remarks }) => {
    const thread = state === 'open' && findThread(discussion, due.dispute.name, fault);
    if (!thread) return [];
    const upheld = remarks.findLast(({ says }) => says === 'upheld')?.turn;
    const isPushed = isChanged || changedAfter(due.ledger, upheld ?? turn);
    const note = readAuthorsReplies(thread, due.dispute.name, author, upheld ? `${id}-${upheld}` : undefined);
    // With a proof, only the proof can say that it is fixed.
    const answer: Reply | undefined =
      isPushed && !proof && thread.isResolved && thread.resolvedBy === author
        ? { id, reply: 'fixed', note: clip(note || 'The author resolved its thread after a push.', 8000) }
        : note
          ? { id, reply: 'disputed', note: clip(note, 8000), unlessProved: true }
          : undefined;
    return { id, isPushed, answer };
  });
}

/** Each ruling, and the answer that closes a minor objection. */
const listRulings = (objection: Thread) =>
  objection.thread.flatMap(({ turn, participant, says, note, proof }) => {
    const { id, severity } = objection;
    const isAnswer = says === 'fixed' || says === 'disputed' || says === 'deferred';
    if (isAnswer && severity !== 'minor') return [];
    const grade = says === 'closed' && gradeFix(objection);
    const ruling = `**${id} is ${says}** by ${participant}${grade ? `. The fix is ${grade}` : ''}.`;
    const body = isAnswer
      ? `**${id} is closed**, since it is minor. Its answer: ${says}.`
      : paragraphs(ruling, quote(note), proof && proof === objection.proof?.file && showProof(objection));
    return { key: `${id}-${turn}`, body: fitComment(body) };
  });

export interface Posting {
  work: Work;
  request: FoundRequest;
  /** The carried turns that the summary named when the call began. */
  record?: string;
  warn(message: string): void;
}

/** The turns go first, then the summary that names them. So after a failure half-way, any machine posts the rest. */
export async function postReview(
  repo: Repo,
  result: ReviewResult & CallFacts,
  { work, request, record, warn }: Posting,
) {
  const { forge, url, remote, number } = request;
  const { state, head } = await forge.read();
  const discussion = await forge.readDiscussion();
  const change =
    (state !== 'open' && `was ${state}`) ||
    (head !== work.head && `moved from ${shortId(work.head)} to ${shortId(head)}`) ||
    (findSummary(discussion).record !== record && 'got the review of another call');
  if (change) throw new Failure(`${url} ${change} during the review, so nothing is posted`, 'call it again');

  const kept = result.report && (await findKeptReview(repo, work.branch));
  const packed = kept ? await packReview(repo, kept) : record;
  const refusal = packed && packed !== record && pushPacked(repo, remote, number, packed);
  if (refusal) {
    warn("the review's turns could not be pushed, so only this clone can go on from them");
    process.stderr.write(`${plain(refusal)}\n`);
  }
  const how = `This is about ${shortId(head)}. ${result.report?.outcome === 'open' ? HOW_TO_ANSWER : ''}`.trim();
  await postSummary(forge, discussion, fitComment(reviewAsMarkdown(result, how)), refusal ? record : packed);
  if (!result.report) return;

  const answers = await readAnswers(repo, work, request, discussion);
  const placesOf = placesInDiff(repo, request.base, head);
  const threads = groupFaults(result.report.objections).map((fault) => {
    const all = [fault, ...fault.repeats];
    const own = answers.filter(({ id }) => all.some((each) => each.id === id));
    const failing = own.filter(
      ({ id, isPushed }) => isPushed && result.unanswered.includes(id) && id in result.outputs,
    );
    const stillFails = failing.map(({ id }) => ({
      key: `${id}-fails-${result.report?.turn}`,
      body: fitComment(
        paragraphs(
          `**The proof of ${id} still fails** at ${shortId(head)}.`,
          showOutput('It prints:', result.outputs[id]),
        ),
      ),
    }));
    // A thread that the author has resolved stays so for as long as that counts as their answer.
    const isWaiting = own.some(
      ({ id, answer }) => !answer && (id in result.outputs || !all.find((each) => each.id === id)?.proof),
    );
    return {
      ...fault,
      ids: all.map(({ id }) => id),
      title: fault.title ?? '',
      places: () => placesOf(fault.file, fault.line),
      body: fitComment(showFault(fault, result, false)),
      replies: [...all.flatMap(listRulings), ...stillFails],
      isResolved: all.every(({ state }) => state === 'closed') || (isWaiting ? false : undefined),
    };
  });
  if (!(await postThreads(forge, discussion, result.report.dispute, threads)))
    warn('the forge does not let this login resolve or reopen threads; the rulings are posted in them');
}

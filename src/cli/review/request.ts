// `review --pr`: the request's head and threads become the author's turn of an ordinary review, and `--post` answers there.
import { clip, count, Failure, shortId } from '../../base/messages.js';
import { type Discussion, placesInDiff } from '../../forge/forge.js';
import { type FoundRequest, findRequest, packReview, pushPacked, unpackReview } from '../../forge/request.js';
import { findSummary, findThread, postSummary, postThreads, readAuthorsReplies } from '../../forge/threads.js';
import type { Repo } from '../../git/repo.js';
import { changedAfter } from '../../protocol/ledger.js';
import { findKeptReview } from '../../record/catalog.js';
import { hasSameCode } from '../../record/same-change.js';
import type { Reply } from '../../runner/review/author.js';
import { findOpenReview, moveReview } from '../../runner/review/record.js';
import { findOthersWork, type Work } from '../../runner/review/work.js';
import { assertUser, note } from '../command.js';
import { groupFaults } from '../log/words.js';
import { makeConfigFor, playCall, type ReviewOptions } from './call.js';
import { fitComment, type Reported, reviewAsMarkdown, showFault, showRuling, showStillFailing } from './markdown.js';
import { nameReview } from './names.js';
import { tell, tellWarning } from './text.js';

/** A request, and what was on it when the call began. */
type Reviewed = FoundRequest & { work: Work; discussion: Discussion };

/** For each open objection: whether code was pushed since it was raised or upheld, and the answer in its thread. */
async function readAnswers(repo: Repo, { work, author, discussion }: Reviewed) {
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
  const name = report?.dispute;
  const answers = await readAnswers(repo, request);
  const placesOf = placesInDiff(repo, request.base, request.head);
  const reply = (id: string, at: unknown, text: string) => ({ key: `${name} ${id} ${at}`, body: fitComment(text) });
  return groupFaults(report?.objections ?? []).map((fault) => {
    const objections = [fault, ...fault.repeats];
    const ids = objections.map(({ id }) => id);
    const open = answers.filter(({ id }) => ids.includes(id));
    const failing = open.filter(({ id, isPushed }) => isPushed && unanswered.includes(id) && id in outputs);
    const replies = [
      ...objections.flatMap((each) => each.thread.map((said) => reply(each.id, said.turn, showRuling(each, said)))),
      ...failing.map(({ id }) => reply(id, `after ${report?.turn}`, showStillFailing(id, request.head, outputs[id]))),
    ];
    const isWaiting = open.some(({ id, isPushed }) => !isPushed || id in outputs);
    return {
      ...fault,
      ids,
      key: `${name} ${fault.fault}`,
      places: () => placesOf(fault.file, fault.line),
      body: fitComment(showFault(fault, result, false)),
      replies: replies.filter(({ body }) => body),
      isResolved: isWaiting ? false : objections.every(({ state }) => state === 'closed') || undefined,
    };
  });
}

/** The request's code can read a person's files and stashes, and print them. So only CI posts what a program printed, or a warning, which may quote one. */
function withoutOutput(result: Reported): Reported {
  const outputs = Object.fromEntries(Object.keys(result.outputs).map((id) => [id, '']));
  const told = `${count(result.warnings.length, 'warning')} went to whoever ran this review`;
  const warnings = result.warnings.length ? [told] : [];
  return { ...result, outputs, warnings, problems: result.problems.map(({ rule, message }) => ({ rule, message })) };
}

/** The turns go first, then the summary that names them. So after a failure half-way, any machine posts the rest. */
async function postReview(repo: Repo, request: Reviewed, whole: Reported, warn: (message: string) => void) {
  const result = process.env.CI === 'true' ? whole : withoutOutput(whole);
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
    const message = "the review's turns could not be pushed, so only this clone can go on from them";
    warn(message);
    if (result !== whole) result.warnings.push(message);
    note(refusal);
  }
  await postSummary(forge, discussion, fitComment(reviewAsMarkdown(result, head)), refusal ? record : packed);
  if (!(await postThreads(forge, discussion, await listThreads(repo, { ...request, discussion }, result))))
    warn('the forge does not let this login resolve or reopen threads; the rulings are posted in them');
  note(`posted on ${url}`);
}

/** Fetches the request that `--pr` names. */
export async function findRequestsWork(repo: Repo, options: ReviewOptions) {
  const found = await findRequest(repo, options.pr as string, note);
  const said = { task: found.title, description: clip(found.description ?? '', 30_000) };
  const given = { ...said, name: nameReview(repo, options), head: found.head, base: options.base ?? found.base };
  return { ...found, work: await findOthersWork(repo, given) };
}

/** Gives the exit code. */
export async function reviewRequest(repo: Repo, options: ReviewOptions): Promise<number> {
  const { post, fresh, replies: given = [] } = options;
  if (post) assertUser('post a review', 'leave out --post, or ask the user to run it');
  const found = await findRequestsWork(repo, options);
  const request = { ...found, discussion: await found.forge.readDiscussion() };
  const { work, remote, discussion } = request;
  const { record } = findSummary(discussion);
  const own = await findKeptReview(repo, work.branch);
  const config = work.config.text ?? makeConfigFor(repo, work, () => {})?.text;
  const carried = record && config && !fresh ? await unpackReview(repo, remote, record, config, own) : undefined;
  if (typeof carried === 'object') moveReview(repo, work.branch, carried.id, own?.head.id);
  if (fresh) work.leaves = own?.head.id;

  const answers = fresh ? [] : (await readAnswers(repo, request)).flatMap(({ answer }) => answer ?? []);
  const replies = [...given, ...answers.filter(({ id }) => !given.some((each) => each.id === id))];
  const result = await playCall(repo, work, { ...options, replies });
  const warn = (message: string) => {
    tellWarning(message, options);
    result.warnings.push(message);
  };
  if (typeof carried === 'string') warn(`the review that was posted cannot go on here: ${carried}`);
  const failure = post && (await postReview(repo, request, result, warn).catch((error: Error) => error));
  const exitCode = tell(result, options);
  return failure ? Promise.reject(failure) : exitCode;
}

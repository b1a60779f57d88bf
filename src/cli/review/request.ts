// `review --pr`: the request's head and threads become the author's turn of an ordinary review.

import { unpackReview } from '../../forge/carry.js';
import { findRequest } from '../../forge/request.js';
import { findSummary } from '../../forge/threads.js';
import type { Repo } from '../../git/repo.js';
import { findKeptReview } from '../../record/catalog.js';
import { moveReview } from '../../runner/review/record.js';
import { findOthersWork } from '../../runner/review/work.js';
import { assertUser } from '../guarded.js';
import { note } from '../output.js';
import { playCall, type ReviewOptions } from './call.js';
import { makeConfigFor } from './config.js';
import { nameReview } from './names.js';
import { postReview, readAnswers } from './post.js';
import { tell, tellWarning } from './tell.js';

/** Fetches the request that `--pr` names. */
export async function findRequestsWork(repo: Repo, options: ReviewOptions) {
  const request = await findRequest(repo, options.pr as string, note);
  const { head, base, title: task, description } = request;
  const given = { name: nameReview(repo, options), head, base: options.base ?? base, task, description };
  return { request, work: await findOthersWork(repo, given) };
}

/** Gives the exit code. */
export async function reviewRequest(repo: Repo, options: ReviewOptions): Promise<number> {
  if (options.post) assertUser('post a review', 'leave out --post, or ask the user to run it');
  const { request, work } = await findRequestsWork(repo, options);
  let warnings: string[] = [];
  const warn = (message: string) => {
    tellWarning(message, options);
    warnings.push(message);
  };
  const discussion = await request.forge.readDiscussion();
  const { record } = findSummary(discussion);
  const own = await findKeptReview(repo, work.branch);
  const config = work.config.text ?? makeConfigFor(repo, work, () => {})?.text;
  const carried = record && config && !options.fresh && (await unpackReview(repo, request.remote, record, config, own));
  if (typeof carried === 'string') warn(`the review that was posted cannot go on here: ${carried}`);
  else if (carried) moveReview(repo, work.branch, carried.id, own?.head.id);

  const given = options.replies ?? [];
  const answers = options.fresh ? [] : await readAnswers(repo, work, request, discussion);
  const inThreads = answers.flatMap(({ id, answer }) =>
    answer && !given.some((each) => each.id === id) ? answer : [],
  );
  const leaves = options.fresh ? own?.head.id : undefined;
  const result = await playCall(repo, { ...work, leaves }, { ...options, replies: [...given, ...inThreads] });
  result.warnings = warnings = [...warnings, ...result.warnings];
  try {
    if (options.post) await postReview(repo, result, { work, request, record, warn });
  } catch (error) {
    tell(result, options);
    throw error;
  }
  if (options.post) note(`posted on ${request.url}`);
  return tell(result, options);
}

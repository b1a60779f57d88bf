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
  const found = await findRequest(repo, options.pr as string, note);
  const said = { task: found.title, description: found.description ?? undefined };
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
  if (post) {
    await postReview(repo, request, result, warn).catch((error) => {
      tell(result, options);
      throw error;
    });
  }
  return tell(result, options);
}

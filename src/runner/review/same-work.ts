// A review is kept under a branch's name, and a name can come to stand for other work.

import { Failure } from '../../base/errors.js';
import { listOf, oneLine, shortId } from '../../base/text.js';
import { entryAt, findCommit } from '../../git/objects.js';
import { readReflog } from '../../git/reflog.js';
import type { Repo } from '../../git/repo.js';
import { git, records } from '../../git/run.js';
import type { DueTurn } from '../../record/branch-state.js';
import { CHECKED_OUT, readNote } from '../../record/review-notes.js';
import type { Replies } from './author.js';
import { readReviewBase } from './record.js';
import type { Work } from './work.js';
import { listChangedCode, nothingToReview } from './work.js';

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

import { shellQuote } from '../../base/text.js';
import type { Status } from '../../runner/status.js';

function suggestForIdle(status: Status): string {
  const { review, landable, backlog, branches, defaultBranch, configured, last, runner, branch } = status;
  if (review?.outcome === 'open') return review.next === 'USER' ? 'disput decide "your decision"' : 'disput review';
  if (landable) return 'disput land';
  if (backlog.decisions.length && !backlog.work) return 'disput decide --item 1 "your decision"';
  const asking = branches.find((other) => other.next === 'USER');
  if (asking) {
    const go = asking.worktree ? `cd ${shellQuote(asking.worktree)}` : `git switch ${shellQuote(asking.branch)}`;
    return `${go} && disput decide`;
  }
  if (defaultBranch) return defaultBranch.hasWork ? 'disput review' : `git switch -c ${defaultBranch.newBranch}`;
  if (review?.merged) return 'disput log';
  if (review || !configured) return 'disput review';
  if (backlog.work) return 'disput run';
  return last && runner?.branch === branch ? 'disput log' : 'disput run "the task"';
}

/** The command to type next. */
export function suggestNext(status: Status): string {
  const { hooks, configured, problems, state, next, runner, otherRunners, branch, review, landable } = status;
  if (status.seat) return 'disput brief && disput turn';
  const isReviewing = review?.outcome === 'open' || landable;
  if (!hooks && configured && !(review && isReviewing)) return 'disput init';
  if (runner?.alive && runner.branch === branch) return `tail -f ${shellQuote(runner.log)}`;
  if (problems.length) return 'disput decide --done "why"';
  const runners = [...(runner ? [runner] : []), ...otherRunners];
  const isFree = state === 'idle' && !isReviewing;
  const [resume] = runners.flatMap((each) => ((isFree || each.branch === branch) && each.resume) || []);
  const [queued] = status.queued;
  if (queued && !queued.waits) return resume ?? 'disput run';
  if (queued && state === 'idle') return 'disput run "what you had queued"';
  if (next === 'USER') return 'disput decide "your decision"';
  if (state === 'waiting') return 'disput brief && disput turn';
  if (resume) return resume;
  if (state === 'playing') return 'disput run';
  const elsewhere = isFree && runners.find(({ alive }) => alive);
  return elsewhere ? `tail -f ${shellQuote(elsewhere.log)}` : suggestForIdle(status);
}

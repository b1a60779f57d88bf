import { headBranch, mergeHeads } from '../git/in-progress.js';
import { findCommit } from '../git/objects.js';
import type { Repo } from '../git/repo.js';
import { type Actor, actorOf } from '../protocol/actor.js';
import { type Judgement, judge } from '../protocol/judge.js';
import { ownTurnOnly } from '../protocol/rules/own-turn.js';
import { readSeatLabel, seatedState } from '../record/seat.js';
import { type Candidate, readStep } from '../record/step.js';
import { markedStateAt } from './cache.js';
import { wakeFor } from './dormancy.js';
import { refuseEndOverQueue } from './queued.js';
import { branchOfRun } from './run.js';

interface Staged {
  candidate: Candidate;
  branch?: string;
  judgement: Judgement;
}

/** In a seat it is the seated participant's turn, and the dispute may be a review. */
export async function judgeHere(repo: Repo, candidate: Candidate, actor?: Actor): Promise<Judgement> {
  const step = await readStep(repo, candidate, actor);
  const seat = readSeatLabel(repo);
  if (!seat?.participant || seat.head !== candidate.parents[0]) return judge(step);
  const review = Boolean(step.before.open[0]?.turns[0]?.author);
  return judge({ ...step, review, before: seatedState(step.before, seat.participant) });
}

/** Judges the commit that git is about to make of `tree`. */
export async function judgeStaged(repo: Repo, tree: string): Promise<Staged> {
  const head = await findCommit(repo, 'HEAD');
  const candidate = { tree, parents: head ? [head.id, ...mergeHeads(repo)] : [] };
  const judgement = await judgeHere(repo, candidate, actorOf(process.env));
  const [before, after] = await Promise.all([markedStateAt(repo, head?.tree), markedStateAt(repo, tree)]);
  wakeFor(repo, before, after);
  const [branch, playing] = [headBranch(repo), branchOfRun(repo)];
  if (branch && playing) {
    judgement.problems.push(...ownTurnOnly({ ref: branch, kind: 'forward', open: before.open[0]?.name }, playing));
  }
  // The runner takes such a turn back by itself.
  if (branch && !playing) refuseEndOverQueue(repo, judgement);
  return { candidate, branch, judgement };
}

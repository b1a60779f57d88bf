// The hooks that judge a commit before git makes it.

import type { Problem } from '../base/problem.js';
import { Refusal } from '../base/problem.js';
import { oneLine } from '../base/text.js';
import { listSecrets } from '../fence/secrets.js';
import { headBranch, keepsAuthorDate, mergeHeads } from '../git/in-progress.js';
import { findCommit } from '../git/objects.js';
import type { Repo } from '../git/repo.js';
import { type Actor, actorOf } from '../protocol/actor.js';
import { type Judgement, judge } from '../protocol/judge.js';
import { ownTurnOnly } from '../protocol/rules/own-turn.js';
import type { Trial } from '../protocol/rules/trials.js';
import { isUsers } from '../protocol/step.js';
import { listPending } from '../record/queue.js';
import { readSeatLabel, seatedState } from '../record/seat.js';
import { type Candidate, readStep } from '../record/step.js';
import type { Config } from '../schema/types.js';
import { markedStateAt } from './cache.js';
import { wakeFor } from './dormancy.js';
import { refuse, say } from './refuse.js';
import { branchOfSeat, heldByRunner } from './runner.js';
import { findLeaks } from './secrets.js';
import { dropVerdict, leaveVerdict, printTrailers } from './verdict.js';

/** In a seat it is the seated participant's turn, and the dispute may be a review. */
export async function judgeHere(repo: Repo, candidate: Candidate, actor?: Actor): Promise<Judgement> {
  const step = await readStep(repo, candidate, actor);
  const seat = readSeatLabel(repo);
  if (seat?.participant && seat.head === candidate.parents[0]) {
    step.review = Boolean(step.before.open[0]?.turns[0]?.author);
    step.before = seatedState(step.before, seat.participant);
  }
  const judgement = judge(step);
  const { config, turn, problems } = judgement;
  if (actor && config && turn && !isUsers(turn)) {
    listSecrets(repo, config);
    problems.push(...(await findLeaks(repo, candidate.tree, judgement)));
  }
  return judgement;
}

/** The queue is no part of the record, so `judge` cannot know that a DONE would pass over a decision of the user's. */
function refuseEndOverQueue(repo: Repo, { turn, dispute, problems }: Judgement): void {
  const [queued] =
    turn?.next === 'DONE' && dispute ? listPending(repo, { ...dispute, turns: [...dispute.turns, turn] }) : [];
  if (!turn || !queued) return;
  const message = `the dispute cannot end, since the user has queued a decision: ${oneLine(queued.text).slice(0, 200)}`;
  const fix = isUsers(turn)
    ? 'end it with `disput decide --done "why"`, which records that too'
    : 'commit with `disput turn --finish`, which hands to the user; `disput run` then plays the decision';
  throw new Refusal([...problems, { rule: 'next', message, file: turn.file, fix }]);
}

/** Judges the commit that git is about to make of `tree`. */
async function judgeStaged(repo: Repo, tree: string) {
  const [branch, playing] = [headBranch(repo), branchOfSeat(repo)];
  const held = branch ? [...heldByRunner(repo, branch)] : [];
  if (held.length) throw new Refusal(held);
  const head = await findCommit(repo, 'HEAD');
  const candidate = { tree, parents: head ? [head.id, ...mergeHeads(repo)] : [] };
  const judgement = await judgeHere(repo, candidate, actorOf(process.env));
  const [before, after] = await Promise.all([markedStateAt(repo, head?.tree), markedStateAt(repo, tree)]);
  wakeFor(repo, before, after);
  if (branch && playing) {
    judgement.problems.push(...ownTurnOnly({ ref: branch, kind: 'forward', open: before.open[0]?.name }, playing));
  } else if (branch) refuseEndOverQueue(repo, judgement);
  return { candidate, branch, judgement };
}

export type TryStaged = (repo: Repo, tree: string, config: Config, trials: Trial[]) => Promise<Problem[]>;

/** Judges the staged tree, and prints the trailers of a turn that it accepts. */
export async function preCommit(repo: Repo, tree: string, tryStaged: TryStaged): Promise<void> {
  const { candidate, branch, judgement } = await judgeStaged(repo, tree);
  const { kind, problems, trials, config, step } = judgement;
  if (kind === 'turn' && step.added.files.length === 0 && !branch) {
    return say('disput: warning: this commit on a detached HEAD plays no turn, so no branch will take it');
  }
  // Git does not tell this hook of --amend. reference-transaction sees the true parent, and names the right rule.
  if (problems.length && step.added.files.length === 0 && (await keepsAuthorDate(repo))) return;
  if (config && trials.length && !problems.some(({ rule }) => rule === 'turn-order')) {
    dropVerdict(repo, candidate);

    problems.push(...(await tryStaged(repo, tree, config, trials)));
  }
  if (problems.length) throw await refuse(repo, problems);
  leaveVerdict(repo, candidate, branch, judgement);
  printTrailers(judgement.turn);
}

/** Prints the trailers of a commit that pre-commit did not see. Refusing it is left to reference-transaction. */
export async function prepareCommitMsg(repo: Repo, tree: string): Promise<void> {
  const { candidate, branch, judgement } = await judgeStaged(repo, tree);
  const { problems, trials, turn } = judgement;
  if (problems.length === 0 && trials.length === 0) leaveVerdict(repo, candidate, branch, judgement);
  printTrailers(turn);
}

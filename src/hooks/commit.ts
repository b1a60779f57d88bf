// The hooks that judge a commit before git makes it.

import fs from 'node:fs';
import { oneLine, type Problem, Refusal } from '../base/messages.js';
import { pad } from '../base/paths.js';
import { findCommit, type Repo } from '../git/repo.js';
import { headBranch, keepsAuthorDate, mergeHeads } from '../git/work-tree.js';
import { type Judgement, judge } from '../protocol/judge.js';
import { type Actor, actorOf } from '../protocol/roles.js';
import { ownTurnOnly } from '../protocol/rules/rewrite.js';
import { findRequiredSigner } from '../protocol/rules/signature.js';
import type { Trial } from '../protocol/rules/trials.js';
import { trailerLines } from '../protocol/seal.js';
import { isUsers } from '../protocol/state.js';
import { readSeatLabel, seatedState } from '../record/layout.js';
import { listPending } from '../record/queue.js';
import { type Candidate, readStep } from '../record/replay.js';
import { AGENT_VARIABLES } from '../schema/agents.js';
import type { Config, Turn } from '../schema/types.js';
import { dropCache, markedStateAt, readCache, wakeFor, writeCache } from './cache.js';
import { branchOfSeat, findLeaks, heldByRunner, refuse, say } from './refuse.js';

// A verdict says that a commit about to be made is valid, and that its checks and proofs passed.

/** Who is typing, spelled as the sh scripts spell it, on one line. */
const actorStamp = () =>
  AGENT_VARIABLES.map((name) => process.env[name] ?? '')
    .join(',')
    .replaceAll('\n', ' ');

const nameOf = ({ tree }: Candidate) => `verdicts/${tree}`;

/** For the sh script that reads this process's stdout. */
const printTrailers = (turn: Turn | undefined): void => fs.writeFileSync(1, trailerLines(turn).join('\n'));

/** What the hook says after an accepted turn. */
export function whoIsNext({ turn, next }: Turn): string {
  const accepted = `disput: turn ${pad(turn)} accepted`;
  if (next === 'DONE') return `${accepted}, and the dispute is DONE`;
  return next === 'USER' ? `${accepted}, the user is next: disput decide` : `${accepted}, ${next} is next`;
}

/** The lines are those that sh/prepare-commit-msg.sh and sh/reference-transaction.sh read. */
function leaveVerdict(repo: Repo, candidate: Candidate, branch: string | undefined, { turn, step }: Judgement): void {
  // Only the commit shows its signature. With a stamp that sh never matches, Node looks at it.
  const toSign = findRequiredSigner(step) && !branchOfSeat(repo);
  const stamp = `${branch ?? 'HEAD'} ${actorStamp()}.${toSign ? ' signed' : ''}`;
  const lines = [stamp, candidate.parents.join(' '), turn ? whoIsNext(turn) : '', ...trailerLines(turn)];
  writeCache(repo, nameOf(candidate), `${lines.join('\n')}\n`);
}

export const hasVerdict = (repo: Repo, candidate: Candidate): boolean =>
  readCache(repo, nameOf(candidate))?.split('\n')[1] === candidate.parents.join(' ');

/** In a seat it is the seated participant's turn, and the dispute may be a review. */
export async function judgeHere(repo: Repo, candidate: Candidate, actor?: Actor): Promise<Judgement> {
  const step = await readStep(repo, candidate, actor);
  const seat = readSeatLabel(repo);
  if (seat?.participant && seat.head === candidate.parents[0]) {
    step.review = Boolean(step.before.open[0]?.turns[0]?.author);
    step.before = seatedState(step.before, seat.participant);
  }
  const judgement = judge(step);
  if (actor) judgement.problems.push(...(await findLeaks(repo, candidate.tree, judgement)));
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
    dropCache(repo, nameOf(candidate));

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

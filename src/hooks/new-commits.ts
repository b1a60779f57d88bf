// The commits that a ref update brings onto a branch.

import type { Problem } from '../base/problem.js';
import { type Commit, readCommit } from '../git/objects.js';
import type { Repo } from '../git/repo.js';
import { firstParentOf, firstParents, upstreamOf } from '../git/tracking.js';
import type { Actor } from '../protocol/actor.js';
import type { Judgement } from '../protocol/judge.js';
import type { Move } from '../protocol/rules/rewrite.js';
import { untried } from '../protocol/rules/trials.js';
import { stateAt } from '../record/state.js';
import { markedStateAt } from './cache.js';
import { judgeHere } from './commit.js';
import { say } from './refuse.js';
import { hasVerdict, whoIsNext } from './verdict.js';

const PLAIN_COMMIT = 'commit the turn with a plain `git commit`, without --no-verify';

const isOpenAt = async (repo: Repo, commit: Commit | undefined) => (await stateAt(repo, commit?.tree)).open.length > 0;

/** Those at the end of `ids` in which a dispute is open. */
async function openTail(repo: Repo, ids: string[]): Promise<Set<string>> {
  const tail = new Set<string>();
  for (const id of ids.toReversed()) {
    if (!(await isOpenAt(repo, await readCommit(repo, id)))) break;
    tail.add(id);
  }
  return tail;
}

/** Those of `ids` that were not fetched. An agent can write a remote-tracking ref, so in a dispute none counts for it. */
async function madeHere(repo: Repo, { ref, open, byAgent }: Move, ids: string[], known: string[]) {
  const [oldest = '', newest = ''] = [ids[0], ids.at(-1)];
  if (byAgent && (open || (await isOpenAt(repo, await firstParentOf(repo, oldest))))) return new Set(ids);
  const upstream = byAgent ? undefined : upstreamOf(repo, ref);
  return new Set(await firstParents(repo, newest, [...known, '--remotes', ...(upstream ? [upstream] : [])]));
}

/** A commit made here is its actor's, and must have passed its trials. A fetched one is only replayed. */
async function judgeNewCommit(repo: Repo, id: string, actor: Actor | undefined): Promise<Judgement | undefined> {
  const commit = await readCommit(repo, id);
  if (!actor && !(await firstParentOf(repo, id))) return undefined;
  const judgement = await judgeHere(repo, commit, actor);
  if (actor && !hasVerdict(repo, commit)) {
    judgement.problems.push(...untried(judgement.trials, 'never ran on this turn', PLAIN_COMMIT));
  }
  return judgement;
}

/** Judges them oldest first, and gives all that is wrong with the first that fails. */
export async function judgeNewCommits(repo: Repo, move: Move, from: Commit | undefined, to: Commit, actor: Actor) {
  const { open, byAgent } = move;
  const leavesOpen = (await markedStateAt(repo, to.tree)).open.length > 0;
  // On an idle branch a person keeps all of git: only a dispute that they leave open has to be in order.
  const free = !open && !byAgent;
  if (free && !leavesOpen) return [];
  const known = [...(from ? [from.id] : []), ...(from && !free ? [] : ['--branches'])];
  const ids = await firstParents(repo, to.id, known);
  if (ids[0] === undefined) return [];
  const [tail, own] = await Promise.all([openTail(repo, ids), madeHere(repo, move, ids, known)]);
  // A person can check out a fetched branch whatever it holds, or nobody could end a broken dispute.
  const isJudged = (id: string) =>
    open || (byAgent && own.has(id)) || (tail.has(id) && (own.has(id) || from || byAgent));
  let last: Judgement | undefined;
  for (const id of ids.filter(isJudged)) {
    last = await judgeNewCommit(repo, id, own.has(id) ? actor : undefined);
    const commit = ids.length > 1 ? id : undefined;
    if (last?.problems.length) return last.problems.map((problem): Problem => ({ ...problem, commit }));
  }
  if (byAgent && from && own.has(to.id) && (await firstParentOf(repo, ids[0]))?.id !== from.id) {
    // The old tip came in as the side of a merge, whose first parent says nothing of what the branch loses.
    const { problems } = await judgeHere(repo, { tree: to.tree, parents: [from.id] }, actor);
    if (problems.length) return problems;
  }
  if (last?.turn) say(whoIsNext(last.turn));
  return [];
}

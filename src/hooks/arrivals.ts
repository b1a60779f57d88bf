// The commits that a ref update brings onto a branch.
import { type Commit, findCommit, readCommit } from '../git/objects.js';
import type { Repo } from '../git/repo.js';
import { stateAt } from '../git/state.js';
import { stepOf } from '../git/step.js';
import { firstParents, upstreamOf } from '../git/tracking.js';
import type { Actor } from '../protocol/actor.js';
import { judge } from '../protocol/judge.js';
import type { Move } from '../protocol/rules/rewrite.js';
import { untried } from '../protocol/rules/trials.js';
import type { Problem } from '../schema/problem.js';
import type { Turn } from '../schema/types.js';
import { markedStateAt } from './cache.js';
import { say } from './say.js';
import { hasVerdict, whoIsNext } from './verdict.js';

const PLAIN_COMMIT = 'commit the turn with a plain `git commit`, without --no-verify';

async function isOpenAt(repo: Repo, revision: string | undefined): Promise<boolean> {
  const commit = revision === undefined ? undefined : await findCommit(repo, revision);
  return (await stateAt(repo, commit?.tree)).open.length > 0;
}

/** Those at the end of `ids` in which a dispute is open. */
async function openTail(repo: Repo, ids: string[]): Promise<Set<string>> {
  let start = ids.length;
  while (start > 0 && (await isOpenAt(repo, ids[start - 1]))) start -= 1;
  return new Set(ids.slice(start));
}

/** Those of `ids` that were not fetched. An agent can write a remote-tracking ref, so in a dispute none counts for it. */
async function madeHere(repo: Repo, { ref, open, byAgent }: Move, ids: string[], known: string[]) {
  const [oldest, newest] = [ids[0], ids.at(-1)];
  if (
    !oldest ||
    !newest ||
    (byAgent && (open || (await isOpenAt(repo, (await readCommit(repo, oldest)).parents[0]))))
  ) {
    return new Set(ids);
  }
  const upstream = byAgent ? undefined : upstreamOf(repo, ref);
  return new Set(firstParents(repo, newest, [...known, '--remotes', ...(upstream ? [upstream] : [])]));
}

/** Judges them oldest first, and gives all that is wrong with the first that fails. */
export async function judgeArrivals(repo: Repo, move: Move, from: Commit | undefined, to: Commit, actor: Actor) {
  const { open, byAgent } = move;
  const leavesOpen = (await markedStateAt(repo, to.tree)).open.length > 0;
  // On an idle branch a person keeps all of git: only a dispute that they leave open has to be in order.
  const free = !open && !byAgent;
  if (free && !leavesOpen) return [];
  const known = [...(from ? [from.id] : []), ...(from && !free ? [] : ['--branches'])];
  const ids = firstParents(repo, to.id, known);
  const [tail, own] = await Promise.all([openTail(repo, ids), madeHere(repo, move, ids, known)]);
  // A fetched branch can be checked out whatever it holds, or nobody could end a broken dispute.
  const isJudged = (id: string) => open || (own.has(id) ? byAgent || tail.has(id) : from && tail.has(id));
  let last: Turn | undefined;
  for (const id of ids.filter(isJudged)) {
    const commit = await readCommit(repo, id);
    const { problems, trials, turn } = judge(await stepOf(repo, commit, own.has(id) ? actor : undefined));
    if (own.has(id) && !hasVerdict(repo, commit))
      problems.push(...untried(trials, 'never ran on this turn', PLAIN_COMMIT));
    if (problems.length)
      return problems.map((problem): Problem => (ids.length > 1 ? { ...problem, commit: id } : problem));
    last = turn;
  }
  if (last) say(whoIsNext(last));
  return [];
}

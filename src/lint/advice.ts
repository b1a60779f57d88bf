import { TURNS } from '../base/paths.js';
import { shortId } from '../base/text.js';
import { readCommit } from '../git/objects.js';
import type { Repo } from '../git/repo.js';
import { isUsers } from '../protocol/step.js';
import { listGated } from '../record/same-change.js';
import type { ReplayedRange } from './replay.js';

/** The commands that get the code of a range through the gate. `fork` is the merge base of its two ends. */
export async function wordAdvice(repo: Repo, range: ReplayedRange, fork: string | undefined): Promise<string> {
  const { from, to, commits, isGated } = range;
  if (!from || !fork) return 'no review can cover a first commit: begin the range at a commit of this branch';
  const review = `disput review --base ${shortId(from.id)} && disput land`;
  const isFaulty = [...commits.values()].some(({ problems }) => problems.some(({ rule }) => rule !== 'signature'));
  const changes = await listGated(repo, isGated, to.tree, (await readCommit(repo, fork)).tree);
  if (changes.length && !isFaulty) {
    const { turn } = commits.get(to.id) ?? {};
    // `land` takes an approved dispute at the tip before it takes a review.
    return `have the branch reviewed: ${turn?.next === 'DONE' && !isUsers(turn) ? 'disput land && ' : ''}${review}`;
  }
  const commands = [
    `git switch -c again-${to.id.slice(0, 7)} ${shortId(fork)}`,
    `git restore --source=${shortId(to.id)} --staged --worktree -- :/ ':(top,exclude)${TURNS}'`,
    changes.length ? review : 'git commit --allow-empty -m "Keep what needs no review"',
  ];
  return `no later commit can mend this, so take the files to a new branch: ${commands.join(' && ')}`;
}

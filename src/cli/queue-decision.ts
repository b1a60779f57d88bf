// `disput decide --queue`.

import { Failure } from '../base/errors.js';
import { Refusal } from '../base/problem.js';
import { MAX_BYTES } from '../base/source.js';
import { oneLine } from '../base/text.js';
import { isInFence } from '../fence/index.js';
import { isAlive } from '../fence/platform/index.js';
import { readCommit } from '../git/objects.js';
import type { Repo } from '../git/repo.js';
import { leavesQuestion } from '../protocol/queue.js';
import { ASK_THE_USER } from '../protocol/rules/user-only.js';
import { readCheckout, readStateAtCommit, requireDueTurn } from '../record/branch-state.js';
import { dropQueued, saveQueued } from '../record/queue.js';
import { listRuns, newRunId } from '../runner/lock.js';
import { findOpenReview } from '../runner/review/record.js';
import { knownParticipant } from '../turns/start.js';
import { print } from './output.js';

/** This work tree's dispute, else that of the one runner that is playing in another. `root` is where a runner plays it. */
async function findPlayed(repo: Repo): Promise<{ branch: string; root?: string }> {
  const { branch, dispute } = await readCheckout(repo);
  const runs = listRuns(repo).filter(isAlive);
  if (dispute && branch) return { branch, root: runs.find((run) => run.branch === branch)?.root };
  if (branch && (await findOpenReview(repo, branch)))
    throw new Failure(
      'a review takes no queued decision',
      'wait for its result with `disput review`, then: disput decide "..."',
    );
  if (runs.length === 1 && runs[0]?.branch) return { branch: runs[0].branch, root: runs[0].root };
  const fix = runs.length ? `go to one of: ${runs.map(({ root }) => root).join(', ')}` : 'start one: disput run "task"';
  throw new Failure('no dispute is open here', fix);
}

export async function queueDecision(repo: Repo, given: string | undefined, next: string | undefined): Promise<void> {
  // An agent can drop its markers, but not the fence's.
  if (isInFence())
    throw new Refusal([
      {
        rule: 'user-only',
        message: 'only the user may queue a decision, and this process runs in the fence',
        fix: ASK_THE_USER,
      },
    ]);
  const text = given?.trim();
  if (!text) throw new Failure('the decision has no text', 'give it: disput decide --queue "what and why"');
  if (Buffer.byteLength(text) > MAX_BYTES / 2) throw new Failure('the decision is over 500 kB', 'shorten it');
  const { branch, root } = await findPlayed(repo);
  const readOpen = async () => readStateAtCommit(repo, branch, await readCommit(repo, branch));
  const { dispute, config, ledger } = requireDueTurn(await readOpen());
  const after = dispute.last;
  const decision = { id: newRunId(), text, after, next: next && knownParticipant(config, next) };
  saveQueued(repo, dispute.name, decision);
  // The runner looks once more after its last turn. A decision that came later is given back.
  if (
    (await readOpen()).dispute?.name !== dispute.name &&
    !listRuns(repo).some((run) => run.branch === branch && isAlive(run))
  ) {
    dropQueued(repo, dispute.name, decision);
    throw new Failure('the dispute has just ended, so the decision is not queued');
  }
  print(
    root
      ? 'queued: it becomes your turn when the current turn or round ends'
      : 'queued: it becomes your turn at the next `disput run`',
  );
  const last = ledger.turns.at(-1);
  if (leavesQuestion(last) && last.turn === after)
    print(`it answers ${last.participant}: ${oneLine(last.question ?? '')}`);
}

// `run --as` and `run --sync`: one dispute, played by several machines.

import { Usage } from '../../agents/adapter.js';
import { currentBranch, defaultBranch, findHolders, shortName } from '../../git/refs.js';
import { listPlayable } from '../../protocol/queue.js';
import { type JudgedDispute, readOutcome } from '../../record/catalog.js';
import { lastDispute } from '../../record/history.js';
import { listQueued } from '../../record/queue.js';
import { replay } from '../../record/replay.js';
import { type BranchState, type Checkout, requireBranch } from '../../record/state.js';
import { isSameText } from '../../schema/backlog-item.js';
import { knownParticipant, type Opening } from '../../turns/users-turn.js';
import { readBranch } from '../accept.js';
import type { Result } from '../dispute.js';
import { conclude, describeLastDispute, findUntoldEnd, noteDispute, playDispute, takeBranch } from '../dispute.js';
import { asStop, type Reason, Stop } from '../events.js';
import type { Run } from '../run.js';
import { findRelayOptions, readState } from '../state.js';
import { assertTrustedHere, fetchBranches, findRemote, pause, synchronize } from './sync.js';

// A branch at a dispute's last turn may have played that dispute, or may only start there.

/** Whether the default branch, or any other than `branch`, has the commit. */
async function isOnOtherBranch(run: Run, branch: string, commit: string, patience: number): Promise<boolean> {
  const { repo } = run;
  const main = defaultBranch(repo);
  if (main === branch) return true;
  if (run.sync && main) await fetchBranches(run, await findRemote(repo, branch), main, patience);
  const holders = findHolders(repo, commit, ['refs/heads', 'refs/remotes']);
  return holders.some((ref) => ref.replace(/^refs\/(heads|remotes\/[^/]+)\//, '') !== shortName(branch));
}

/** The dispute whose last turn is the tip of the branch, if it was played on this branch. */
async function findFinishedHere(run: Run, checkout: Checkout): Promise<JudgedDispute | undefined> {
  const { repo } = run;
  const { branch, head, dispute, state } = checkout;
  if (dispute || !branch || !head || !(await replay(repo, head)).turn) return undefined;
  const folder = await lastDispute(repo, head.id);
  if (!folder) return undefined;
  const patience = state.config?.value?.limits.wait_seconds ?? 0;
  const isOwn = findRelayOptions(repo, branch, folder.name) || !(await isOnOtherBranch(run, branch, head.id, patience));
  return isOwn ? readOutcome(repo, head, folder) : undefined;
}

const WAITS: Reason[] = ['elsewhere', 'user', 'by-hand'];
const LONGEST_PAUSE = 15;

/** Looks at the remote, less and less often, until it has moved. False if it has not within `limits.wait_seconds`. */
async function waitForRemote(run: Run, { config, dispute, ledger }: BranchState, branch: string): Promise<boolean> {
  run.emit({ type: 'waiting-for-remote', branch: shortName(branch) });
  for (let waited = 0; waited < config.limits.wait_seconds; ) {
    const seconds = Math.min(1 + waited / 20, LONGEST_PAUSE);
    await pause(run, seconds);
    waited += seconds;
    if (
      (await synchronize(run, branch)) ||
      (dispute && listPlayable(ledger.turns, listQueued(run.repo, dispute.name)).length)
    )
      return true;
  }
  return false;
}

/**
 * Brings the branch level with the remote, and tells whether the run is to open a dispute if none is open then. A
 * repeated command takes up the dispute that it began, however far that has come since, and opens no second one.
 */
async function catchUp(run: Run, before: BranchState, { task }: Opening): Promise<boolean> {
  const { repo } = run;
  const branch = requireBranch(before);
  const finished = await findFinishedHere(run, before);
  const isUnsent =
    finished &&
    findRelayOptions(repo, branch, finished.dispute.name) &&
    readState(repo, branch).synced !== before.head?.id;
  const followed = run.sync && (await synchronize(run, branch));
  if (task === undefined) return !run.as && !before.dispute && !isUnsent;
  const arrived = followed ? await findFinishedHere(run, await readBranch(repo, branch)) : undefined;
  const approved = [finished, arrived].filter((each) => each?.outcome === 'approved').map((each) => each?.dispute);
  const begun = [before.dispute, ...approved].map((dispute) => dispute?.turns[0]);
  return !begun.some((turn) => turn && isSameText(task, turn.task));
}

async function playWithOthers(run: Run, branch: string, given: Opening): Promise<Result> {
  const { repo } = run;
  if (run.sync) await assertTrustedHere(repo);
  let state = await readBranch(repo, branch);
  for (const name of run.as ?? []) knownParticipant(state.config, name);
  if (run.sync) await findRemote(repo, branch);
  noteDispute(run, state);
  const usage = new Usage();
  const ended = (stop: Stop) => conclude({ ...run, wait: false }, state.config, { branch, stop, usage });
  let opening = given;
  let hadDispute = Boolean(state.dispute);

  try {
    let mayOpen = await catchUp(run, state, given);
    for (;;) {
      state = await readBranch(repo, branch);
      if (state.dispute || mayOpen) {
        const result = await playDispute(run, branch, opening);
        usage.add(result.usage);
        [opening, mayOpen, hadDispute] = [{}, false, true];
        if (!run.wait || !WAITS.includes(result.stop.reason)) return { ...result, usage };
        state = await readBranch(repo, branch);
      } else if (!run.wait || hadDispute || (await findFinishedHere(run, state))) {
        const { head } = state;
        return ended(head ? await describeLastDispute(repo, head) : new Stop('done', 'this branch has no commit'));
      }
      if (!(await waitForRemote(run, state, branch))) {
        const message = `nobody else has played in ${state.config.limits.wait_seconds} s (limits.wait_seconds)`;
        return ended(new Stop('elsewhere', message, 'the same command waits again'));
      }
    }
  } catch (error) {
    // Nobody may be watching this machine, so `status` and `on_stop` hear of every fault.
    return ended(await asStop(run, error));
  }
}

/** What `disput run` does on the branch that is checked out, with or without others. */
export async function playHere(run: Run, opening: Opening): Promise<Result> {
  const branch = requireBranch({ branch: currentBranch(run.repo) });
  await takeBranch(run, branch);
  if (run.sync || run.as) return playWithOthers(run, branch, opening);
  return (await findUntoldEnd(run, branch, opening)) ?? playDispute(run, branch, opening);
}

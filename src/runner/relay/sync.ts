// Keeps a dispute's branch level with the remote's.

import { Refusal } from '../../base/problem.js';
import { shellQuote, shortId } from '../../base/text.js';
import type { Commit } from '../../git/objects.js';
import { findCommit, readCommit } from '../../git/objects.js';
import { isAncestor, revList, shortName } from '../../git/refs.js';
import type { Repo } from '../../git/repo.js';
import { isUsers } from '../../protocol/step.js';
import { replay } from '../../record/replay.js';
import { rescue } from '../../record/rescue.js';
import { stateAt } from '../../record/state.js';
import { assertSoundUpTo } from '../accept.js';
import type { Run } from '../run.js';
import { changeState, readState } from '../state.js';
import { BranchStop } from '../stop.js';
import type { BadEnding } from '../supervised.js';
import { branchTarget, moveTarget } from '../target.js';
import { fetchBranches, findRemote, pushBranch, trackingRef } from './remote.js';
import { assertTrustedAt } from './trust.js';

const noteSynced = (repo: Repo, branch: string, synced: string | undefined) =>
  changeState(repo, branch, (state) => Object.assign(state, { synced }));

const isTurnCommit = async (repo: Repo, commit: Commit) => (await replay(repo, commit)).dispute !== undefined;

/** Replays what came in. A sound turn of the user's answers for the faults before it, as it does on one machine. */
export async function assertSoundIncoming(repo: Repo, theirs: Commit, known: string, where: string): Promise<void> {
  await assertTrustedAt(repo, theirs, `on ${where}`);
  for (const id of revList(repo, '--first-parent', theirs.id, `^${known}`).reverse()) {
    const { problems, turn } = await replay(repo, await readCommit(repo, id));
    const fix = `it came from ${where}, and this branch stays as it is; there, the user goes on with \`disput decide "why"\`, or ends it with --done`;
    if (problems.length) throw new Refusal(problems.map((problem) => ({ ...problem, fix })));
    if (turn && isUsers(turn) && turn.turn > 0) return;
  }
}

/** Moves the branch to the remote's commit. */
async function follow(run: Run, branch: string, ours: Commit, theirs: Commit, remote: string): Promise<Commit> {
  const { repo } = run;
  const where = shortName(trackingRef(remote, branch));
  const own = await Promise.all(
    revList(repo, '--first-parent', ours.id, `^${theirs.id}`).map((id) => readCommit(repo, id)),
  );
  for (const commit of own) {
    if (await isTurnCommit(repo, commit)) continue;
    throw new BranchStop(
      `${shortName(branch)} and ${where} have both gone on, and ${shortId(commit.id)} here is no turn`,
      'bring them together yourself, as with `git pull --rebase`',
    );
  }
  await assertSoundIncoming(repo, theirs, ours.id, where);
  const kept = own.length ? rescue(repo, `${shortName(branch)}-overtaken`, ours.id) : undefined;
  await moveTarget(run, branchTarget(branch), ours, theirs);
  run.emit({ type: 'followed', remote: where, commit: theirs.id, rescue: kept });
  return theirs;
}

export const pushRefused = (remote: string, { output }: BadEnding): BranchStop =>
  new BranchStop(
    `${remote} did not take the push`,
    `${output}\nyour turns are committed here; the same command sends them`,
  );

function lostHistory(branch: string, remote: string, isGone: boolean): BranchStop {
  const name = shellQuote(shortName(branch));
  const fix = [
    'every turn is still here, and nothing was pushed',
    `to put them back: disput push ${shellQuote(remote)} ${name}`,
    isGone
      ? 'to give the dispute up: disput decide --done "why"'
      : `to follow the remote: git reset --hard ${shellQuote(shortName(trackingRef(remote, branch)))}`,
  ];
  return new BranchStop(
    `the branch ${shortName(branch)} was ${isGone ? 'deleted' : 'rewound'} on ${remote}`,
    fix.join('\n'),
  );
}

export async function pushTurns(
  run: Run,
  branch: string,
  remote: string,
  ours: Commit,
): Promise<BadEnding | undefined> {
  const fault = await pushBranch(run, remote, branch);
  if (fault) return fault;
  noteSynced(run.repo, branch, ours.id);
  run.emit({ type: 'pushed', remote: shortName(trackingRef(remote, branch)), commit: ours.id });
  return undefined;
}

/**
 * Follows the remote, or pushes the turns that it lacks. Gives the new tip, if the branch here has moved. The fetch always
 * comes first, since a push would make a deleted branch again, or mend a rewound one, unseen.
 */
export async function synchronize(run: Run, branch: string, refused?: BadEnding): Promise<Commit | undefined> {
  const { repo } = run;
  const remote = await findRemote(repo, branch);
  const ours = await readCommit(repo, branch);
  const state = await stateAt(repo, ours.tree);
  const synced = readState(repo, branch).synced ?? (await findCommit(repo, trackingRef(remote, branch)))?.id;
  noteSynced(repo, branch, synced);
  await fetchBranches(run, remote, branch, state.config?.value?.limits.wait_seconds ?? 0);
  const theirs = await findCommit(repo, trackingRef(remote, branch));

  const { dispute, turn } = await replay(repo, ours);
  const hasTurns = dispute !== undefined;
  const isLost = synced && isAncestor(repo, synced, ours.id) && !(theirs && isAncestor(repo, synced, theirs.id));
  // A finished branch is deleted when it is merged, and the user may end a dispute whose branch is gone.
  const isOver = state.open.length === 0 && (synced === ours.id || (turn && isUsers(turn)));
  if (isLost && !theirs && isOver) return undefined;
  if (isLost && hasTurns) throw lostHistory(branch, remote, !theirs);
  if (theirs && !isAncestor(repo, theirs.id, ours.id)) {
    await follow(run, branch, ours, theirs, remote);
    noteSynced(repo, branch, theirs.id);
    return theirs;
  }
  noteSynced(repo, branch, theirs?.id);
  if (theirs?.id === ours.id || !hasTurns) return undefined;
  if (refused) throw pushRefused(remote, refused);
  await assertSoundUpTo(repo, ours);
  const fault = await pushTurns(run, branch, remote, ours);
  return fault && synchronize(run, branch, fault);
}

// Keeps a dispute's branch level with the remote's.

import { setTimeout as sleep } from 'node:timers/promises';
import { isDeepStrictEqual } from 'node:util';
import { memo } from '../../base/async.js';
import { EXIT, Failure, Refusal, shellQuote, shortId } from '../../base/messages.js';
import { CONFIG } from '../../base/paths.js';
import { FETCH_ALONE, findPushRemote, PUSH_ALONE } from '../../git/push.js';
import { firstParentOf, isAncestor, listDefaultBranches, mergeBase, revList, shortName } from '../../git/refs.js';
import { type Commit, findCommit, git, type Repo, readCommit, records } from '../../git/repo.js';
import { isUsers } from '../../protocol/state.js';
import { rescue } from '../../record/layout.js';
import { replay } from '../../record/replay.js';
import { readTrustedConfig } from '../../record/review-config.js';
import { checkSignature } from '../../record/signature.js';
import { configAt, readBranchState, stateAt } from '../../record/state.js';
import type { Config } from '../../schema/types.js';
import { assertSoundUpTo, branchTarget, moveTarget } from '../accept.js';
import { BranchStop, interruption, Stop } from '../events.js';
import { type BadEnding, type Run, runLongGit } from '../run.js';
import { changeState, readState } from '../state.js';

// Git's remote is the only shared state of a relay, and its atomic update of a ref the only lock.

const SECONDS = 300;
const TRIES = 3;

/** Nobody is there to type a password. */
const QUIET = { GIT_TERMINAL_PROMPT: '0' };

const remotes = memo<string | undefined>(64);

export async function findRemote(repo: Repo, branch: string): Promise<string> {
  const remote = await remotes(`${repo.gitDir} ${branch}`, () => findPushRemote(repo, shortName(branch)));
  if (!remote || /[:/]/.test(remote))
    throw new Failure('--sync needs a remote with a name', 'add one: git remote add origin URL');
  return remote;
}

export const trackingRef = (remote: string, branch: string): string => `refs/remotes/${remote}/${shortName(branch)}`;

export const pause = ({ signal }: Run, seconds: number): Promise<void> =>
  sleep(seconds * 1000, undefined, { signal }).catch(() => Promise.reject(interruption()));

/** Brings the remote-tracking refs of the branches that start with `prefix` up to date. With --wait it outlasts an outage. */
export async function fetchBranches(run: Run, remote: string, prefix: string, patience: number): Promise<void> {
  // With a star, a branch that the remote lacks is no error, and its tracking ref is pruned.
  const refspec = `+${prefix}*:${trackingRef(remote, prefix)}*`;
  const args = [...FETCH_ALONE, '--prune', '--no-prune-tags', '--no-auto-maintenance', '--end-of-options'];
  for (let tries = 1, waited = 0; ; tries++) {
    const fault = await runLongGit(run, [...args, remote, refspec], { seconds: SECONDS, env: QUIET });
    if (!fault) return;
    if (tries >= TRIES && (!run.wait || waited >= patience)) {
      throw new Stop(
        'error',
        `the remote ${remote} cannot be reached`,
        `${fault.output}\nyour turns are committed here; the same command sends them when it is back`,
      );
    }
    const seconds = Math.min(2 ** (tries - 1), 60);
    run.emit({ type: 'warning', message: `the remote ${remote} cannot be reached; trying again in ${seconds} s` });
    await pause(run, seconds);
    waited += seconds;
  }
}

// A config can run anything. So a run that takes commits from a remote plays only under a config that it has reason to trust.

/** Whether the config at `tip` is `trusted`, or comes from it by changes that were each signed by a key trusted before. */
async function descendsFrom(repo: Repo, trusted: Config, tip: Commit): Promise<boolean> {
  if (isDeepStrictEqual((await configAt(repo, tip.tree))?.value, trusted)) return true;
  const [id] = records(git(repo, ['rev-list', '--max-count=1', tip.id, '--', CONFIG]));
  const parent = id && (await firstParentOf(repo, id));
  const keys = (parent && (await configAt(repo, parent.tree))?.value?.user_keys) || [];
  if (!id || !parent || keys.length === 0 || (await checkSignature(repo, id, keys)) !== 'trusted') return false;
  return descendsFrom(repo, trusted, parent);
}

/** The default branch, if it has the trusted config, and `tip` has changed the one that it forked with only by signatures. */
async function findNewerConfig(repo: Repo, trusted: Config, tip: Commit): Promise<string | undefined> {
  const configOf = async (id: string) => (await configAt(repo, (await readCommit(repo, id)).tree))?.value;
  for (const ref of listDefaultBranches(repo)) {
    const forked = await configOf(mergeBase(repo, ref, tip.id) ?? ref);
    if (forked && isDeepStrictEqual(await configOf(ref), trusted) && (await descendsFrom(repo, forked, tip)))
      return shortName(ref);
  }
  return undefined;
}

function outdated(where: string, main: string, isOpen: boolean): BranchStop {
  const merge = isOpen
    ? `disput decide --no-run --merge ${shellQuote(main)} "Take the new config" && disput push`
    : `git merge ${shellQuote(main)}`;
  return new BranchStop(
    `the config ${where} is older than the one on ${main}, which \`disput init\` last saw in this clone`,
    `nothing of it was run; the user brings the branch up to date with: ${merge}`,
    EXIT.broken,
  );
}

function untrusted(where: string): BranchStop {
  const message = `the config ${where} is not the one that \`disput init\` last saw in this clone, and no trusted key signed the change`;
  return new BranchStop(
    message,
    `nothing of it was run; read that ${CONFIG}, and if you trust it, check it out and run \`disput init\``,
    EXIT.broken,
  );
}

function requireTrustedConfig(repo: Repo): Config {
  const trusted = readTrustedConfig(repo);
  if (!trusted)
    throw new Failure(
      '--sync plays only under a config that a person has seen in this clone',
      `read ${CONFIG}, then run \`disput init\``,
    );
  return trusted;
}

export async function assertTrustedAt(repo: Repo, tip: Commit, where: string): Promise<void> {
  const trusted = requireTrustedConfig(repo);
  if (await descendsFrom(repo, trusted, tip)) return;
  const main = await findNewerConfig(repo, trusted, tip);
  throw main ? outdated(where, main, (await stateAt(repo, tip.tree)).open.length > 0) : untrusted(where);
}

/** For the config that a run would play under now, which on an idle branch is the work tree's. */
export async function assertTrustedHere(repo: Repo): Promise<void> {
  const { config, head, state } = await readBranchState(repo);
  if (isDeepStrictEqual(config, requireTrustedConfig(repo))) return;
  if (!head || !isDeepStrictEqual(config, state.config?.value)) throw untrusted('in the work tree');
  await assertTrustedAt(repo, head, 'of this branch');
}

const noteSynced = (repo: Repo, branch: string, synced: string | undefined) =>
  changeState(repo, branch, (state) => Object.assign(state, { synced }));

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
    if ((await replay(repo, commit)).dispute !== undefined) continue;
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

/** Never with force, and only this branch. */
export async function pushTurns(
  run: Run,
  branch: string,
  remote: string,
  ours: Commit,
): Promise<BadEnding | undefined> {
  const settings = ['-c', 'disput.share=true', '-c', `remote.${remote}.mirror=false`];
  const push = [...PUSH_ALONE, '--quiet', '--no-force', '--set-upstream', '--end-of-options'];
  const args = [...settings, ...push, remote, `${branch}:${branch}`];
  const fault = await runLongGit(run, args, { seconds: SECONDS, env: QUIET });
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

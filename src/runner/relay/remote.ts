// Git's remote is the only shared state of a relay, and its atomic update of a ref the only lock.

import { setTimeout as sleep } from 'node:timers/promises';
import { Failure } from '../../base/errors.js';
import { memo } from '../../base/memo.js';
import { FETCH_ALONE, findPushRemote, PUSH_ALONE } from '../../git/push.js';
import { shortName } from '../../git/refs.js';
import type { Repo } from '../../git/repo.js';
import type { Run } from '../run.js';
import { interruption, Stop } from '../stop.js';
import type { BadEnding } from '../supervised.js';
import { runLongGit } from '../supervised.js';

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

/** Never with force, and only this branch. */
export async function pushBranch(run: Run, remote: string, branch: string): Promise<BadEnding | undefined> {
  const settings = ['-c', 'disput.share=true', '-c', `remote.${remote}.mirror=false`];
  const push = [...PUSH_ALONE, '--quiet', '--no-force', '--set-upstream', '--end-of-options'];
  return runLongGit(run, [...settings, ...push, remote, `${branch}:${branch}`], { seconds: SECONDS, env: QUIET });
}

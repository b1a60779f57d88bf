import { checkFence } from '../fence/index.js';
import { DEFAULT_PATH, programFinder } from '../fence/program.js';
import type { Repo } from '../git/repo.js';
import { ignoredPaths, unwatchedFiles } from '../git/set-aside.js';
import { uncommitted } from '../git/work-tree.js';
import { hooksFault, installHooks } from '../hooks/install/index.js';
import { playsByHand } from '../protocol/roles.js';
import { folderOf } from '../schema/paths.js';
import { Failure } from '../schema/problem.js';
import { listOf } from '../schema/text.js';
import type { Config, Participant } from '../schema/types.js';
import { adapterFor } from './agents/index.js';
import { ownEnv } from './identity.js';
import type { Belongings } from './pending.js';
import type { Progress } from './run.js';

type Voice = Pick<Progress, 'say' | 'warn'>;

export function missingProgram(player: Participant): Failure {
  const { program, install } = adapterFor(player);
  return new Failure(
    `${player.name} cannot play: the program "${program}" was not found`,
    player.command ? install : `install it: ${install}`,
  );
}

/** Tells all that would keep the participants from playing, before anything is committed. */
export function checkPlayers(repo: Repo, { participants, guardrails, limits }: Config, voice: Voice): void {
  checkFence(guardrails);
  for (const player of participants.filter((each) => !playsByHand(each))) {
    const { program, reportsCost } = adapterFor(player);
    const searchPath = ownEnv(player).set.PATH ?? process.env.PATH ?? DEFAULT_PATH;
    if (!programFinder(repo.root, searchPath)(program)) throw missingProgram(player);
    if (limits.usd !== undefined && !reportsCost) {
      voice.warn(`${player.name}'s cost is unknown, since ${program} does not tell it: limits.usd does not count it`);
    }
  }
}

/** The runner does not play unguarded. `installHooks` keeps other hooks, and throws if the guard is still not live. */
export function ensureHooks(repo: Repo, voice: Voice): void {
  const fault = hooksFault(repo);
  // Also without a fault: after a move, the first hook would update their files, and the audit would blame the agent.
  const notes = installHooks(repo);
  if (fault) for (const text of [`${fault.message}; installed them again`, ...notes]) voice.say(text);
}

export function personsEdits(files: string[]): Failure {
  const fix = 'commit them (in a dispute: `git add`, then `disput decide "why"`), or put them away with `git stash`';
  return new Failure(`there are uncommitted edits, which an agent would take for its own: ${listOf(files)}`, fix);
}

/** A draft or a proof in the dispute's folder is the turn's, whoever began it. */
export const isPaperOf = (dispute: string | undefined, file: string): boolean =>
  dispute !== undefined && file.startsWith(`${folderOf(dispute)}/`);

/** Refuses to begin over a person's edits to tracked files. Gives their untracked ones. */
export function assertNoEdits(repo: Repo, isOurs: (file: string) => boolean): string[] {
  const { staged, unstaged, untracked } = uncommitted(repo);
  const edits = [...new Set([...staged, ...unstaged])].filter((file) => !isOurs(file));
  if (edits.length) throw personsEdits(edits);
  return untracked.filter((file) => !isOurs(file));
}

export const belongingsOf = (repo: Repo, untracked: string[]): Belongings => ({
  untracked,
  ignored: ignoredPaths(repo),
  unwatched: unwatchedFiles(repo),
});

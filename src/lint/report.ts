import { folderOf } from '../base/paths.js';
import type { Problem } from '../base/problem.js';
import type { Outcome } from '../protocol/outcome.js';
import { isUsers } from '../protocol/step.js';
import type { Flag } from '../record/flags/index.js';
import type { Replayed } from '../record/replay.js';

/** Worth knowing, and no reason to fail. */
export type Warning = Omit<Problem, 'rule'>;

export interface DisputeReport {
  name: string;
  task?: string;
  /** `broken`: a participant wrote DONE, but not at the end of valid turns from turn 0 on. */
  outcome: Outcome;
  /** The commits that were replayed. */
  turns: number;
  /** Its last turn's number and commit. */
  turn: number;
  commit: string;
  /** The turns that their player's key has signed, and those whose player is only declared. */
  proven: TurnByWhom[];
  declared: TurnByWhom[];
  /** The turns that somebody other than the config's player played, each with what its seal says. */
  substitutes: (TurnByWhom & { player: string })[];
  /** For a record: the commit that names it, and the protected paths that a participant changed in it. */
  landed?: string;
  protectedPaths?: string[];
}

export interface TurnByWhom {
  turn: number;
  participant: string;
}

export interface UserTurn {
  commit: string;
  file: string;
  /** The task, for turn 0. */
  text: string;
  /** The code that the user changed in it. */
  code: string[];
  /** The commits that it merges in. */
  merges: string[];
  rulings: string[];
}

export interface ConfigChange {
  commit: string;
  subject: string;
}

/** What `lint` finds, and what `--json` prints. */
export interface LintReport {
  problems: Problem[];
  warnings: Warning[];
  commits: number;
  disputes: DisputeReport[];
  userTurns: UserTurn[];
  configChanges: ConfigChange[];
  /** The tests that the range deletes, shortens or skips, and its changes to what the checks run. */
  flags: Flag[];
  /** The checks and proofs that were run. */
  trials: string[];
}

export const orphan = (name: string): Warning => ({
  message: `the folder ${name} has no turn 0, so it is no dispute`,
  file: folderOf(name),
  fix: 'a cherry-pick leaves such a folder, and it can be removed',
});

function userTurn({ turn, commit, code }: Replayed): UserTurn[] {
  if (!turn || !isUsers(turn)) return [];
  const rulings = (turn.rulings ?? []).map(({ id, ruling }) => `${id} ${ruling}`);
  const text = turn.task ?? turn.body;
  return [{ commit: commit.id, file: turn.file, text, code, merges: commit.parents.slice(1), rulings }];
}

/** The findings on some commits, with what no rule can judge and a person must vouch for. */
export const replaySummary = (replayed: Replayed[], disputes: DisputeReport[]): LintReport => ({
  problems: replayed.flatMap(({ problems }) => problems),
  warnings: replayed.flatMap(({ warnings }) => warnings),
  commits: replayed.length,
  disputes,
  userTurns: replayed.flatMap(userTurn),
  configChanges: replayed
    .filter(({ config }) => config)
    .map(({ commit }) => ({ commit: commit.id, subject: commit.message.split('\n', 1)[0] ?? '' })),
  flags: [],
  trials: [],
});

import { mapInBatches } from '../base/async.js';
import type { Parsed, Problem } from '../base/messages.js';
import { folderOf } from '../base/paths.js';
import { commitsIn, type Range } from '../git/refs.js';
import type { IsGated } from '../git/remerge.js';
import { type Commit, findCommit, type Repo } from '../git/repo.js';
import { entryAt, isTree } from '../git/trees.js';
import type { Outcome } from '../protocol/next.js';
import type { Keys } from '../protocol/rules/signature.js';
import { isUsers } from '../protocol/state.js';
import { readOutcome } from '../record/catalog.js';
import type { Flag } from '../record/flags/index.js';
import { judgeLine, listTrustedKeys, type Replayed, type ReplayOptions, replay } from '../record/replay.js';
import { gatedBy } from '../record/same-change.js';
import { configAt } from '../record/state.js';
import type { Config } from '../schema/types.js';

/** The commits of one dispute, oldest first. A dispute that was played on in two branches has two lines. */
export type Line = [Replayed, ...Replayed[]];

/** Goes by parents and not by folder names, so that one branch's DONE never speaks for another's turns. */
export function linesOf(replayed: Replayed[]): Line[] {
  const turns = new Map(replayed.filter(({ dispute }) => dispute !== undefined).map((each) => [each.commit.id, each]));
  const previous = ({ opens, commit }: Replayed) => (opens ? undefined : turns.get(commit.parents[0] ?? ''));
  const continued = new Set([...turns.values()].map(previous));
  const lasts = [...turns.values()].filter((each) => !continued.has(each));
  return lasts.map((last) => {
    const line: Line = [last];
    for (let each = previous(last); each; each = previous(each)) line.push(each);
    return line.reverse() as Line;
  });
}

/** The commit that turn 0's `base` names. Git would prefer a branch or a tag to the short id that it is named after. */
export async function findOpeningBase(repo: Repo, opening: Replayed['turn']): Promise<string | undefined> {
  const id = opening?.base && (await findCommit(repo, opening.base))?.id;
  return opening?.base && id?.startsWith(opening.base) ? id : undefined;
}

export function reportOn(line: Line): DisputeReport {
  const { dispute: name = '', turn, commit } = line.at(-1) as Replayed;
  const listTurns = (signed: boolean) =>
    line.flatMap(({ turn, proven = false }) =>
      turn && proven === signed ? [{ turn: turn.turn, participant: turn.participant }] : [],
    );
  return {
    name,
    task: line[0].turn?.task,
    outcome: judgeLine(line),
    turns: line.length,
    turn: turn?.turn ?? line.findLast((each) => each.turn)?.turn?.turn ?? 0,
    commit: commit.id,
    proven: listTurns(true),
    declared: listTurns(false),
    substitutes: line.flatMap(({ turn, substitute: player }) =>
      turn && player ? { turn: turn.turn, participant: turn.participant, player } : [],
    ),
  };
}

/** The report on a line in a range that ends at `end`. What came before the range, or after the last turn, counts too. */
export async function reportInRange(repo: Repo, line: Line, end: Commit): Promise<DisputeReport> {
  const report = reportOn(line);
  const { commit, turn } = line.at(-1) as Replayed;
  const [played, now] = await Promise.all([commit, end].map(({ tree }) => entryAt(repo, tree, folderOf(report.name))));
  const entry = turn?.next === 'DONE' && isTree(now) ? now : played;
  if (!isTree(entry) || (line[0].opens && turn && entry.id === played?.id)) return report;
  const { outcome, dispute } = await readOutcome(repo, commit, { name: report.name, id: entry.id });
  // The range's own keys can refuse a turn that its parent's would not.
  const isRefused = outcome === 'approved' && line.some(({ problems }) => problems.length);
  return { ...report, task: dispute.turns[0]?.task, outcome: isRefused ? 'broken' : outcome };
}

/** A range with its commits judged, and what its start lays down for them. */
export interface ReplayedRange extends Range {
  /** By id, parents first. */
  commits: Map<string, Replayed>;
  /** The config at the start. No commit within the range can change it. */
  start?: Parsed<Config>;
  /** The keys that are trusted before each commit. */
  keys: Map<string, Keys>;
  isGated: IsGated;
}

/** Enough to keep git's object reader busy. */
const AT_ONCE = 16;

export const replayAll = (repo: Repo, commits: Commit[], keys: Map<string, Keys>, options: ReplayOptions) =>
  mapInBatches(commits, AT_ONCE, (commit) => replay(repo, commit, { ...options, keys: keys.get(commit.id) }));

export async function replayRange(repo: Repo, range: Range): Promise<ReplayedRange> {
  const start = await configAt(repo, range.from?.tree);
  const commits = await commitsIn(repo, range);
  const keys = await listTrustedKeys(repo, commits, start?.value);
  const isGated = gatedBy(start?.value);
  const replayed = await replayAll(repo, commits, keys, { isGated });
  return { ...range, commits: new Map(replayed.map((each) => [each.commit.id, each])), start, keys, isGated };
}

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

import { folderOf } from '../base/paths.js';
import { type Commit, entryAt, findCommit, isTree } from '../git/objects.js';
import type { Repo } from '../git/repo.js';
import { judgeLine } from '../record/approval.js';
import { readOutcome } from '../record/outcome.js';
import type { Replayed } from '../record/replay.js';
import type { DisputeReport } from './report.js';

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

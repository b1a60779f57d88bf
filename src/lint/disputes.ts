import { isUsers } from '../protocol/step.js';
import type { Replayed } from './replay.js';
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

/** `whole` says that the line goes as far back as the dispute does, and not only as far as the range. */
export function reportOn(line: Line, whole: boolean): DisputeReport {
  const { dispute: name = '', turn, commit } = line.at(-1) as Replayed;
  const valid = (line[0].opens || !whole) && line.every(({ problems }) => problems.length === 0);
  const outcome = turn?.next !== 'DONE' ? 'open' : isUsers(turn) ? 'ended by the user' : valid ? 'approved' : 'broken';
  return { name, task: line[0].turn?.task, outcome, turns: line.length, commit: commit.id };
}

// Reports show faults. Objections that `same` links are one fault.
import { groupBy } from '../../base/batches.js';
import { type CodePlace, parsePlace } from '../../protocol/place.js';
import type { Thread } from './report.js';

/** The first objection of the highest severity, with the others to the same fault. */
export type Fault = Thread & CodePlace & { repeats: Thread[] };

const bySeverity = (a: Thread, b: Thread) => Number(a.severity === 'minor') - Number(b.severity === 'minor');

/** In the order in which they were raised. */
export function groupFaults(objections: Thread[]): Fault[] {
  return [...groupBy(objections, ({ fault }) => fault).values()].map((group) => {
    const [first, ...repeats] = group.sort(bySeverity) as [Thread, ...Thread[]];
    return { ...first, ...parsePlace(first.where), repeats };
  });
}

/** Those that are not closed: the worst first, then by place. One without a place comes after those that have one. */
export const listFaults = (objections: Thread[]): Fault[] =>
  groupFaults(objections.filter(({ state }) => state !== 'closed')).sort(
    (a, b) =>
      bySeverity(a, b) ||
      Number(!a.file) - Number(!b.file) ||
      (a.file ?? '').localeCompare(b.file ?? '', 'en') ||
      (a.line ?? 0) - (b.line ?? 0),
  );

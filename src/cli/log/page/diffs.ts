import { type Diff, diffOf } from '../../../git/diff.js';
import type { Arrival } from '../../../git/history.js';
import { findCommit, readCommit } from '../../../git/objects.js';
import type { Repo } from '../../../git/repo.js';
import type { Report } from '../report.js';

export interface Diffs {
  /** From the base to turn 0. */
  base?: Diff;
  /** One for each commit that brought turns, unless this clone lacks a parent of it. */
  commits: (Arrival & { diff: Diff })[];
}

export async function diffsOf(repo: Repo, { base }: Report, arrivals: Arrival[]): Promise<Diffs> {
  const commits: Diffs['commits'] = [];
  for (const arrival of arrivals.toReversed()) {
    const parents = await Promise.all(arrival.commit.parents.map((parent) => findCommit(repo, parent)));
    if (parents.every(Boolean)) commits.push({ ...arrival, diff: await diffOf(repo, arrival.commit) });
  }
  const tip = base?.commits?.at(-1);
  return {
    commits,
    base: base && tip ? await diffOf(repo, await readCommit(repo, tip.commit), [base.commit]) : undefined,
  };
}

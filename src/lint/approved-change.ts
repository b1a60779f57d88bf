// Whether a record approves anything, by the config at the start of the range, and what.

import { CONFIG, isCode } from '../base/paths.js';
import type { Problem } from '../base/problem.js';
import type { Commit } from '../git/objects.js';
import { findCommit, readCommit } from '../git/objects.js';
import { isAncestor, mergeBase } from '../git/refs.js';
import type { Patch } from '../git/remerge.js';
import { takenBack } from '../git/remerge.js';
import type { Repo } from '../git/repo.js';
import { listWeaknesses } from '../protocol/weaker-config.js';
import { findReviewedBases, judgeLine, listApprovals } from '../record/approval.js';
import { missingRecord } from '../record/records.js';
import type { Replayed } from '../record/replay.js';
import { configAt } from '../record/state.js';
import type { Config } from '../schema/types.js';
import type { Line } from './disputes.js';
import type { LandedRecord } from './records.js';
import type { ReplayedRange } from './replay.js';

export type Verdict =
  { patch: Patch; fault?: undefined } | { patch?: undefined; fault: Pick<Problem, 'message' | 'fix'> };

/** In the configs under which the approvals were given, and the last turn ran the checks. */
async function findWeaknesses(repo: Repo, { from, start }: ReplayedRange, line: Line): Promise<string[]> {
  const wanted = start?.value;
  if (!from || !wanted) return [];
  const { commit: tip } = line.at(-1) as Replayed;
  const commits = [tip, ...listApprovals(line).map(({ commit }) => commit)];
  const played = await Promise.all(commits.map(({ tree }) => configAt(repo, tree)));
  const list = (earlier?: Config) => [
    ...new Set(played.flatMap((config) => (config?.value ? [...listWeaknesses(config.value, wanted, earlier)] : []))),
  ];
  const fork = list().length ? mergeBase(repo, from.id, tip.id) : undefined;
  return list(fork ? (await configAt(repo, (await readCommit(repo, fork)).tree))?.value : undefined);
}

/** Where the approvers' diff began, or the later merge base with the start of the range, which has the rest of that diff already. */
async function findStart(repo: Repo, { from }: ReplayedRange, { turn, commit }: Replayed, tip: Commit) {
  if (!turn?.base) return commit.parents[0];
  const base = (await findCommit(repo, turn.base))?.id;
  // Git prefers a branch or a tag to the short id that it is named after.
  if (!base?.startsWith(turn.base)) return commit.parents[0];
  const fork = from && mergeBase(repo, from.id, commit.id);
  const isLater = fork && fork !== base && isAncestor(repo, base, fork);
  return isLater && !takenBack(repo, base, fork, tip.tree).some(isCode) ? fork : base;
}

export async function findApprovedChange(
  repo: Repo,
  range: ReplayedRange,
  record: LandedRecord,
  advice: string,
): Promise<Verdict> {
  const { name, namedBy, tip, line } = record;
  const refuse = (why: string, fix = advice) => ({ fault: { message: `the record ${name} ${why}`, fix } });
  if (!tip) {
    const { message, fix } = missingRecord(repo, { commit: namedBy[0], dispute: name });
    return { fault: { message, fix: `${fix}\nif nobody can send it, ${advice}` } };
  }
  if (!line) return refuse('does not hold the turns of that dispute');
  const outcome = judgeLine(line);
  if (outcome !== 'approved') return refuse(`is ${outcome}, not approved`);
  if (range.start && !range.start.value) {
    return refuse(`cannot be held to ${CONFIG}, which is invalid at the start of the range`, 'mend the config first');
  }
  const weaknesses = await findWeaknesses(repo, range, line);
  if (weaknesses.length) {
    const fix = `a review takes its config from your default branch, so bring that up to date; then ${advice}`;
    return refuse(`was played ${weaknesses.join(' and ')}, unlike the config at the start of the range`, fix);
  }
  const bases = findReviewedBases(repo, await findStart(repo, range, line[0], tip), line);
  return { patch: { bases, tree: tip.tree } };
}

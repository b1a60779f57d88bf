import { Failure } from '../base/errors.js';
import { CONFIG, folderOf } from '../base/paths.js';
import { shortId } from '../base/text.js';
import { entryAt } from '../git/objects.js';
import { parentOf, type Range } from '../git/range.js';
import { mergeBase } from '../git/refs.js';
import type { Repo } from '../git/repo.js';
import { findFlags } from '../record/flags/index.js';
import { missingRecord } from '../record/records.js';
import { type Replayed, replayBack } from '../record/replay.js';
import { foldersAt, readDispute, stateAt } from '../record/state.js';
import { type Line, linesOf, reportInRange } from './disputes.js';
import { replayRecords, reportOnRecord } from './records.js';
import { replayRange } from './replay.js';
import { type LintReport, orphan, replaySummary } from './report.js';
import { findCarried, stillOpen, unapproved, wordAdvice } from './require-done.js';
import { type LintOptions, requireCheckout, tryOut, tryOutRecord } from './trials.js';

/** An approval is worth what the turns before it are, so a dispute that began before the range is replayed whole. */
async function fromTurnZero(repo: Repo, line: Line): Promise<Line> {
  const parent = line[0].opens ? undefined : await parentOf(repo, line[0].commit);
  return parent ? ([...(await replayBack(repo, parent)), ...line] as Line) : line;
}

/** Replays a range from git's objects alone: only `run` looks at the work tree. */
export async function lintRange(repo: Repo, range: Range, { requireDone, run }: LintOptions): Promise<LintReport> {
  const { id, tree } = range.to;
  const end = await stateAt(repo, tree);
  const unconfigured = `there is no ${CONFIG} at ${shortId(id)}`;
  if (run && !end.config) throw new Failure(`${unconfigured}, so --run has no checks`, 'run `disput init`, and commit');
  const untracked = run ? await requireCheckout(repo, range.to) : [];

  const judged = await replayRange(repo, range);
  const replayed = [...judged.commits.values()];
  const inRange = linesOf(replayed);
  const lines = requireDone ? await Promise.all(inRange.map((line) => fromTurnZero(repo, line))) : inRange;
  const records = await replayRecords(repo, judged);
  const disputes = await Promise.all([
    ...lines.map((line) => reportInRange(repo, line, range.to)),
    ...records.flatMap(({ line, namedBy }) => (line ? reportOnRecord(repo, judged, line, namedBy[0]) : [])),
  ]);
  const isOutside = ({ commit }: Replayed) => !judged.commits.has(commit.id);
  const recorded = records.flatMap(({ line }) => line ?? []).filter(isOutside);
  const report = replaySummary([...replayed, ...recorded], disputes);
  report.warnings.push(...end.orphans.map(orphan), ...untracked, ...(end.config ? [] : [{ message: unconfigured }]));
  report.problems.push(...(end.config?.problems ?? []));
  const base = range.from && mergeBase(repo, range.from.id, id);
  if (base) report.flags = (await findFlags(repo, base, range.to)) ?? [];
  if (requireDone) {
    const advice = await wordAdvice(repo, judged, base);
    const { problems, warnings } = await unapproved(repo, judged, lines, records, end, advice);
    // A faulty record does no harm once another covers the commit that names it.
    const unused = records.filter(
      ({ namedBy }) => !namedBy.some(({ id }) => problems.some(({ commit }) => commit === id)),
    );
    const harmless = new Set(
      unused.flatMap(({ line = [] }) => line.filter(isOutside).flatMap((each) => each.problems)),
    );
    report.problems = report.problems
      .filter((problem) => !harmless.has(problem))
      .map((problem) => (problem.commit && problem.rule !== 'signature' ? { ...problem, fix: advice } : problem))
      .concat(stillOpen(end), problems, findCarried(repo, judged, base));
    report.warnings.push(...warnings);
  } else {
    for (const { name, tip, namedBy } of records) {
      if (!tip) report.warnings.push(missingRecord(repo, { commit: namedBy[0], dispute: name }));
    }
  }
  if (run && end.config?.value) {
    const options = { ...run, base, report };
    const touched = new Set(replayed.flatMap(({ folders }) => folders));
    const folders = (await foldersAt(repo, tree)).filter(({ name }) => touched.has(name));
    const inTree = await Promise.all(folders.map((folder) => readDispute(repo, folder)));
    for (const { name, tip, line } of records) {
      const entry = line && (await entryAt(repo, tip?.tree, folderOf(name)));
      if (entry) await tryOutRecord(repo, end.config.value, { name, id: entry.id }, options);
    }
    await tryOut(repo, end.config.value, inTree, options);
  }
  return report;
}

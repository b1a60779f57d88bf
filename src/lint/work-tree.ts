import { Failure } from '../base/errors.js';
import { BACKLOG, CONFIG, folderOf } from '../base/paths.js';
import type { Problem } from '../base/problem.js';
import { type Commit, findCommit } from '../git/objects.js';
import { currentBranch, listRefs, shortName } from '../git/refs.js';
import type { Repo } from '../git/repo.js';
import { isUsers } from '../protocol/step.js';
import type { Findings } from '../record/imports.js';
import { REFS } from '../record/layout.js';
import { findRecord, listLanded, missingRecord } from '../record/records.js';
import { type Replayed, replayBack } from '../record/replay.js';
import { stateAt } from '../record/state.js';
import { readWorkFile } from '../record/work-file.js';
import { readBacklog } from '../schema/backlog.js';
import { readConfig } from '../schema/config.js';
import { linesOf, reportOn } from './disputes.js';
import { judgeDraft, type WorkFolder, workFolders } from './draft.js';
import { type LintReport, orphan, replaySummary, type Warning } from './report.js';
import { stillOpen } from './require-done.js';
import { type LintOptions, tryOut } from './trials.js';

function judgeFolder({ name, standing, problems, turns, last }: WorkFolder): Findings {
  if (standing === 'orphan') return { problems: [], warnings: [orphan(name)] };
  const final = turns.at(-1);
  // The user's DONE is the way out of a broken record, which nobody may mend afterwards.
  const ended = standing === 'closed' && final?.turn === last && isUsers(final);
  const excused = ({ file }: Problem) => ended && file !== final.file;
  return {
    problems: problems.filter((problem) => !excused(problem)),
    warnings: problems.filter(excused).map(({ message, file, line }) => ({ message, file, line })),
  };
}

const secondOpen = ({ name }: WorkFolder): Problem => ({
  rule: 'turn-file',
  message: 'a second dispute is open',
  file: folderOf(name),
  fix: 'one dispute to a branch: end one with `disput decide --done "why"`',
});

/** A fault in a file is seen in the work tree, in its commit and again in each later one. */
function distinct(problems: Problem[]): Problem[] {
  const seen = new Set<string>();
  return problems.filter(({ rule, message, file, line, commit }) => {
    const key = JSON.stringify([rule, message, file ?? commit, line]);
    return !seen.has(key) && seen.add(key);
  });
}

/** On an idle branch: its review, else the record of the commit that was landed last. */
async function replayAside(
  repo: Repo,
  head: Commit,
): Promise<{ replayed: Replayed[]; warnings: Warning[] } | undefined> {
  const review = await findCommit(repo, `${REFS.reviews}/${shortName(currentBranch(repo) ?? 'HEAD')}`);
  const [landed] = review ? [] : await listLanded(repo, [head.id]);
  const tip = review ?? (landed && (await findRecord(repo, landed.dispute)));
  if (tip) return { replayed: await replayBack(repo, tip, { review: true }), warnings: [] };
  if (landed) return { replayed: [], warnings: [missingRecord(repo, landed)] };
  return listRefs(repo, '--count=1', REFS.reviews, REFS.records).size ? { replayed: [], warnings: [] } : undefined;
}

/** Validates the files of .disput/ as they are saved, and replays the dispute or the review that HEAD's branch has. */
export async function lintWorkTree(repo: Repo, { requireDone, run }: LintOptions): Promise<LintReport> {
  const source = readWorkFile(repo, CONFIG);
  const head = await findCommit(repo, 'HEAD');
  const committed = await stateAt(repo, head?.tree);
  const aside = head && committed.open.length === 0 ? await replayAside(repo, head) : undefined;
  if (!source && (!aside || run)) throw new Failure(`there is no ${CONFIG}`, 'run `disput init`');
  const config = source && readConfig(source);
  const backlog = readWorkFile(repo, BACKLOG);
  const folders = workFolders(repo);
  const open = folders.filter(({ standing }) => standing === 'open');
  const findings = folders.map(judgeFolder);

  const replayed = head && committed.open.length ? await replayBack(repo, head) : (aside?.replayed ?? []);
  const disputes = linesOf(replayed).map((line) => reportOn(line));
  const report = replaySummary(replayed, disputes);
  report.warnings.push(...(aside?.warnings ?? []), ...findings.flatMap(({ warnings }) => warnings));
  report.problems = distinct([
    ...(config?.problems ?? []),
    ...(backlog ? readBacklog(backlog).problems : []),
    ...report.problems,
    ...findings.flatMap(({ problems }) => problems),
    ...open.slice(1).map(secondOpen),
    ...(await judgeDraft(repo, head?.tree, committed, { config, open, orphans: committed.orphans })),
    ...(requireDone ? stillOpen(committed) : []),
  ]);
  if (requireDone) report.warnings.push({ message: 'without --range, --require-done looks at no code' });
  if (run && config?.value) await tryOut(repo, config.value, committed.open, { ...run, report });
  return report;
}

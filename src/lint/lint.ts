// `disput lint`: of the work tree, and of a range.

import fs from 'node:fs';
import path from 'node:path';
import { remove, statOrNothing } from '../base/files.js';
import { Failure, listOf, type Problem, type RuleId, shortId, sourceOf } from '../base/messages.js';
import { BACKLOG, type Change, CONFIG, folderOf, HOME, inDispute, isCode, TURNS } from '../base/paths.js';
import { currentBranch, listRefs, mergeBase, parentOf, type Range, shortName } from '../git/refs.js';
import { type Commit, findCommit, git, type Repo, readCommit } from '../git/repo.js';
import { entryAt, withOwnIndex } from '../git/trees.js';
import { hiddenChanges, mergeHeads, uncommitted } from '../git/work-tree.js';
import { addedTurns, judge } from '../protocol/judge.js';
import { isBinding, ledgerOf } from '../protocol/ledger.js';
import { appendOnly } from '../protocol/rules/paths.js';
import { checkTrials, standingTrials, type Trial } from '../protocol/rules/trials.js';
import { type Dispute, disputeOf, isUsers, type State, standingOf, turnNames } from '../protocol/state.js';
import { findFlags } from '../record/flags/index.js';
import { REFS } from '../record/layout.js';
import { findRecord, listLanded, missingRecord } from '../record/records.js';
import { type Findings, type Replayed, replayBack } from '../record/replay.js';
import { type Folder, foldersAt, readDispute, stateAt } from '../record/state.js';
import { readWorkFile } from '../record/work-file.js';
import { readBacklog } from '../schema/backlog.js';
import { readConfig } from '../schema/config.js';
import { readTurn, type TurnReading } from '../schema/turn.js';
import type { Config } from '../schema/types.js';
import { runTrials, type TrialOptions } from '../seat/trials.js';
import { replayRecords, reportOnRecord } from './landed.js';
import type { Line, LintReport, Warning } from './report.js';
import { linesOf, orphan, replayRange, replaySummary, reportInRange, reportOn } from './report.js';
import { findCarried, stillOpen, unapproved, wordAdvice } from './require-done.js';

/** Runs `work` while the work tree has a record's folder, where its proofs expect to be. The index is not touched. */
async function withRecordFolder<T>(repo: Repo, folder: Folder, work: () => Promise<T>): Promise<T> {
  const place = folderOf(folder.name);
  const isThere = (file: string) => fs.lstatSync(path.join(repo.root, file), { throwIfNoEntry: false });
  if (isThere(place)) {
    if ((await entryAt(repo, (await readCommit(repo, 'HEAD')).tree, place))?.id === folder.id) return work();
    throw new Failure(`${place} is in the way of the record's proofs`, 'remove it');
  }
  const link = [HOME, TURNS].find((parent) => isThere(parent)?.isDirectory() === false);
  if (link) throw new Failure(`${link} is not a folder, so the record's proofs have no place`, 'remove it');
  const made = [HOME, TURNS].find((parent) => !isThere(parent)) ?? place;
  try {
    withOwnIndex(repo, (env) => {
      git(repo, ['read-tree', '-i', '--no-sparse-checkout', `--prefix=${place}/`, folder.id], { env });
      git(repo, ['checkout-index', '--all'], { env });
    });
    return await work();
  } finally {
    remove(path.join(repo.root, made));
  }
}

interface LintOptions {
  requireDone?: boolean;
  /** Present when the checks and proofs are to be run. */
  run?: TrialOptions;
}

type Trying = TrialOptions & { report: LintReport };

export const nameOfTrial = (trial: Trial): string => (trial.rule === 'checks' ? trial.command : trial.file);

/** Checks and proofs run on the work tree, so it has to be the commit that they speak for. */
async function requireCheckout(repo: Repo, { id, tree }: Commit): Promise<Warning[]> {
  const needs = `--run needs the files of ${shortId(id)} in the work tree`;
  if ((await findCommit(repo, 'HEAD'))?.tree !== tree) {
    throw new Failure(`${needs}, and another commit is checked out`, `run \`git switch --detach ${shortId(id)}\``);
  }
  const { staged, unstaged, untracked } = uncommitted(repo);
  const edited = [...new Set([...staged, ...unstaged, ...hiddenChanges(repo)])];
  if (edited.length) throw new Failure(`${needs}, and these differ: ${listOf(edited)}`, 'run `git stash` first');
  return untracked.length ? [{ message: `the checks and proofs also see untracked files: ${listOf(untracked)}` }] : [];
}

/** Runs each dispute's fixed proofs, then the checks once, and adds what they show to the report. */
async function tryOut(repo: Repo, config: Config, disputes: Dispute[], { report, ...options }: Trying) {
  const trials = [
    ...disputes.flatMap(({ name, turns }) => standingTrials(name, ledgerOf(turns, config), { ...config, checks: [] })),
    ...checkTrials(config),
  ];
  report.trials.push(...trials.map(nameOfTrial));
  const onNote = (message: string) => report.warnings.push({ message });
  report.problems.push(...(await runTrials(repo, config, trials, { ...options, onNote })));
}

/** Runs the fixed proofs of a landed dispute, whose folder the work tree does not have. */
async function tryOutRecord(repo: Repo, config: Config, folder: Folder, trying: Trying) {
  const dispute = await readDispute(repo, folder);
  if (!ledgerOf(dispute.turns, config).objections.some(isBinding)) return;
  await withRecordFolder(repo, folder, () => tryOut(repo, { ...config, checks: [] }, [dispute], trying));
}

interface WorkFolder extends Dispute {
  standing: ReturnType<typeof standingOf>;
}

function entriesIn({ root }: Repo, folder: string): fs.Dirent[] {
  const place = path.join(root, folder);
  return statOrNothing(place)?.isDirectory() ? fs.readdirSync(place, { withFileTypes: true }) : [];
}

const readWorkTurn = (repo: Repo, file: string): TurnReading =>
  readTurn(readWorkFile(repo, file) ?? sourceOf(file, ''));

/** The folders of .disput/turns/ as they are saved, committed or not. Git knows no empty folder, and neither does this. */
const workFolders = (repo: Repo): WorkFolder[] =>
  entriesIn(repo, TURNS).flatMap(({ name }) => {
    const entries = entriesIn(repo, folderOf(name));
    const names = turnNames(entries.filter((entry) => !entry.isDirectory()).map((entry) => entry.name));
    const readings = names.map((file) => readWorkTurn(repo, `${folderOf(name)}/${file}`));
    const standing = standingOf(names, readings.at(-1)?.done ?? false);
    return entries.length ? [{ ...disputeOf(name, readings), standing }] : [];
  });

/** These depend on what will be staged in the end, which only the commit shows. */
const LEFT_TO_THE_COMMIT: RuleId[] = ['paths', 'backlog'];

async function changeOf(repo: Repo, tree: string | undefined, file: string): Promise<Change[]> {
  const was = await entryAt(repo, tree, file);
  const is = fs.existsSync(path.join(repo.root, file));
  const status = !is ? 'removed' : was ? 'modified' : 'added';
  return was || is ? [{ path: file, status, regular: true, merged: false }] : [];
}

/** Judges what is not committed yet: the draft of a turn, and edits to the record. */
async function judgeDraft(repo: Repo, tree: string | undefined, before: State, after: State): Promise<Problem[]> {
  // Half-way through a merge, the other branch's turns would pass for drafts.
  if (mergeHeads(repo).length) return [];
  const { staged, unstaged, untracked } = uncommitted(repo);
  const files = [...new Set([...staged, ...unstaged, ...untracked])];
  const all = (await Promise.all(files.map((file) => changeOf(repo, tree, file)))).flat();
  const drafts = addedTurns(all);
  const first = drafts[0] === undefined ? undefined : readWorkTurn(repo, drafts[0]);
  const strays = new Set(first?.turn?.changed ? [] : untracked.filter(isCode));
  const changes = all.filter((change) => !strays.has(change.path));
  const { kind, problems } = judge({ before, after, changes, merge: false, added: { files: drafts, first } });
  if (first && kind === 'turn') return problems.filter(({ rule }) => !LEFT_TO_THE_COMMIT.includes(rule));
  const isKept = ({ path: file }: Change) =>
    before.open.length > 0 || fs.existsSync(path.join(repo.root, file.slice(0, -(inDispute(file)?.name.length ?? 0))));
  return [...appendOnly(changes.filter(isKept))];
}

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

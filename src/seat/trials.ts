// The rules `checks` and `proof`: which trials of a turn run, and what their results mean.

import fs from 'node:fs';
import { indent, lastLines, listOf, type Problem, shortId } from '../base/messages.js';
import { isCode } from '../base/paths.js';
import { listWithheld } from '../fence/env.js';
import { listSecrets } from '../fence/secrets.js';
import { type Repo, readCommit } from '../git/repo.js';
import { editTree, entryAt, listChanges } from '../git/trees.js';
import { compareWorkTree, hiddenChanges, indexTree, uncommitted } from '../git/work-tree.js';
import { say } from '../hooks/refuse.js';
import { matcher, reachesInto } from '../protocol/globs.js';
import type { Trial, TrialResult } from '../protocol/rules/trials.js';
import { describeFlaky, judgeResult, passes, spoiled, untried } from '../protocol/rules/trials.js';
import { findDiffBase } from '../record/history.js';
import { askRunner, findRequestFolder } from '../record/requests.js';
import type { Config } from '../schema/types.js';
import { Seats } from './seats.js';
import { runTrial, type TrialSetting } from './trial.js';

function announce(trial: Trial): void {
  if (trial.rule === 'checks') say(`disput: running ${trial.command}`);
  else say(`disput: running ${trial.file}, which must ${trial.when === 'raised' ? 'fail' : 'pass'}`);
}

/** Runs the checks and proofs, which see the work tree, provided that it is what `tree` commits. */
export async function tryStaged(repo: Repo, tree: string, config: Config, trials: Trial[]): Promise<Problem[]> {
  const { unstaged } = uncommitted(repo);
  const why = (paths: string[]) => `cannot judge this commit: the work tree differs from the index in ${listOf(paths)}`;
  if (unstaged.length) {
    return untried(trials, why(unstaged), 'stage that with `git add -u`, or set it aside with `git stash -k`');
  }
  const trying = { tree, onStart: announce, onNote: (text: string) => say(`disput: ${text}`) };
  // The runner tries the tree in a seat of its own.
  if (findRequestFolder(repo)) return runTrials(repo, config, trials, trying);
  const { edited, added } = compareWorkTree(repo, tree);
  if (edited.length) {
    const fix =
      'git hides that: commit it in its submodule, or undo `git update-index --assume-unchanged` or `--skip-worktree`; then stage or stash it';
    return untried(trials, why(edited), fix);
  }
  if (added.length)
    say(`disput: warning: the checks and proofs see untracked files that are not committed: ${listOf(added)}`);
  const problems = await runTrials(repo, config, trials, trying);
  const touched = [...uncommitted(repo).unstaged, ...hiddenChanges(repo)];
  if (touched.length === 0 && indexTree(repo) === tree) return problems;
  return [...problems, ...spoiled(trials, touched)];
}

export interface TrialOptions extends TrialSetting {
  /** The tree that is being committed on HEAD. Without it every check runs, whatever its `paths`. */
  tree?: string;
  onStart?(trial: Trial): void;
  /** Gets what is worth telling of a trial that was as it must be. */
  onNote?(text: string): void;
}

export interface TrialAnswer {
  problems: Problem[];
  notes: string[];
}

/** Where the trials of one commit run. */
export interface TrialGround {
  run(trial: Trial): Promise<TrialResult>;
  /** On the code without the dispute's changes. */
  runAtBase(trial: Trial, base: string): Promise<TrialResult>;
  /** What to add to each failure. */
  facts?: string[];
}

export async function leaveOutUntouched(repo: Repo, trials: Trial[], { tree, base }: TrialOptions): Promise<Trial[]> {
  if (!tree || !base || !trials.some((trial) => trial.rule === 'checks' && trial.paths)) return trials;
  const changes = await listChanges(repo, tree, [(await readCommit(repo, base)).tree]);
  const touched = changes.map((change) => change.path).filter(isCode);
  // A submodule or a symbolic link stands for files that the diff does not name.
  const links = changes.filter((change) => !change.regular);
  const isTouched = (globs: string[]) =>
    touched.some(matcher(globs)) || links.some(({ path }) => reachesInto(globs, path));
  return trials.filter((trial) => trial.rule === 'proof' || !trial.paths || isTouched(trial.paths));
}

async function explainFailure(
  config: Config,
  trial: Trial,
  result: TrialResult,
  ground: TrialGround,
  { base, signal }: TrialOptions,
) {
  const output =
    result.outputFile && fs.existsSync(result.outputFile) ? fs.readFileSync(result.outputFile, 'utf8') : result.tail;
  const words = new Set(output.match(/\b[A-Za-z_]\w*/g));
  const withheld = listWithheld(config).filter((name) => words.has(name));
  const facts = withheld.length
    ? [`its output mentions ${withheld.join(', ')}, which guardrails.withhold_env keeps from it`]
    : [];
  if (trial.rule === 'proof' || !base || result.timedOut || signal?.aborted) return facts;
  const without = await ground.runAtBase({ ...trial, retries: 0 }, base).catch(() => undefined);
  if (!without) return facts;
  return [
    `it ${passes(without) ? 'passes' : 'also fails'} without the dispute's changes, at ${shortId(base)}`,
    ...facts,
  ];
}

/** Node and the JVM print these below the message that says why a proof fails. */
const STACK_FRAME = /^[ \t]+at .*\n/gm;

/** The end of a proof's output, to follow a sentence. */
export function quoteOutput({ tail }: TrialResult): string {
  const lines = lastLines(tail.replace(STACK_FRAME, ''));
  return lines && `:\n${indent(lines, '  | ')}`;
}

function describeSuccess(trial: Trial, result: TrialResult): string | undefined {
  const { flaky, code } = result;
  if (trial.rule === 'checks') return flaky ? describeFlaky(trial.command, flaky) : undefined;
  if (trial.when !== 'raised') return undefined;
  return `the proof of ${trial.objection.id} fails, as it must (exit ${code})${quoteOutput(result)}`;
}

/** Runs the trials one after the other, and gives all that is wrong. */
export async function judgeTrials(
  repo: Repo,
  config: Config,
  trials: Trial[],
  ground: TrialGround,
  options: TrialOptions,
): Promise<Problem[]> {
  const problems: Problem[] = [];
  for (const trial of await leaveOutUntouched(repo, trials, options)) {
    options.onStart?.(trial);
    const result = await ground.run(trial);
    const facts = judgeResult(trial, result) && (await explainFailure(config, trial, result, ground, options));
    const problem = facts && judgeResult(trial, result, [...facts, ...(ground.facts ?? [])]);
    const note = problem ? undefined : describeSuccess(trial, result);
    if (problem) problems.push(problem);
    if (note) options.onNote?.(note);
  }
  return problems;
}

/** A proof's test lies at its path, whatever the work has there. */
export const placeTest = async (repo: Repo, tree: string, trial: Trial): Promise<string> =>
  trial.rule === 'proof' && trial.test
    ? editTree(repo, tree, { [trial.test.path]: await entryAt(repo, tree, trial.test.file) })
    : tree;

/** Runs one trial in a seat at `head`, where no runner does it. A proof's test lies at its path there. */
export async function runInSeat(
  repo: Repo,
  config: Config,
  trial: Trial,
  { head, tree, signal = new AbortController().signal, ...options }: TrialSetting & { head: string; tree?: string },
): Promise<TrialResult> {
  listSecrets(repo, config);
  const seats = new Seats(repo, { signal, warn: () => {}, during: (_, body) => body() });
  try {
    const files = await placeTest(repo, tree ?? (await readCommit(repo, head)).tree, trial);
    const seat = await seats.open({ name: '_trials', number: 0, branch: 'refs/heads/base', head, tree: files, config });
    return await runTrial(seat, config, trial, { ...options, signal, home: repo });
  } finally {
    seats.close();
  }
}

/** By hand a trial runs in the work tree, unless it has a test to put there. `tree` is HEAD's unless it is given. */
export async function runByHand(repo: Repo, config: Config, trial: Trial, options: TrialOptions): Promise<TrialResult> {
  if (trial.rule === 'checks' || !trial.test) return runTrial(repo, config, trial, options);
  return runInSeat(repo, config, trial, { ...options, head: (await readCommit(repo, 'HEAD')).id });
}

/** Judges the trials on the work tree. Where a runner is playing, it runs those of a commit, and remembers their results. */
export async function runTrials(
  repo: Repo,
  config: Config,
  trials: Trial[],
  given: TrialOptions = {},
): Promise<Problem[]> {
  if (trials.length === 0) return [];
  if (given.tree && findRequestFolder(repo)) {
    for (const trial of trials) given.onStart?.(trial);
    const { notes, problems } = await askRunner<TrialAnswer>(repo, { kind: 'trials', tree: given.tree, trials });
    for (const note of notes) given.onNote?.(note);
    return problems;
  }
  listSecrets(repo, config);
  const options = { ...given, base: given.base ?? (await findDiffBase(repo, 'HEAD')) };
  const ground: TrialGround = {
    run: (trial) => runByHand(repo, config, trial, options),
    runAtBase: (trial, base) => runInSeat(repo, config, trial, { ...options, head: base, tree: undefined }),
  };
  return judgeTrials(repo, config, trials, ground, options);
}

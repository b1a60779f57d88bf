import { Failure } from '../base/errors.js';
import { listOf, shortId } from '../base/text.js';
import { hiddenChanges } from '../git/hidden-changes.js';
import { type Commit, findCommit } from '../git/objects.js';
import type { Repo } from '../git/repo.js';
import { uncommitted } from '../git/work-tree.js';
import { isBinding, ledgerOf } from '../protocol/ledger.js';
import { standingTrials, type Trial } from '../protocol/rules/trials.js';
import type { Dispute } from '../protocol/state.js';
import type { Folder } from '../record/state.js';
import { readDispute } from '../record/state.js';
import type { Config } from '../schema/types.js';
import { runTrials, type TrialOptions } from '../seat/trials.js';
import { withRecordFolder } from './record-proofs.js';
import type { LintReport, Warning } from './report.js';

export interface LintOptions {
  requireDone?: boolean;
  /** Present when the checks and proofs are to be run. */
  run?: TrialOptions;
}

export const nameOfTrial = (trial: Trial): string => (trial.rule === 'checks' ? trial.command : trial.file);

/** Checks and proofs run on the work tree, so it has to be the commit that they speak for. */
export async function requireCheckout(repo: Repo, { id, tree }: Commit): Promise<Warning[]> {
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
export async function tryOut(
  repo: Repo,
  config: Config,
  disputes: Dispute[],
  report: LintReport,
  options: TrialOptions,
) {
  const trials = [
    ...disputes.flatMap(({ name, turns }) => standingTrials(name, ledgerOf(turns, config), { ...config, checks: [] })),
    ...standingTrials('', ledgerOf([], config), config),
  ];
  report.trials.push(...trials.map(nameOfTrial));
  const onNote = (message: string) => report.warnings.push({ message });
  report.problems.push(...(await runTrials(repo, config, trials, { ...options, onNote })));
}

/** Runs the fixed proofs of a landed dispute, whose folder the work tree does not have. */
export async function tryOutRecord(
  repo: Repo,
  config: Config,
  folder: Folder,
  report: LintReport,
  options: TrialOptions,
) {
  const dispute = await readDispute(repo, folder);
  if (!ledgerOf(dispute.turns, config).objections.some(isBinding)) return;
  await withRecordFolder(repo, folder, () => tryOut(repo, { ...config, checks: [] }, [dispute], report, options));
}

import fs from 'node:fs';
import path from 'node:path';
import { Failure } from '../base/errors.js';
import { remove } from '../base/files.js';
import { folderOf, HOME, TURNS } from '../base/paths.js';
import { listOf, shortId } from '../base/text.js';
import { hiddenChanges } from '../git/hidden-changes.js';
import { type Commit, entryAt, findCommit, readCommit } from '../git/objects.js';
import type { Repo } from '../git/repo.js';
import { git } from '../git/run.js';
import { withOwnIndex } from '../git/snapshot.js';
import { uncommitted } from '../git/work-tree.js';
import { isBinding, ledgerOf } from '../protocol/ledger.js';
import { standingTrials, type Trial } from '../protocol/rules/trials.js';
import type { Dispute } from '../protocol/state.js';
import { type Folder, readDispute } from '../record/state.js';
import type { Config } from '../schema/types.js';
import { runTrials, type TrialOptions } from '../seat/trials.js';
import type { LintReport, Warning } from './report.js';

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

export interface LintOptions {
  requireDone?: boolean;
  /** Present when the checks and proofs are to be run. */
  run?: TrialOptions;
}

type Trying = TrialOptions & { report: LintReport };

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
export async function tryOut(repo: Repo, config: Config, disputes: Dispute[], { report, ...options }: Trying) {
  const trials = [
    ...disputes.flatMap(({ name, turns }) => standingTrials(name, ledgerOf(turns, config), { ...config, checks: [] })),
    ...standingTrials('', ledgerOf([], config), config),
  ];
  report.trials.push(...trials.map(nameOfTrial));
  const onNote = (message: string) => report.warnings.push({ message });
  report.problems.push(...(await runTrials(repo, config, trials, { ...options, onNote })));
}

/** Runs the fixed proofs of a landed dispute, whose folder the work tree does not have. */
export async function tryOutRecord(repo: Repo, config: Config, folder: Folder, trying: Trying) {
  const dispute = await readDispute(repo, folder);
  if (!ledgerOf(dispute.turns, config).objections.some(isBinding)) return;
  await withRecordFolder(repo, folder, () => tryOut(repo, { ...config, checks: [] }, [dispute], trying));
}

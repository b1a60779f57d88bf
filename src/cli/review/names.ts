// Which review a command means.

import { Option } from 'commander';
import { Failure } from '../../base/errors.js';
import { numberOfRequest } from '../../forge/address.js';
import { findCommit } from '../../git/objects.js';
import { shortName } from '../../git/refs.js';
import type { Repo } from '../../git/repo.js';
import { tryGit } from '../../git/run.js';
import { listKeptNames } from '../../record/catalog.js';
import { unguarded } from '../../record/rescue.js';
import { fullNameOf, listFormerNames } from '../../record/review-base.js';
import { moveReview } from '../../runner/review/record.js';
import { othersReview, reviewedBranch, reviewRef } from '../../runner/review/work.js';
import { findWorker } from './background.js';

export interface Naming {
  branch?: string;
  pr?: string;
}

export const branchOption = (description: string): Option => new Option('--branch <ref>', description).conflicts('pr');

export const prOption = (description: string): Option => new Option('--pr <number|url>', description);

/** The review's name under refs/disput/reviews/. `--branch` may name a ref that is gone by now, or a commit. */
export function nameReview(repo: Repo, { branch, pr }: Naming): string {
  if (pr !== undefined) return othersReview('pr', String(numberOfRequest(pr)));
  if (branch === undefined) return reviewedBranch(repo);
  const commit = () => tryGit(repo, ['rev-parse', '-q', '--verify', '--end-of-options', branch]).stdout.trim();
  const name = othersReview('branch', shortName(fullNameOf(repo, branch) || commit() || branch));
  if (tryGit(repo, ['check-ref-format', reviewRef(name)]).code === 0) return name;
  throw new Failure(`"${branch}" is no branch or commit`, 'name one, as in: --branch origin/topic');
}

/** Gives the checked-out branch the review that it had under a former name. */
export async function followRename(repo: Repo): Promise<void> {
  const names = listKeptNames(repo, 'reviews');
  const branch = names.length ? reviewedBranch(repo) : 'HEAD';
  if (branch === 'HEAD' || names.every((name) => name === branch)) return;
  const own = await findCommit(repo, reviewRef(branch));
  for (const { name, date } of listFormerNames(repo, branch)) {
    if (name === branch || (own && own.date >= date)) return;
    const review = await findCommit(repo, reviewRef(name));
    const worker = findWorker(repo, name);
    // A later review belongs to another branch that has taken the name.
    if (!review || (review.date > date && (await findCommit(repo, `refs/heads/${name}`)))) continue;
    if (worker)
      throw new Failure(
        `this branch's review is still running under the name ${name} (process ${worker})`,
        'try again when it has ended',
      );
    moveReview(repo, branch, review.id, own?.id);
    // The move has deleted it if one name is a folder of the other.
    if (listKeptNames(repo, 'reviews').includes(name)) unguarded(repo, ['update-ref', '-d', reviewRef(name)]);
    return;
  }
}

// Which review a command means.

import fs from 'node:fs';
import { Option } from 'commander';
import { Failure, oneLine, shellQuote } from '../../base/messages.js';
import { numberOfRequest } from '../../forge/forge.js';
import { localBranches, resolveId, shortName } from '../../git/refs.js';
import { findCommit, openRepo, type Repo, readCommit, tryGit } from '../../git/repo.js';
import type { Dispute } from '../../protocol/state.js';
import { listKeptNames } from '../../record/catalog.js';
import { unguarded } from '../../record/layout.js';
import { fullNameOf, listFormerNames } from '../../record/review-base.js';
import { type DueTurn, readCheckout, stateAt } from '../../record/state.js';
import { findOpenReview, moveReview } from '../../runner/review/record.js';
import { optionOfReview, othersReview, reviewedBranch, reviewRef } from '../../runner/review/work.js';
import { note } from '../command.js';
import { findWorker } from './background.js';
import { withQuestions } from './replies.js';

// Which dispute or review `decide` acts on.

export interface OpenDispute {
  /** A branch's short name, or a review's name. */
  name: string;
  dispute: Dispute;
  /** Absent for a dispute on a branch. */
  review?: DueTurn;
  /** The work tree that has the branch checked out, if one has. */
  repo?: Repo;
}

const waits = ({ dispute }: OpenDispute): boolean =>
  dispute.turns.at(-1)?.next === 'USER' || dispute.problems.length > 0;

function describe(target: OpenDispute): string {
  const { name, dispute, review } = target;
  const [first, last] = [dispute.turns[0], dispute.turns.at(-1)];
  const state = waits(target) ? `waits for you${last?.question ? `: ${last.question}` : ''}` : 'has asked nothing';
  const place = optionOfReview(name)?.[1] ?? name;
  return oneLine(`the ${review ? 'review' : 'dispute'} "${first?.task ?? dispute.name}" on ${place}, which ${state}`);
}

/** Every open dispute and review of this clone. One on a branch goes before that branch's review. */
async function listOpen(here: Repo): Promise<OpenDispute[]> {
  const places = new Map(localBranches(here).map(({ ref, id, worktree }) => [shortName(ref), { id, worktree }]));
  const current = reviewedBranch(here);
  const reviews = listKeptNames(here, 'reviews');
  const found: OpenDispute[] = [];
  for (const name of new Set([current, ...places.keys(), ...reviews.filter(optionOfReview)])) {
    const { id, worktree } = places.get(name) ?? {};
    const committed = id ? (await stateAt(here, (await readCommit(here, id)).tree)).open[0] : undefined;
    const open = name === current ? (await readCheckout(here)).dispute : committed;
    const review = !open && reviews.includes(name) ? await findOpenReview(here, name) : undefined;
    const dispute = open ?? review?.dispute;
    if (!dispute) continue;
    const elsewhere = name !== current && worktree && fs.existsSync(worktree) ? openRepo(worktree) : undefined;
    found.push({ name, dispute, review, repo: name === current ? here : elsewhere });
  }
  return found;
}

async function askWhich(targets: OpenDispute[]): Promise<OpenDispute> {
  const commands = targets.map((target) => {
    const option = (optionOfReview(target.name) ?? ['--branch', target.name]).map(shellQuote).join(' ');
    return `${option} for ${describe(target)}`;
  });
  const unclear = new Failure(
    'the decision could be for more than one dispute',
    ['add one of:', ...commands].join('\n'),
  );
  if (!process.stdin.isTTY) throw unclear;
  note(targets.map((target, index) => `${index + 1}. ${describe(target)}`).join('\n'));
  const chosen = targets[Number(await withQuestions((ask) => ask('Which is the decision for? '))) - 1];
  if (!chosen) throw unclear;
  return chosen;
}

/** The one that is named, else the one that waits for the user. Undefined where none is open here and none waits. */
export async function chooseTarget(repo: Repo, naming: Naming): Promise<OpenDispute | undefined> {
  const open = await listOpen(repo);
  const named = naming.branch ?? naming.pr;
  const here = open.find(({ name }) => name === reviewedBranch(repo));
  if (named !== undefined) {
    const names = [naming.branch && shortName(naming.branch), nameReview(repo, naming)];
    const matches = naming.branch === 'HEAD' && here ? [here] : open.filter(({ name }) => names.includes(name));
    const match = matches.find(waits) ?? matches[0];
    if (!match) throw new Failure(`${named} has no open dispute or review`, '`disput status` lists what is open');
    return match;
  }
  // Whoever stands in a dispute that waits means that one. Each branch's review is answered on its branch.
  if (here && waits(here) && !here.review) return here;
  const isRival = (other: OpenDispute) =>
    waits(other) && other.dispute.name !== here?.dispute.name && !(here && waits(here) && other.review);
  const rivals = open.filter(isRival);
  if (rivals.length === 0) return here;
  if (here || rivals.length > 1) return askWhich([...(here ? [here] : []), ...rivals]);
  note(`deciding ${describe(rivals[0] as OpenDispute)}`);
  return rivals[0];
}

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

  const name = othersReview('branch', shortName(fullNameOf(repo, branch) || resolveId(repo, branch) || branch));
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

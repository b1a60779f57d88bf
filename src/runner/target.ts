// Where accepted turns go: a branch, or a review's ref.

import fs from 'node:fs';
import path from 'node:path';
import { Failure } from '../base/errors.js';
import { remove, statOrNothing } from '../base/files.js';
import { killPoint } from '../base/kill-point.js';
import type { Problem } from '../base/problem.js';
import { listOf, shellQuote, shortId } from '../base/text.js';
import { listChanges } from '../git/changes.js';
import type { Commit } from '../git/objects.js';
import { findCommit, readCommit } from '../git/objects.js';
import { currentBranch, isAncestor, shortName } from '../git/refs.js';
import type { Repo } from '../git/repo.js';
import { openRepo } from '../git/repo.js';
import { git, tryGit } from '../git/run.js';
import { withOwnIndex } from '../git/snapshot.js';
import { findStaleLocks } from '../git/stale-locks.js';
import { alignSubmodules } from '../git/submodules.js';
import { listWorktrees } from '../git/switch.js';
import { stageFiles } from '../git/work-tree.js';
import type { BranchState } from '../record/branch-state.js';
import { readBranchState, readStateAtCommit } from '../record/branch-state.js';
import { unguarded, WITHOUT_HOOKS } from '../record/rescue.js';
import { stateAt } from '../record/state.js';
import type { HomeNote } from '../seat/tamper.js';
import { findTampering } from '../seat/tamper.js';
import type { Run } from './run.js';
import { changeState } from './state.js';
import { Stop } from './stop.js';

export interface Target {
  /** The ref that moves. */
  ref: string;
  /** The branch that the seats show, by its full name. */
  branch: string;
  /** A review's ref is checked out nowhere, and the project's hooks do not run for it. */
  isReview?: boolean;
}

export const branchTarget = (branch: string): Target => ({ ref: branch, branch });

/** Undefined where the commit has no open dispute. */
export const readOpenAt = async (repo: Repo, { branch }: Target, commit: Commit): Promise<BranchState | undefined> =>
  (await stateAt(repo, commit.tree)).open.length ? readStateAtCommit(repo, branch, commit) : undefined;

/** A branch that is not checked out here must exist. */
export const readBranch = async (repo: Repo, branch: string): Promise<BranchState> =>
  branch === currentBranch(repo)
    ? readBranchState(repo)
    : readStateAtCommit(repo, branch, await readCommit(repo, branch));

/** Stages the files that are already as `to` has them, as a config that goes into turn 0 is. Git would not overwrite them. */
async function stageWhatIsThere(place: Repo, from: Commit | undefined, to: Commit): Promise<void> {
  const changes = await listChanges(place, to.tree, from ? [from.tree] : []);
  const isFile = (file: string) => statOrNothing(path.join(place.root, file))?.isDirectory() === false;
  const files = changes.map((change) => change.path).filter(isFile);
  const present = withOwnIndex(place, (env) => {
    stageFiles(place, files, env);
    return git(place, ['write-tree'], { env });
  });
  const differing = new Set((await listChanges(place, to.tree, [present])).map((change) => change.path));
  const same = files.filter((file) => !differing.has(file));
  stageFiles(place, same);
}

/** Moves a branch together with the work tree that has it checked out. No hook runs, since one could come from `to`. */
async function moveCheckout(run: Run, place: Repo, branch: string, from: Commit | undefined, to: Commit) {
  const command =
    !from || to.parents[0] === from.id || isAncestor(place, from.id, to.id)
      ? ['merge', '--ff-only', '--no-autostash', '--no-verify-signatures', '--no-squash', '--no-stat']
      : ['checkout', '-B', shortName(branch)];
  const settings = ['core.quotePath=false', 'submodule.recurse=false', 'maintenance.auto=false'];
  const args = [...WITHOUT_HOOKS, ...settings.flatMap((each) => ['-c', each]), ...command];
  const move = () => {
    const result = tryGit(place, [...args, '-q', '--no-overwrite-ignore', to.id], { env: { LANGUAGE: 'C' } });
    // On a full disk git leaves these half written, and the next run would take them for the person's edits.
    const cut = result.stderr.match(/(?<=^error: unable to write file ).+/gm) ?? [];
    for (const file of cut) remove(path.join(place.root, file));
    if (cut.length) throw new Failure(`git cannot write ${listOf(cut)}`, `free some disk space, then: ${run.again}`);
    return result;
  };
  let result = move();
  if (result.code !== 0 && (await findStaleLocks(place, branch)).length === 0) {
    await stageWhatIsThere(place, from, to);
    result = move();
  }
  if (result.code === 0) return alignSubmodules(place, from?.id);
  const files = result.stderr.match(/(?<=^\t).+/gm);
  const where = place.root === run.repo.root ? '' : ` in ${place.root}`;
  const kept = `the turn is kept, and is not played again: ${run.again}`;
  if (!files)
    throw new Stop('in-the-way', `git cannot move ${shortName(branch)}${where}`, `${result.stderr.trim()}\n${kept}`);
  // With --all it also takes a file that git ignores.
  const stash = ['git', ...(process.cwd() === place.root ? [] : ['-C', place.root]), 'stash', 'push', '--all', '--'];
  const fix = `move it away, or put it aside with: ${[...stash, ...files].map(shellQuote).join(' ')}\n${kept}`;
  throw new Stop('in-the-way', `your uncommitted ${listOf(files)}${where} would be overwritten`, fix);
}

/** Moves the target from one commit to another. An edit of the person's that is in the way stops it. */
export async function moveTarget(run: Run, { ref, isReview }: Target, from: Commit | undefined, to: Commit) {
  const { repo } = run;
  const folder = !isReview && listWorktrees(repo).find(({ branch }) => branch === ref)?.folder;
  if (folder && fs.existsSync(folder))
    await moveCheckout(run, folder === repo.root ? repo : openRepo(folder), ref, from, to);
  else unguarded(repo, ['update-ref', '--create-reflog', '-m', 'disput: turn', ref, to.id, from?.id ?? '']);
  killPoint('ref-moved');
}

/** Stops the run for broken rules. The runner repairs nothing, so it never undoes what the person did. */
export function stopForBrokenRules({ emit }: Run, participant: string, problems: Problem[], fix: string): Stop {
  emit({ type: 'rule-broken', participant, problems });
  const rules = [...new Set(problems.map(({ rule }) => rule))].join(', ');
  return new Stop('broken', `a rule was broken in ${participant}'s turn (${rules})`, fix);
}

/** Throws if the target has left `head`, or the hooks or git's config have changed at home. */
export async function assertHomeUntouched(run: Run, { ref }: Target, head: Commit, who: string, note?: HomeNote) {
  const { repo } = run;
  const problems = note ? findTampering(repo, note) : [];
  const tip = await findCommit(repo, ref);
  if (tip?.id !== head.id) {
    const message = `${shortName(ref)} was ${tip ? `moved to ${shortId(tip.id)}` : 'deleted'} behind the runner`;
    problems.push({ rule: 'tamper', message, fix: `the last accepted turn is ${shortId(head.id)}` });
  }
  if (problems.length === 0) return;
  changeState(repo, ref, (state) => delete state.home);
  const fix = `nothing was put back: look at it, and undo it unless it was you; then: ${run.again}`;
  throw stopForBrokenRules(run, who, problems, fix);
}

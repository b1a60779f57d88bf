// `run --worktree`: a dispute on a new branch, with a worktree beside the person's in which they can read it and decide.

import fs from 'node:fs';
import path from 'node:path';
import { remove } from '../base/files.js';
import { Failure, numbered } from '../base/messages.js';
import { killPoint } from '../base/process.js';
import { listRefs, shortName } from '../git/refs.js';
import { type Commit, findCommit, openRepo, type Repo } from '../git/repo.js';
import { hasSubmodules } from '../git/submodules.js';
import { listWorktrees } from '../git/work-tree.js';
import { copyProjectHooks } from '../hooks/install/project-hooks.js';
import { WITHOUT_HOOKS } from '../record/layout.js';
import { type BranchState, readBranchState } from '../record/state.js';
import { isSameText } from '../schema/backlog-item.js';
import type { Config } from '../schema/types.js';
import { chooseTask, type Opening, requireWriter, slugify } from '../turns/users-turn.js';
import { branchTarget, readOpenAt } from './accept.js';
import type { Result } from './dispute.js';
import {
  assertCanPlay,
  ensureHooks,
  findUntoldEnd,
  noteDispute,
  openDispute,
  playOpen,
  takeBranch,
  waitingIn,
} from './dispute.js';
import { type Run, runLongGit } from './run.js';
import { readState } from './state.js';

/** Beside the main work tree: inside it, the project's own tools would find a second copy of every file. */
const worktreesFolder = (repo: Repo): string => `${listWorktrees(repo)[0]?.folder ?? repo.root}.disput`;

/** Git cannot have both a branch `disput` and branches below it. */
export const branchFor = (name: string, branches: Map<string, string>): string =>
  `refs/heads/disput${branches.has('refs/heads/disput') ? '-' : '/'}${name}`;

/** The commit that new branches start from. */
export function requireStart({ head, dispute }: BranchState, option: string): Commit {
  if (!head) throw new Failure(`${option} needs a commit to start from`, 'commit something first');
  if (!dispute) return head;
  const fix = 'play it on with `disput run` alone, or go to the branch that new work starts from';
  throw new Failure(`${option} starts new branches, and a dispute is open on this one`, fix);
}

/** Takes the lock of the branch on which a runner stopped half-way through this task, else of a new one. */
async function reserve(run: Run, task: string): Promise<{ branch: string; folder: string; open?: BranchState }> {
  const { repo } = run;
  const branches = listRefs(repo, 'refs/heads');
  for (let number = 1; ; number++) {
    const name = numbered(slugify(task), number);
    const [branch, folder] = [branchFor(name, branches), path.join(worktreesFolder(repo), name)];
    const tip = await findCommit(repo, branch);
    const open = tip && (await readOpenAt(repo, branchTarget(branch), tip));
    const fits = tip
      ? open && isSameText(open.ledger.turns[0]?.task, task) && !waitingIn(open, run)
      : !fs.existsSync(folder);
    const isUntold = tip && !open && readState(repo, branch).home !== undefined;
    if ((fits || isUntold) && (await run.lock.tryTake(branch))) return { branch, folder, open };
  }
}

/** Checks the branch out, unless some work tree has it. Gives that work tree's folder. */
async function addWorktree(run: Run, branch: string, folder: string, { limits }: Config): Promise<string> {
  const { repo } = run;
  const holder = listWorktrees(repo).find((tree) => tree.branch === branch && fs.existsSync(tree.folder))?.folder;
  // Git writes the index last.
  if (holder && fs.existsSync(path.join(openRepo(holder).gitDir, 'index'))) return holder;
  if (holder === folder) remove(folder);
  // Twice --force takes over the entry of a worktree whose folder is gone, also one that a killed git left locked.
  const add = [...WITHOUT_HOOKS, 'worktree', 'add', '-q', '--force', '--force', folder, shortName(branch)];
  const options = { seconds: Math.max(limits.turn_seconds, 3600), env: { GIT_TERMINAL_PROMPT: '0' } };
  const fault = await runLongGit(run, add, options);
  if (fault) throw new Failure(`git cannot check out ${shortName(branch)} in ${folder}`, fault.output);
  const worktree = openRepo(folder);
  copyProjectHooks(repo, worktree);
  const update = ['submodule', '-q', 'update', '--init', '--recursive'];
  const missing = hasSubmodules(worktree) && (await runLongGit({ ...run, repo: worktree }, update, options));
  if (missing)
    run.emit({ type: 'warning', message: `the submodules are not checked out in ${folder}\n${missing.output}` });
  return folder;
}

/** The worktree stays. The seats are made from the person's own, which has the dependencies. */
export async function playInWorktree(run: Run, opening: Opening): Promise<Result & { folder?: string }> {
  const { repo } = run;
  const here = await readBranchState(repo);
  requireStart(here, '--worktree');
  requireWriter(here.config);
  const item = await chooseTask(repo, opening);
  await assertCanPlay(run, here.config);
  const { branch, folder: wanted, open } = await reserve(run, item.text);
  await takeBranch(run, branch);
  const ended = await findUntoldEnd(run, branch, { task: item.text });
  if (ended) return ended;
  ensureHooks(repo, run);
  const state = open ?? (await openDispute(run, here, branch, { ...opening, task: undefined, item }, true));
  noteDispute(run, state);
  const folder = await addWorktree(run, branch, wanted, state.config);
  killPoint('worktree-added');
  run.emit({ type: 'worktree-ready', branch: shortName(branch), worktree: folder });
  return { ...(await playOpen(run, state)), folder };
}

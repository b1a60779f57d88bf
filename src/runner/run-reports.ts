// What `status` says of the runs in this repository.

import fs from 'node:fs';
import { shellQuote } from '../base/text.js';
import { isAlive } from '../fence/platform/index.js';
import { findCommit } from '../git/objects.js';
import { shortName } from '../git/refs.js';
import type { Repo } from '../git/repo.js';
import { listWorktrees } from '../git/switch.js';
import { REFS } from '../record/layout.js';
import { listRescued } from '../record/rescue.js';
import { stateAt } from '../record/state.js';
import type { RunRecord } from './lock.js';
import { listEndedRuns, listRuns, logFile } from './lock.js';
import { findRelayOptions, readState } from './state.js';
import type { Reason } from './stop.js';

const SETTLED: string[] = ['done', 'user', 'by-hand', 'elsewhere'];

/** The command that takes up a run's work, from the work tree that asks. Null if it is done, or if it waits for a person and is no relay. */
async function findResume(repo: Repo, run: RunRecord, reason: Reason | 'killed'): Promise<string | null> {
  const { root, again, branch, dispute = '', findsBranch } = run;
  const enter = (folder: string) => (folder === repo.root ? [] : [`cd ${shellQuote(folder)}`]);
  const tip = branch ? await findCommit(repo, branch) : undefined;
  const isOpen = (await stateAt(repo, tip?.tree)).open[0]?.name === dispute;
  // A bare `disput run` would play the other machines' participants, and push nothing.
  const isUnfinished = !SETTLED.includes(reason) || (reason !== 'done' && findRelayOptions(repo, branch, dispute));
  if (!isUnfinished) return null;
  if (findsBranch && (isOpen || !dispute || reason === 'killed')) return [...enter(root), again].join(' && ');
  if (!isOpen) return null;
  const holder = listWorktrees(repo).find((tree) => tree.branch === branch && fs.existsSync(tree.folder));
  const go = holder ? enter(holder.folder) : [`git switch ${shellQuote(shortName(branch))}`];
  return [...go, again.replace(/ --(all|worktree)\b.*/, '')].join(' && ');
}

async function reportOf(repo: Repo, run: RunRecord, isEnded: boolean) {
  const alive = !isEnded && isAlive(run);
  // Between two items of --all, the stop is only that of the last item.
  const stop = isEnded || (alive && !run.findsBranch) ? run.stop : undefined;
  const reason: Reason | 'killed' | null = stop?.reason ?? (alive ? null : 'killed');
  const seats = Object.values(readState(repo, run.branch).seats).flatMap(({ root, writes }) => (writes ? root : []));
  return {
    alive: reason === null,
    pid: reason === null ? run.pid : null,
    branch: shortName(run.branch),
    worktree: run.root,
    at: stop?.at ?? run.since,
    reason,
    message: stop?.message ?? (alive ? 'playing' : 'killed before it could stop'),
    log: logFile(repo, run.id),
    resume: reason && (await findResume(repo, run, reason)),
    /** Those that hold the partial work of its turn. */
    seats: seats.filter((root) => fs.existsSync(root)),
  };
}

/** What happened while the user was away. `runner` is this work tree's if one is alive or was killed, else the repository's latest. */
export async function readRunnerStatus(repo: Repo) {
  const onBranches = (runs: RunRecord[]) => runs.filter(({ branch }) => !branch.startsWith(`${REFS.all}/`));
  const registered = await Promise.all(onBranches(listRuns(repo)).map((run) => reportOf(repo, run, false)));
  const [ended] = onBranches(listEndedRuns(repo)).sort(
    (a, b) => Date.parse(b.stop?.at ?? '') - Date.parse(a.stop?.at ?? ''),
  );
  const all = [...registered, ...(ended ? [await reportOf(repo, ended, true)] : [])].sort(
    (a, b) => Date.parse(b.at) - Date.parse(a.at),
  );
  const own = all.filter((run) => registered.includes(run) && run.worktree === repo.root);
  const runner = own.find(({ alive }) => alive) ?? own[0] ?? all.find(({ alive }) => alive) ?? all[0];
  return {
    runner: runner ?? null,
    otherRunners: registered.filter((other) => other !== runner),
    /** Newest first. */
    rescued: listRescued(repo),
  };
}

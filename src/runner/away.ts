import path from 'node:path';
import { entriesOf } from '../git/disk.js';
import { shortName } from '../git/refs.js';
import type { Repo } from '../git/repo.js';
import { listRescued, type Rescued } from '../git/rescued.js';
import { isAlive, type RunRecord, runsOf } from './lock.js';
import type { Reason } from './stop.js';
import { load, logsFolder, save, treeOf } from './store.js';

export interface RunnerReport {
  alive: boolean;
  /** Null once it has stopped. */
  pid: number | null;
  branch: string;
  worktree: string;
  /** When it started if it is alive or was killed, else when it stopped. */
  at: string;
  /** Null while it is alive. */
  reason: Reason | 'killed' | null;
  message: string;
  log: string;
}

export interface AwayReport {
  /** This work tree's runner if one is alive, else the repository's latest. Null if none ever played. */
  runner: RunnerReport | null;
  /** The runners that are alive, or were killed, in other work trees. */
  otherRunners: RunnerReport[];
  /** Newest first. */
  rescued: Rescued[];
}

type Stopped = RunnerReport & { tree: string };

export const logOf = (repo: Repo, id: string): string => path.join(logsFolder(repo), `${id}.log`);

export function recordStop(repo: Repo, id: string, stop: Pick<RunnerReport, 'branch' | 'reason' | 'message'>): void {
  const at = new Date().toISOString();
  const stopped: Stopped = { alive: false, pid: null, ...stop, worktree: repo.root, at, log: '', tree: treeOf(repo) };
  save(path.join(logsFolder(repo), `${id}.stop`), stopped);
}

function stopOf(repo: Repo, id: string): Stopped | undefined {
  const stopped = load<Stopped>(path.join(logsFolder(repo), `${id}.stop`));
  return stopped && { ...stopped, log: logOf(repo, id) };
}

function reportOf(repo: Repo, run: RunRecord): Stopped {
  const common = { branch: shortName(run.branch), worktree: run.root, at: run.since, log: logOf(repo, run.id) };
  const { pid, tree } = run;
  if (isAlive(run)) return { alive: true, pid, ...common, reason: null, message: 'playing', tree };
  const stopped = stopOf(repo, run.id);
  if (stopped?.branch === common.branch) return stopped;
  const message = 'killed before it could stop; `disput run` goes on from there';
  return { alive: false, pid: null, ...common, reason: 'killed', message, tree };
}

/** What happened while the user was away, as plain JSON. */
export function awayReport(repo: Repo): AwayReport {
  const runs = runsOf(repo).filter(({ branch }) => typeof branch === 'string');
  const registered = runs.map((run) => reportOf(repo, run));
  const finished = entriesOf(logsFolder(repo))
    .flatMap((name) => /^(.*)\.stop$/.exec(name)?.[1] ?? [])
    .flatMap((id) => (runs.some((run) => run.id === id) ? [] : (stopOf(repo, id) ?? [])));
  const all = [...registered, ...finished].sort((a, b) => Date.parse(b.at) - Date.parse(a.at));
  const runner = registered.find(({ tree }) => tree === treeOf(repo)) ?? all.find(({ alive }) => alive) ?? all[0];
  const shown = ({ tree: _, ...report }: Stopped): RunnerReport => report;
  return {
    runner: runner ? shown(runner) : null,
    otherRunners: registered.filter((other) => other !== runner).map(shown),
    rescued: listRescued(repo),
  };
}

// What one run leaves for the next on the same branch or review, in one file. No dispute needs it to go on.

import { createHash, randomBytes, randomInt } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Usage } from '../agents/adapter.js';
import { listFolder, loadJson, loadJsonFiles, remove, saveJson, writeWhole } from '../base/files.js';
import { Failure } from '../base/messages.js';
import { isAlive, platform } from '../fence/platform/index.js';
import { currentBranch, shortName } from '../git/refs.js';
import type { Repo } from '../git/repo.js';
import { sharedPath } from '../record/layout.js';
import type { HomeNote } from '../seat/tamper.js';
import type { Reason } from './events.js';
import type { Controls } from './run.js';

// A run's record. In `runs/` it is the lock on a branch or a review, and once the run has ended it lies beside its log.

export interface RunRecord {
  id: string;
  pid: number;
  /** Tells the process from a later one with the same pid. */
  birth?: string;
  /** The ref that it plays on. */
  branch: string;
  root: string;
  since: string;
  /** The command that takes up its work. */
  again: string;
  /** True if that command finds its branch by itself, as with --all and --worktree. */
  findsBranch?: boolean;
  dispute?: string;
  stop?: { reason: Reason; message: string; at: string };
}

export const logFile = (repo: Repo, id: string): string => sharedPath(repo, 'logs', `${id}.log`);

const lockFile = (repo: Repo, id: string) => sharedPath(repo, 'runs', `${id}.json`);

const listRecords = (repo: Repo, folder: 'runs' | 'logs'): RunRecord[] =>
  loadJsonFiles<RunRecord>(sharedPath(repo, folder)).filter(
    ({ id, branch }) => typeof id === 'string' && typeof branch === 'string',
  );

/** The live runs of every work tree, and the killed ones that no later run has taken over. */
export const listRuns = (repo: Repo): RunRecord[] => listRecords(repo, 'runs');

export const listEndedRuns = (repo: Repo): RunRecord[] => listRecords(repo, 'logs');

export const findRunner = (repo: Repo, ref: string, besides?: string): RunRecord | undefined =>
  listRuns(repo).find((run) => run.id !== besides && run.branch === ref && isAlive(run));

const playing = ({ branch, pid }: RunRecord) =>
  new Failure(
    `a runner is already playing on ${shortName(branch)} (process ${pid})`,
    'wait for it (see `disput status`), stop it with Ctrl-C, or play beside it with `disput run --worktree`',
  );

export function assertNoRunner(repo: Repo): void {
  const rival = findRunner(repo, currentBranch(repo) ?? 'HEAD');
  if (rival) throw playing(rival);
}

/** Ids begin with the time. */
export const newRunId = (): string =>
  `${new Date().toISOString().replace(/[-:.]/g, '')}-${randomBytes(3).toString('hex')}`;

const RUNS_KEPT = 10;

export class Lock {
  readonly record: RunRecord;

  /** With the id of a lock that another process has taken, it goes on in that one's place. */
  constructor(
    private readonly repo: Repo,
    given: Pick<RunRecord, 'again' | 'findsBranch'> & Partial<RunRecord>,
  ) {
    const own = { pid: process.pid, birth: platform.birth(process.pid), root: repo.root };
    this.record = { branch: '', since: new Date().toISOString(), ...own, ...given, id: given.id ?? newRunId() };
  }

  note(changes: Partial<RunRecord>): void {
    saveJson(lockFile(this.repo, this.record.id), Object.assign(this.record, changes));
  }

  /**
   * Moves the lock to a ref, unless a live run has that. Each contender writes its own file and then looks for
   * another's, so no stale file is ever fought over.
   */
  async tryTake(ref: string): Promise<boolean> {
    const { repo, record } = this;
    while (record.branch !== ref) {
      if (findRunner(repo, ref, record.id)) return false;
      this.note({ branch: ref, dispute: undefined, stop: undefined });
      if (!findRunner(repo, ref, record.id)) break;
      this.note({ branch: '' });
      await sleep(randomInt(10, 100));
    }
    for (const { id, branch } of listRuns(repo).filter((run) => !isAlive(run)))
      if (branch === ref || !branch) remove(lockFile(repo, id));
    return true;
  }

  async take(ref: string): Promise<void> {
    while (!(await this.tryTake(ref))) {
      const rival = findRunner(this.repo, ref, this.record.id);
      if (rival) throw playing(rival);
    }
  }

  /** Keeps the record of a run that has told why it stopped, and forgets the oldest runs. */
  release(): void {
    const { repo, record } = this;
    const names = listFolder(sharedPath(repo, 'logs'));
    const idOf = (name: string) => name.split('.')[0];
    const kept = [...[...new Set(names.map(idOf))].slice(-RUNS_KEPT), ...listRuns(repo).map(({ id }) => id)];
    for (const name of names) if (!kept.includes(idOf(name))) remove(sharedPath(repo, 'logs', name));
    // A rename needs no room on a full disk.
    const [from, to] = [lockFile(repo, record.id), sharedPath(repo, 'logs', `${record.id}.json`)];
    if (record.stop && [from, path.dirname(to)].every(fs.existsSync)) fs.renameSync(from, to);
    else remove(from);
  }
}

/** A participant's work on a turn, before it is completed and accepted. */
export interface Draft {
  participant: string;
  /** The commit that its seat was at, and that commit's turn. */
  base: string;
  after: number;
  tree: string;
  /** Present if the agent committed. */
  message?: string;
  /** What it merges. */
  merging: string[];
  usage: Usage;
  seconds: number;
  /** For a participant with a key: a commit that the key has signed, and that names all the above. */
  signature?: string;
}

/** A seat that may hold partial work. */
export interface SeatInUse {
  root: string;
  head: string;
  writes: boolean;
  /** Why the last attempt did not count. */
  feedback?: string;
  /** What it spent, if the agent came to the end of its work. */
  ended?: Pick<Draft, 'usage' | 'seconds'>;
}

interface RunState {
  /** By participant. A draft stays until its turn is on the branch, so that none is paid for twice. */
  drafts: Record<string, Draft>;
  seats: Record<string, SeatInUse>;
  /** The hooks and git's config as they were. Present while a run plays, and so after a kill. */
  home?: HomeNote;
  /** The last commit that this clone knows the remote to have had. */
  synced?: string;
  /** Present if the dispute's latest run here had --as or --sync. */
  relay?: { dispute: string; options: Pick<Controls, 'as' | 'sync' | 'wait'> };
}

const fileOf = (repo: Repo, ref: string) =>
  sharedPath(repo, 'state', `${createHash('sha1').update(ref).digest('hex')}.json`);

export const readState = (repo: Repo, ref: string): RunState => ({
  drafts: {},
  seats: {},
  ...loadJson<RunState>(fileOf(repo, ref)),
});

export function changeState(repo: Repo, ref: string, change: (state: RunState) => unknown): void {
  const state = readState(repo, ref);
  change(state);
  writeWhole(fileOf(repo, ref), JSON.stringify(state), { flush: true, mode: 0o600 });
}

export function findRelayOptions(repo: Repo, ref: string, dispute: string) {
  const { relay } = readState(repo, ref);
  return relay?.dispute === dispute ? relay.options : undefined;
}

/** Drops a participant's drafts and seats, those of its parts too, once its turn is accepted. */
export function forgetTurn(repo: Repo, ref: string, participant: string): void {
  changeState(repo, ref, ({ drafts, seats }) => {
    for (const kept of [drafts, seats])
      for (const name of Object.keys(kept)) if (name.split('.')[0] === participant) delete kept[name];
  });
}

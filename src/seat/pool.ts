// Where the seats of a repository lie, who holds each, and when one goes.

import { spawn, spawnSync } from 'node:child_process';
import { createHash, randomInt, randomUUID } from 'node:crypto';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { listFolder, loadJson, remove, saveJson, statOrNothing } from '../base/files.js';
import { isAlive, platform } from '../fence/platform/index.js';
import { type Repo, tryGit } from '../git/repo.js';
import { readSeatLabel } from '../record/layout.js';
import type { SeatCheckout } from './checkout.js';

const MOST_SEATS = 10;
const OLDEST_MS = 7 * 24 * 3600 * 1000;

/** What the runner knows of a seat. It lies in the seat's folder, outside the repository in which an agent works. */
export interface SeatState {
  root: string;
  branch: string;
  /** Absent until the seat is ready. */
  checkout?: SeatCheckout;
  isWriters: boolean;
  /** The config's `setup`, as text. */
  setup: string;
  /** The files and folders that were copied, or that `setup` made. */
  copies: string[];
  /** Those that go when the call ends. */
  privateCopies: string[];
  /** What is no part of an agent's work. */
  excluded: string[];
  /** The copies that stand for a link, each with the place that the link leads to. */
  followed: Record<string, string>;
}

export const digest = (content: string | Buffer): string =>
  createHash('sha1').update(content).digest('hex').slice(0, 16);
export const folderOfSeat = (seat: Repo): string => path.resolve(seat.root, '..', '..');
export const stateFile = (folder: string): string => path.join(folder, 'state.json');
/** Exists as long as the seat may have private copies. It holds the settings of the remotes, which may have credentials. */
export const privateFolder = (folder: string): string => path.join(folder, 'private');
export const readSeatState = (folder: string): SeatState | undefined => loadJson<SeatState>(stateFile(folder));

const allPools = () => path.resolve(process.env.XDG_CACHE_HOME || path.join(os.homedir(), '.cache'), 'disput', 'seats');

/** Outside the project, whose tools would find a second copy of every file. The seats that a seat opens go with it. */
export const poolOf = (home: Repo): string =>
  readSeatLabel(home) ? path.join(folderOfSeat(home), 'seats') : path.join(allPools(), digest(home.commonDir));

const listSeats = (pool: string) =>
  listFolder(pool).flatMap((name) => (name.startsWith('.') ? [] : path.join(pool, name)));

/** Locks a seat, and gives the lock's file. Each contender writes its own file and then looks for another's. */
function lock(folder: string): string | undefined {
  const [locks, prefix] = [path.join(folder, '..', '.locks'), `${path.basename(folder)}@`];
  const own = path.join(locks, prefix + randomUUID());
  saveJson(own, { pid: process.pid, birth: platform.birth(process.pid) });
  for (const file of listFolder(locks).map((name) => path.join(locks, name))) {
    const holder = loadJson<{ pid: number; birth: string }>(file);
    if (!holder || file === own || !path.basename(file).startsWith(prefix)) continue;
    const isHeld = isAlive(holder);
    remove(isHeld ? own : file);
    if (isHeld) return undefined;
  }
  return own;
}

/** Whether a writer began a turn there that its branch still waits for. */
function hasPartialWork({ isWriters, checkout, branch }: Partial<SeatState> = {}): boolean {
  if (!isWriters || !checkout) return false;
  const query = ['log', '--format=%H', '--grep=^Disput-Turn:', `${checkout.head}..${branch}`, '--'];
  const { code, stdout } = tryGit({ root: '/', isSubmodule: true }, ['--git-dir', checkout.source.commonDir, ...query]);
  return code === 0 && stdout === '';
}

/** Locks the seat of this name that last served `branch`, else any that is free, else a new one. */
export async function claimSeat(pool: string, name: string, branch: string): Promise<{ folder: string; lock: string }> {
  fs.mkdirSync(pool, { recursive: true, mode: 0o700 });
  const nth = (n: number) => path.join(fs.realpathSync(pool), `${name}.${n}`);
  const last = listSeats(fs.realpathSync(pool)).find(
    (folder) => path.parse(folder).name === name && readSeatState(folder)?.branch === branch,
  );
  // Another command's clean-up holds a seat for a moment.
  for (let tries = 0; last && tries < 10; tries++) {
    const file = lock(last);
    if (file) return { folder: last, lock: file };
    await sleep(randomInt(20, 80));
  }
  for (let n = 1; ; n++) {
    const file = lock(nth(n));
    if (file && !hasPartialWork(readSeatState(nth(n)))) return { folder: nth(n), lock: file };
    if (file) remove(file);
  }
}

export const makeWritable = (folder: string): void => fs.chmodSync(folder, fs.statSync(folder).mode | 0o700);

/** Takes a file or folder of a pool out of the way at once. `emptyTrash` deletes the folders. */
export function discard(pool: string, place: string): void {
  const stats = statOrNothing(place);
  if (!stats) return;
  makeWritable(path.dirname(place));
  if (stats.isDirectory()) {
    makeWritable(place);
    fs.renameSync(place, path.join(pool, `.trash-${randomUUID()}`));
  } else fs.unlinkSync(place);
}

/** Moves a seat's files to where no later seat and no tidying touches them, and gives that place. */
export function retireSeat(seat: Repo): string {
  const place = path.join(folderOfSeat(seat), '..', `.kept-${randomUUID()}`);
  fs.renameSync(seat.root, place);
  return place;
}

/** Go's module cache, for one, makes folders that nobody may write to. */
const deleting = (folders: string[]) => [
  '-c',
  'rm -rf "$@" || { chmod -R u+rwX "$@"; rm -rf "$@"; }',
  'sh',
  ...folders,
];

/** What is not gone in a moment is left to a process that nobody waits for. */
function emptyTrash(pool: string): void {
  const listTrash = () =>
    listFolder(pool)
      .flatMap((name) => (name.startsWith('.trash-') ? path.join(pool, name) : []))
      .slice(0, 1000);
  if (listTrash().length) spawnSync('rm', ['-rf', ...listTrash()], { stdio: 'ignore', timeout: 30 });
  if (listTrash().length) spawn('sh', deleting(listTrash()), { cwd: '/', stdio: 'ignore', detached: true }).unref();
}

function dropPrivateCopies(pool: string, folder: string): void {
  const { root = '', privateCopies = [] } = readSeatState(folder) ?? {};
  for (const place of privateCopies.flatMap((name) => [path.join(root, name), path.join(folder, 'made', name)])) {
    // An agent may have put a link in place of a folder above it.
    if (statOrNothing(place) && fs.realpathSync(path.dirname(place)) === path.dirname(place)) discard(pool, place);
  }
  remove(privateFolder(folder));
}

/** Of the seats that no live process holds, removes the private copies, and the seats that are too many or too old. */
function tidy(pool: string): void {
  const seats = listSeats(pool)
    .map((folder) => ({ folder, age: Date.now() - (statOrNothing(folder)?.mtimeMs ?? 0) }))
    .sort((a, b) => a.age - b.age);
  for (const [rank, { folder, age }] of seats.entries()) {
    const isSpare = rank >= MOST_SEATS || age > OLDEST_MS;
    try {
      const file = (isSpare || fs.existsSync(privateFolder(folder))) && lock(folder);
      if (!file) continue;
      if (isSpare && !hasPartialWork(readSeatState(folder))) discard(pool, folder);
      else dropPrivateCopies(pool, folder);
      remove(file);
    } catch {
      // The cache may be read-only here, as in an agent's sandbox. That must not cost a command its result.
    }
  }
  emptyTrash(pool);
}

export const sweepPrivateCopies = (home: Repo): void => tidy(poolOf(home));

/** All pools, since no command runs any more in a repository that was deleted. */
export function tidyPools(home: Repo): void {
  for (const pool of new Set([poolOf(home), ...listSeats(allPools())])) tidy(pool);
}

/** Gives the folders of the seats that stay, since a live process holds them. */
export function removeAllSeats(home: Repo): string[] {
  const seats = listSeats(poolOf(home));
  const held = seats.filter((folder) => !lock(folder));
  spawnSync('sh', deleting(held.length ? seats.filter((folder) => !held.includes(folder)) : [poolOf(home)]));
  return held;
}

/** Whether a seat was given any dependencies. */
export function hasDependencies(seat: Repo): boolean {
  const { copies = [], privateCopies = [] } = readSeatState(folderOfSeat(seat)) ?? {};
  return copies.length > privateCopies.length;
}

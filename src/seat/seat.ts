import { createHash } from 'node:crypto';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { saveJson } from '../base/files.js';
import { runTool } from '../base/tools.js';
import type { Repo } from '../git/repo.js';
import { ownPath } from '../record/layout.js';
import type { SeatLabel } from '../record/seat.js';
import { readSeatLabel } from '../record/seat.js';
import type { Guardrails } from '../schema/types.js';
import { checkOut } from './checkout.js';
import { copyDependencies } from './dependencies.js';
import { listOrigins } from './environment.js';

/** The folder for the seats of one owner, such as a work tree's runner. In the project, its tools would find a second copy of every file. */
export function seatsFolder(owner: string): string {
  const cache = process.env.XDG_CACHE_HOME || path.join(os.homedir(), '.cache');
  return path.join(cache, 'disput', 'seats', createHash('sha1').update(owner).digest('hex').slice(0, 16));
}

export interface Seating extends Omit<SeatLabel, 'origins'> {
  /** Where the objects are, if not in the work tree that the seat stands in for. */
  source?: Repo;
  /** What the files hold, if not what `head` does. */
  tree?: string;
  /** False where `setup` brings the dependencies. */
  copies: boolean;
  /** Files to copy although git does not ignore them. */
  also?: string[];
  signal?: AbortSignal;
}

/** The repository in a seat's folder. It has the project's own name, which some tools go by. */
export function seatIn(folder: string, origin: Repo): Repo {
  const root = path.join(folder, 'tree', path.basename(origin.root));
  return { root, gitDir: path.join(root, '.git'), commonDir: path.join(root, '.git') };
}

/** Makes a seat in `folder`, or brings the one that is there up to date. Also gives the ignored files that it could not copy. */
export async function prepareSeat(
  origin: Repo,
  folder: string,
  seating: Seating,
): Promise<{ seat: Repo; leftOut: string[] }> {
  const { source = origin, tree, copies, also, signal, ...label } = seating;
  fs.mkdirSync(folder, { recursive: true, mode: 0o700 });
  const indexes = fs.realpathSync(folder);
  const seat = seatIn(indexes, origin);
  const submodules = await checkOut({
    source,
    origin: origin.root,
    root: seat.root,
    indexes,
    branch: label.branch,
    head: label.head,
    tree: tree ?? label.head,
    signal,
  });
  saveJson(ownPath(seat, 'seat.json'), {
    ...label,
    origins: [origin.root, ...listOrigins(origin)],
  } satisfies SeatLabel);
  return {
    seat,
    leftOut: copies
      ? await copyDependencies(origin, seat, path.join(indexes, 'copied'), { also, submodules, signal })
      : [],
  };
}

/** Go's module cache, for one, makes folders that nobody may write to. */
export async function removeSeats(folder: string): Promise<void> {
  if (!fs.existsSync(folder)) return;
  await runTool('sh', ['-c', 'rm -rf "$0" || { chmod -R u+rwX "$0"; rm -rf "$0"; }', folder], { cwd: '/' });
}

/** What a seat may not read is what the person's work tree may not, in both places. */
export function guardrailsIn(repo: Repo, guardrails: Guardrails): Guardrails {
  const { sandbox } = guardrails;
  if (typeof sandbox !== 'object' || !sandbox.deny_read) return guardrails;
  const relative = sandbox.deny_read.filter((file) => !/^[~/]/.test(file));
  const there = (readSeatLabel(repo)?.origins ?? []).flatMap((origin) =>
    relative.map((file) => path.join(origin, file)),
  );
  return { ...guardrails, sandbox: { ...sandbox, deny_read: [...sandbox.deny_read, ...there] } };
}

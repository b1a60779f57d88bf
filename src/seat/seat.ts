import path from 'node:path';
import type { Repo } from '../git/repo.js';
import type { SeatLabel } from '../record/seat.js';
import type { Config } from '../schema/types.js';
import { digest, poolOf } from './pool.js';
import { Seats } from './seats.js';

export { guardrailsIn } from './environment.js';

export const seatsFolder = (owner: string): string => `/nonexistent/${digest(owner)}`;

export interface Seating extends Omit<SeatLabel, 'origins'> {
  source?: Repo;
  tree?: string;
  copies: boolean;
  also?: string[];
  signal?: AbortSignal;
}

const open = new Map<string, Seats>();

export function seatIn(folder: string, origin: Repo): Repo {
  const root = path.join(poolOf(origin), `${path.basename(folder)}.1`, 'tree', path.basename(origin.root));
  return { root, gitDir: path.join(root, '.git'), commonDir: path.join(root, '.git') };
}

export async function prepareSeat(origin: Repo, folder: string, seating: Seating) {
  const signal = seating.signal ?? new AbortController().signal;
  const seats = open.get(folder) ?? new Seats(origin, { signal, warn() {}, during: (_, body) => body() });
  open.set(folder, seats);
  const config = { setup: [] } as unknown as Config;
  return { seat: await seats.open({ ...seating, name: path.basename(folder), config }), leftOut: [] as string[] };
}

export async function removeSeats(folder: string): Promise<void> {
  for (const [name, seats] of open) if (name.startsWith(folder)) seats.close();
}

import path from 'node:path';
import { restoreCommand } from '../git/rescued.js';
import { setAside } from '../git/set-aside.js';
import { type Belongings, type Pending, rescueLabelOf } from './pending.js';
import type { Run } from './run.js';

/** Tells whether an untracked file is the person's. */
export function staysIn({ untracked, ignored }: Belongings): (file: string) => boolean {
  const known = new Set([...untracked, ...ignored]);
  const inside = (file: string): boolean => {
    const folder = path.posix.dirname(file);
    return folder !== '.' && (known.has(`${folder}/`) || inside(folder));
  };
  return (file) => known.has(file) || inside(file);
}

/** Moves what the turn left uncommitted to a rescue ref. */
export function clearLeftovers(run: Run, pending: Pending): void {
  const what = `what ${pending.participant} left uncommitted in turn ${pending.number} of ${pending.dispute}`;
  for (const ref of setAside(run.repo, { label: rescueLabelOf(pending), what, stays: staysIn(pending) })) {
    run.say(`set aside what ${pending.participant} left uncommitted; to get it back: ${restoreCommand(ref)}`);
  }
}

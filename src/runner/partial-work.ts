// A writer's partial work stays in its seat. When the dispute has gone on without it, it is carried over or set aside.
import path from 'node:path';
import { writeWhole } from '../base/files.js';
import { HOME } from '../base/paths.js';
import { entryAt, findCommit, readCommit } from '../git/objects.js';
import type { Repo } from '../git/repo.js';
import { records, tryGit } from '../git/run.js';
import { editTree } from '../git/snapshot.js';
import type { DueTurn } from '../record/branch-state.js';
import { identifyCode } from '../record/code.js';
import { unguarded } from '../record/rescue.js';
import { readSeatLabel } from '../record/seat.js';
import { takeWork } from '../seat/work.js';
import { setAside } from './draft.js';
import type { Run } from './run.js';
import type { SeatInUse } from './state.js';
import { changeState, readState } from './state.js';
import type { Target } from './target.js';

/** The files of a seat that an earlier run left, unless that has served another turn since. */
async function readLeft(
  { repo }: Pick<Run, 'repo'>,
  { branch }: Target,
  { root, head }: SeatInUse,
): Promise<string | undefined> {
  const gitDir = path.join(root, '.git');
  const seat = { root, gitDir, commonDir: gitDir };
  const label = readSeatLabel(seat);
  if (label?.head !== head || label.branch !== branch || !(await findCommit(repo, head))) return undefined;
  return (await takeWork(repo, seat).catch(() => undefined))?.files;
}

/** The left code on top of the turn that is due now. If other turns have changed the code, it goes to a rescue ref instead. */
export async function carryOver(run: Run, target: Target, left: SeatInUse, due: DueTurn): Promise<string | undefined> {
  const { repo } = run;
  const files = await readLeft(run, target, left);
  if (!files) return undefined;
  const [was, now, own] = await Promise.all(
    [(await readCommit(repo, left.head)).tree, due.head.tree, files].map((tree) => identifyCode(repo, tree)),
  );
  if (was !== now) return void (await setAside(run, due.next, left.head, files));
  return own === now ? undefined : editTree(repo, files, { [HOME]: await entryAt(repo, due.head.tree, HOME) });
}

/** Moves the partial work of every writer but `next` to rescue refs. */
export async function setPartialWorkAside(
  run: Pick<Run, 'repo' | 'emit'>,
  target: Target,
  next?: string,
): Promise<void> {
  for (const [name, left] of Object.entries(readState(run.repo, target.ref).seats)) {
    if (name === next || !left.writes) continue;
    const files = await readLeft(run, target, left);
    if (files) await setAside(run, name, left.head, files);
    changeState(run.repo, target.ref, ({ seats }) => delete seats[name]);
  }
}

/** Makes an agent's commit in its seat staged work again, a merge included. */
export function uncommit(seat: Repo, branch: string, head: string): void {
  const merged = records(tryGit(seat, ['rev-parse', `${branch}^@`]).stdout).slice(1);
  unguarded(seat, ['update-ref', branch, head]);
  if (merged.length) writeWhole(path.join(seat.gitDir, 'MERGE_HEAD'), `${merged.join('\n')}\n`);
}

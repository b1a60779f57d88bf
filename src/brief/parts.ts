// A reader of one part of a large change sees what a reader of the whole misses.
import path from 'node:path';
import type { Repo } from '../git/repo.js';
import { roleOf } from '../protocol/roles.js';
import { findDiffStart } from '../record/baseline.js';
import type { DueTurn } from '../record/branch-state.js';
import { isTestFile } from '../record/flags/tests.js';
import { commitsByTurn } from '../record/history.js';
import { makeView } from '../turns/view.js';
import { type ChangedFile, readChange } from './change.js';

/** A change of up to this many lines is read whole. */
const LARGE = 500;
const PART_LINES = 400;
/** How far a part's size may stray, as a share of it, so that a folder stays in one part. */
const FOLDER_WORTH = 0.3;

const linesOf = ({ added, removed }: ChangedFile) => added + removed;

/** How many of the files, from the first, make the best part of `wanted` lines. The last file is never among them. */
function findCut(files: ChangedFile[], wanted: number): number {
  let [lines, best, lowest] = [0, 1, Number.POSITIVE_INFINITY];
  for (let cut = 1; cut < files.length && lines < wanted * 2; cut++) {
    const [last, next] = files.slice(cut - 1, cut + 1) as [ChangedFile, ChangedFile];
    lines += linesOf(last);
    const splitsFolder = path.posix.dirname(last.path) === path.posix.dirname(next.path);
    const cost = Math.abs(lines - wanted) / wanted + (splitsFolder ? FOLDER_WORTH : 0);
    if (cost <= lowest) [best, lowest] = [cut, cost];
  }
  return best;
}

/**
 * The paths of at most `most` parts of about 400 lines, or of larger ones. No file is split, and tests and the files that
 * are left out are in no part. A change that is read whole has none.
 */
export function cutIntoParts(files: ChangedFile[], most: number): string[][] {
  // A folder's own files come together, before its subfolders.
  const keyOf = (file: ChangedFile) => `${path.posix.dirname(file.path)}/\0${file.path}`;
  let rest = files
    .filter((file) => !file.leftOut && !isTestFile(file.path) && linesOf(file) > 0)
    .map((file) => ({ ...file, key: keyOf(file) }))
    .sort((a, b) => (a.key < b.key ? -1 : 1));
  const parts: string[][] = [];
  while (rest.length) {
    const lines = rest.reduce((sum, file) => sum + linesOf(file), 0);
    const left = Math.min(most - parts.length, lines > LARGE ? Math.max(Math.round(lines / PART_LINES), 2) : 1);
    const cut = left > 1 ? findCut(rest, lines / left) : rest.length;
    parts.push(rest.slice(0, cut).map((file) => file.path));
    rest = rest.slice(cut);
  }
  return parts.length > 1 ? parts : [];
}

/** The parts in which the turn that is due is read. Only an approver's first look has any. */
export async function planParts(repo: Repo, due: DueTurn): Promise<string[][]> {
  const { config, player, head, dispute } = due;
  const most = player?.parts ?? 1;
  if (most < 2 || !roleOf(config, due.next)?.approves || !makeView(due).firstLook) return [];
  const start = findDiffStart(repo, await commitsByTurn(repo, head.id, dispute.name), dispute.turns[0]);
  return start ? cutIntoParts((await readChange(repo, start, head.id, config)).files, most) : [];
}

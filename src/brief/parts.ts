// A reader of one part of a large change sees what a reader of the whole misses.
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

interface Sized {
  path: string;
  folder: string;
  lines: number;
}

/** How many of the files, from the first, make the best part of `wanted` lines. The last file is never among them. */
function findCut(files: Sized[], wanted: number): number {
  let [lines, best, lowest] = [0, 1, Number.POSITIVE_INFINITY];
  for (let cut = 1; cut < files.length && lines < wanted * 2; cut++) {
    const last = files[cut - 1] as Sized;
    lines += last.lines;
    const cost = Math.abs(lines - wanted) / wanted + (last.folder === files[cut]?.folder ? FOLDER_WORTH : 0);
    if (cost <= lowest) [best, lowest] = [cut, cost];
  }
  return best;
}

const sumLines = (files: Sized[]) => files.reduce((sum, { lines }) => sum + lines, 0);

/**
 * The paths of at most `most` parts of about 400 lines, or of larger ones. No file is split, and tests and the files that
 * are left out are in no part. A change that is read whole has none.
 */
export function cutIntoParts(files: ChangedFile[], most: number): string[][] {
  const rest = files
    .filter(({ path, leftOut, added, removed }) => !leftOut && added + removed > 0 && !isTestFile(path))
    .map(({ path, added, removed }) => ({
      path,
      folder: path.slice(0, path.lastIndexOf('/') + 1),
      lines: added + removed,
    }))
    // A folder's own files come together, before its subfolders.
    .sort((a, b) => Number(a.folder > b.folder) - Number(a.folder < b.folder));
  const parts: string[][] = [];
  for (let lines = sumLines(rest); rest.length > 0; ) {
    const left = Math.min(most - parts.length, lines > LARGE ? Math.max(Math.round(lines / PART_LINES), 2) : 1);
    const part = rest.splice(0, left > 1 ? findCut(rest, lines / left) : rest.length);
    parts.push(part.map(({ path }) => path));
    lines -= sumLines(part);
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

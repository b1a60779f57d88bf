import type { TurnFields } from '../schema/types.js';
import { type Ledger, lastTurnOf } from './ledger.js';

/** The paths that an approver left unread before the user's last turn, which excuses them. */
export function listExcused(ledger: Ledger): string[] {
  const answered = lastTurnOf(ledger, 'user')?.turn ?? 0;
  return [...new Set(ledger.turns.flatMap(({ turn, unread = [] }) => (turn < answered ? unread : [])))];
}

const asFolder = (path: string) => `${path.replace(/^\.(\/|$)|\/+$/g, '')}/`;

/** Whether a file is among some paths of `unread`, or in a folder that is. */
export const isAmongPaths = (file: string, paths: string[]): boolean =>
  paths.map(asFolder).some((folder) => folder === '/' || asFolder(file).startsWith(folder));

/** What a turn has left unread with no excuse. With any such path it cannot approve, and asks the user. */
export const listUnread = (ledger: Ledger, { unread = [] }: Partial<TurnFields> = {}): string[] =>
  unread.filter((path) => !isAmongPaths(path, listExcused(ledger)));

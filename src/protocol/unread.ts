import type { TurnFields } from '../schema/types.js';
import { type Ledger, lastTurnOf } from './ledger.js';

/** The paths that an approver left unread before the user's last turn, which excuses them. */
export function listExcused(ledger: Ledger): string[] {
  const answered = lastTurnOf(ledger, 'user')?.turn ?? 0;
  return [...new Set(ledger.turns.flatMap(({ turn, unread = [] }) => (turn < answered ? unread : [])))];
}

/** What a turn has left unread with no excuse. With any such path it cannot approve, and asks the user. */
export function listUnread(ledger: Ledger, { unread = [] }: Partial<TurnFields> = {}): string[] {
  const asFolder = (path: string) => path.replace(/^\.\//, '').replace(/\/*$/, '/');
  const excused = unread.length ? listExcused(ledger).map(asFolder) : [];
  return unread.filter((path) => !excused.some((folder) => asFolder(path).startsWith(folder)));
}

// What a review notes of the person's work, in keys of its turns that no rule reads.

import type { Turn } from '../schema/types.js';

/** What `--base` named. */
export const FOLLOWS = 'x-disput-follows';

/** The commit that was checked out when the author's turn was made. */
export const CHECKED_OUT = 'x-disput-head';

/** Turn 0 has this, as `work`, if nobody gave a task and disput worded one from the work. */
export const TASK_FROM = 'x-disput-task-from';

/** The latest value of a key. */
export const readNote = (turns: (Turn | undefined)[], key: string): string | undefined =>
  turns
    .filter((turn) => turn && (turn.turn === 0 || turn.participant === turns[0]?.author))
    .map((turn) => (turn as unknown as Record<string, unknown>)[key])
    .findLast((value) => typeof value === 'string');

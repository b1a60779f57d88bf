import { CONFIG } from '../../base/paths.js';
import type { Problem } from '../../base/problem.js';
import { AUTHOR_ROLE, isAuthors } from '../review.js';
import { participantNamed } from '../roles.js';
import type { TurnStep } from '../step.js';
import { isUsers, placeOf } from '../step.js';

/** `author` is valid only in a review, and takes no name or role from the config. */
export function* author({ turn, now, after, review }: TurnStep): Iterable<Problem> {
  const [opening] = now.turns;
  if (!opening?.author) return;
  if (!review && (turn === opening || isAuthors(turn, opening))) {
    const fix = 'remove it, or run `disput review`, which keeps its own record';
    yield { rule: 'format', message: '"author" is valid only in a review', ...placeOf(opening, 'author'), fix };
  }
  const config = isUsers(turn) ? after.config?.value : undefined;
  const clash = (message: string, fix: string): Problem => ({ rule: 'format', message, file: CONFIG, fix });
  if (config && participantNamed(config, opening.author)) {
    yield clash(`the review's author, ${opening.author}, is a participant in the config`, 'rename the participant');
  }
  if (config?.roles[AUTHOR_ROLE]?.approves) {
    yield clash(`the role "${AUTHOR_ROLE}" approves, but a review needs that name for its writer`, 'rename the role');
  }
}

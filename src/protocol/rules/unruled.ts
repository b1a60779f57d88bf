import type { Problem } from '../../base/problem.js';
import { labelOf, rulingsOwed } from '../ledger.js';
import { asksForHelp, type TurnStep } from '../step.js';

export function* unruled({ turn, now }: TurnStep): Iterable<Problem> {
  if (asksForHelp(turn)) return;
  for (const objection of rulingsOwed(now, turn.participant)) {
    const fix = `add:\n  rulings:\n    - { id: ${objection.id}, ruling: closed }    # or upheld, waived: these need a note`;
    yield { rule: 'unruled', message: `the answer to ${labelOf(objection)} has no ruling`, file: turn.file, fix };
  }
}

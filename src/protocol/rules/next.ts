import type { Problem } from '../../base/problem.js';
import { rightNext } from '../next.js';
import { namesOf, participantNamed } from '../roles.js';
import { asksForHelp, isUsers, placeOf, type TurnStep } from '../step.js';

export function* next({ turn, now, config, role }: TurnStep): Iterable<Problem> {
  const place = () => placeOf(turn, 'next');
  if (isUsers(turn)) {
    if (participantNamed(config, turn.next)) return;
    const fix = `write one of: ${namesOf(config.participants)}${turn.turn > 0 ? ', DONE' : ''}`;
    yield { rule: 'next', message: `the user's turn ${turn.turn} cannot say "next: ${turn.next}"`, ...place(), fix };
    return;
  }
  const right = role && rightNext(now, config);
  if (!right || turn.next === right.next) return;
  if (!asksForHelp(turn)) {
    const message = `"next" is ${turn.next}, but must be ${right.next}: ${right.why}`;
    const fix = `write \`next: ${right.next}\`, or let \`disput turn --finish\` fill it in`;
    yield { rule: 'next', message, ...place(), fix };
  } else if (!turn.question) {
    const fix = `add \`question: "what the user must decide"\`, or write \`next: ${right.next}\``;
    yield { rule: 'format', message: '"next: USER" needs a question', ...place(), fix };
  }
}

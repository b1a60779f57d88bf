import type { Problem } from '../../base/problem.js';
import { answersOwed, changedAfter, copyAnswers, labelOf } from '../ledger.js';
import { isPlanning } from '../plan.js';
import { asksForHelp, placeOf, type TurnStep } from '../step.js';

export function* unanswered({ turn, was, now }: TurnStep): Iterable<Problem> {
  if (asksForHelp(turn)) return;
  const answers = copyAnswers(was.objections, turn.answers ?? []);
  for (const objection of answersOwed(was, turn.participant)) {
    if (answers.some(({ id }) => id === objection.id)) continue;
    const fix = `add:\n  answers:\n    - { id: ${objection.id}, reply: fixed, note: "what changed" }    # or disputed, deferred`;
    yield { rule: 'unanswered', message: `${labelOf(objection)} has no answer`, file: turn.file, fix };
  }
  // While a plan is being agreed, each writer's turn is a new one.
  if (isPlanning(was)) return;
  for (const [index, { id, reply }] of answers.entries()) {
    const objection = was.objections.find((each) => each.id === id);
    if (!objection || reply !== 'fixed') continue;
    const upheld = objection.thread.findLast(({ says }) => says === 'upheld');
    // The user can uphold an objection and change the code in one turn, and that change counts.
    if (changedAfter(now, (upheld ?? objection).turn - 1)) continue;
    const message = `${labelOf(objection)} is "fixed", but no code changed since it was ${upheld ? 'upheld' : 'raised'}`;
    const fix = 'commit the fix with this turn, or reply `disputed`';
    yield { rule: 'unanswered', message, ...placeOf(turn, 'answers', index), fix };
  }
}

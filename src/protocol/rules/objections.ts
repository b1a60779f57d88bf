// The rules `unanswered`, `unruled` and `verdict`: what a turn owes to the objections.

import { listOf, type Problem } from '../../base/messages.js';
import { answersOwed, changedAfter, copyAnswers, labelOf, notClosed, rulingsOwed } from '../ledger.js';
import { isPlanning, listUnread } from '../next.js';
import { asksForHelp, placeOf, type TurnStep } from '../state.js';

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

export function* unruled({ turn, now }: TurnStep): Iterable<Problem> {
  if (asksForHelp(turn)) return;
  for (const objection of rulingsOwed(now, turn.participant)) {
    const fix = `add:\n  rulings:\n    - { id: ${objection.id}, ruling: closed }    # or upheld, waived: these need a note`;
    yield { rule: 'unruled', message: `the answer to ${labelOf(objection)} has no ruling`, file: turn.file, fix };
  }
}

export function* verdict({ turn, role, now }: TurnStep): Iterable<Problem> {
  if (!role?.approves || (!turn.verdict && asksForHelp(turn))) return;
  const blocker = notClosed(now).find(({ by, severity }) => by === turn.participant && severity === 'blocking');
  const unread = listUnread(now, turn);
  if (unread.length && !blocker) {
    const message = `the verdict is "${turn.verdict}", but ${turn.participant} has not read ${listOf(unread)}`;
    const fix = 'read them and remove "unread", or remove the verdict and write `next: USER`';
    if (turn.verdict) yield { rule: 'verdict', message, ...placeOf(turn, 'verdict'), fix };
    return;
  }
  const right = blocker ? 'object' : 'approve';
  if (turn.verdict === right) return;
  const why = blocker
    ? `${labelOf(blocker)} is blocking and not closed`
    : `${turn.participant} has no blocking objection that is not closed`;
  const message = turn.verdict ? `the verdict is "${turn.verdict}", but ${why}` : `the turn has no verdict, and ${why}`;
  const fix = `write \`verdict: ${right}\`, or ${blocker ? `close ${blocker.id}` : 'raise a blocking objection'}`;
  yield { rule: 'verdict', message, ...placeOf(turn, 'verdict'), fix };
}

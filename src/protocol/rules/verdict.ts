import type { Problem } from '../../base/problem.js';
import { listOf } from '../../base/text.js';
import { labelOf, notClosed } from '../ledger.js';
import { asksForHelp, placeOf, type TurnStep } from '../step.js';
import { listUnread } from '../unread.js';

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

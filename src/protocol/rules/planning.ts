import type { Problem } from '../../base/problem.js';
import { isPlanAgreed } from '../next.js';
import { isPlanning } from '../plan.js';
import type { TurnStep } from '../step.js';
import { isUsers, placeOf } from '../step.js';

/** Only the user says `plan`, and only an agreed plan ends the planning. */
export function* planning({ turn, was, now, before, config }: TurnStep): Iterable<Problem> {
  const wrong = (message: string, fix: string): Problem => ({ rule: 'format', message, ...placeOf(turn, 'plan'), fix });
  if (turn.plan && !isUsers(turn)) {
    yield wrong(`"plan" is not a field of the role ${turn.role}`, "remove it: a writer's plan is the turn's body");
  } else if (turn.plan && turn.turn > 0 && !isPlanning(was)) {
    yield wrong('no plan is being agreed in this dispute', 'remove "plan": planning begins with `disput start --plan`');
  } else if (isPlanning(was) && !isPlanning(now)) {
    if (isPlanAgreed(was, before.config?.value ?? config)) return;
    yield wrong('not every approver has approved the plan, so the planning goes on', 'add `plan: true`');
  }
}

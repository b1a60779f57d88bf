import { CONFIG } from '../../base/paths.js';
import type { Problem } from '../../base/problem.js';
import { labelOf, ledgerOf, notClosed } from '../ledger.js';
import { roleOf, writers } from '../roles.js';
import { isUsers, type TurnStep } from '../step.js';

export const NO_WRITER = {
  message: 'no participant writes, and a dispute needs a writer',
  fix: 'add one whose role has "writes", or put your own work before the approvers with `disput review`',
};

/** The user may change the config in mid-dispute, or reopen an objection after that, while someone is left to play it. */
export function* configChange({ turn, before, config, now }: TurnStep): Iterable<Problem> {
  if (!isUsers(turn)) return;
  const wrong = (message: string, fix: string): Problem => ({ rule: 'format', message, file: CONFIG, fix });
  if (writers(config).length === 0) yield wrong(NO_WRITER.message, NO_WRITER.fix);
  const addressed = notClosed(ledgerOf(now.turns, before.config?.value));
  for (const objection of addressed) {
    const fix = `keep that participant, or close it in this turn: disput decide --waive ${objection.id} "why"`;
    if (!roleOf(config, objection.by)?.approves) {
      yield wrong(`the config leaves ${labelOf(objection)} without its author, ${objection.by}`, fix);
    }
    if (objection.to && !roleOf(config, objection.to)?.writes) {
      yield wrong(`the config leaves ${labelOf(objection)} without its writer, ${objection.to}`, fix);
    }
  }
  for (const name of new Set(now.turns.filter(({ changed }) => changed).map(({ participant }) => participant))) {
    if (roleOf(config, name)?.approves) {
      yield wrong(`${name} wrote code in this dispute, and so cannot approve in it`, 'swap roles after it ends');
    }
  }
}

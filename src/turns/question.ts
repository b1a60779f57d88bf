import { indent, oneLine } from '../base/text.js';
import type { Ledger, Objection } from '../protocol/ledger.js';
import { isPlanAgreed, limitReached } from '../protocol/next.js';
import { listRevisions } from '../protocol/panel.js';
import { configFor } from '../protocol/review.js';
import { roleOf } from '../protocol/roles.js';
import { listUnread } from '../protocol/unread.js';
import type { BranchState } from '../record/branch-state.js';
import type { Config, Turn } from '../schema/types.js';

/** While a plan is being agreed, the writer's turn that holds it as it is now. */
export const findLatestPlan = ({ turns }: Ledger, config: Config): Turn | undefined =>
  turns.findLast(({ participant }) => roleOf(config, participant)?.writes);

function askAboutPlan(plan: Turn | undefined): string {
  const choice =
    'the approvers agree on the plan: `disput decide "..."` starts the work, and with `--plan` sends it back';
  return plan ? `${choice}\nThe plan, from turn ${plan.turn}:\n${indent(plan.body.trim(), '  | ')}` : choice;
}

/** What each round found, once `limits.revisions` is reached. */
function listFindings(ledger: Ledger, written: Config): string[] {
  const config = configFor(ledger.turns[0], written);
  const rounds = config.order === 'panel' ? listRevisions(ledger, config) : [];
  if (rounds.length < (config.limits.revisions ?? Number.POSITIVE_INFINITY)) return [];
  return rounds.map((round, index) => {
    const found = round.flatMap(({ participant, objections = [] }) =>
      objections
        .filter(({ severity }) => severity === 'blocking')
        .map(({ id, title }) => `${id} "${oneLine(title)}" by ${participant}`),
    );
    return `  round ${index + 1} found ${found.join('; ')}`;
  });
}

/** Why the dispute waits for the user, if it does. */
export function questionOf(state: Pick<BranchState, 'next' | 'ledger' | 'config' | 'problems'>): string | undefined {
  const { next, ledger, config, problems } = state;
  if (next !== 'USER') return undefined;
  if (problems[0]) return `the record is broken: ${problems[0].message}`;
  const last = ledger.turns.at(-1);
  const plan = isPlanAgreed(ledger, config) && askAboutPlan(findLatestPlan(ledger, config));
  if (plan) return last?.question ? `${last.question.trim()}\nBesides, ${plan}` : plan;
  const limit = limitReached(ledger, config);
  const unread = listUnread(ledger, last);
  if (unread.length) {
    const excuse = `${last?.participant} has not read ${unread.join(', ')}. Your answer excuses that, and the approval will name it as left out.`;
    return last?.question ? `${last.question.trim()}\n${excuse}` : excuse;
  }
  return (
    last?.question ??
    (limit ? [limit, ...listFindings(ledger, config)].join('\n') : `the last turn names ${last?.next}`)
  );
}

/** An objection with its detail, then what each side said of it. */
export const threadLines = ({ id, severity, by, title = '', detail, where, thread }: Objection): string[] => [
  `${id} (${severity}, by ${by}): ${title.trim()}${where ? ` [${where}]` : ''}`,
  ...(detail ? [indent(detail.trim(), '    ')] : []),
  ...thread.map(({ turn, participant, says, note, proof }) =>
    indent(
      `turn ${turn}, ${participant}: ${says}${proof ? `, with the new proof ${proof}` : ''}${note ? `: ${note.trim()}` : ''}`,
    ),
  ),
];

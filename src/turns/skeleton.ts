import { stringify } from 'yaml';
import { indent, oneLine, plain } from '../base/messages.js';
import type { Ledger, Objection } from '../protocol/ledger.js';
import { answersOwed, labelOf, ledgerOf, nextObjectionId, notClosed, rulingsOwed } from '../protocol/ledger.js';
import {
  findEndOfPlanning,
  isPlanAgreed,
  isPlanning,
  limitReached,
  listRevisions,
  listRoundSoFar,
  listUnread,
  nextAfterUser,
  rightNext,
} from '../protocol/next.js';
import { configFor, roleOf } from '../protocol/roles.js';
import type { BranchState, DueTurn } from '../record/state.js';
import type { Config, Turn, TurnFields } from '../schema/types.js';

// How much of the record a participant is shown. In a panel, approvers judge unseen by each other.

export interface View {
  /** The ledger without the round's other turns. */
  seen: Ledger;
  /** True for an approver in a panel. */
  blind: boolean;
  /** True for an approver who has not judged the code yet. */
  firstLook: boolean;
}

/** Whether the due approver has given a verdict on the code, or has read all of it but `unread`. The plan does not count. */
function hasJudged({ ledger, next }: DueTurn): boolean {
  const since = findEndOfPlanning(ledger)?.turn ?? 0;
  return ledger.turns.some(
    ({ turn, participant, verdict, unread }) => turn > since && participant === next && (verdict || unread?.length),
  );
}

export function makeView(due: DueTurn): View {
  const { ledger, next, config } = due;
  const approves = roleOf(config, next)?.approves === true;
  const blind = config.order === 'panel' && approves;
  const hidden = blind ? listRoundSoFar(ledger, config).filter(({ participant }) => participant !== next) : [];
  const seen = hidden.length
    ? ledgerOf(
        ledger.turns.filter((turn) => !hidden.includes(turn)),
        config,
      )
    : ledger;
  return { seen, blind, firstLook: approves && !isPlanning(ledger) && !hasJudged(due) };
}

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

export const formatTurn = (fields: TurnFields, body: string): string =>
  `---\n${stringify(fields, { blockQuote: 'literal', lineWidth: 0 })}---\n${body && `\n${body}\n`}`;

/** A finished turn of the user's. */
export const usersTurn = ({ turn, ...fields }: Omit<TurnFields, 'participant' | 'role'>, body: string): string =>
  formatTurn({ turn, participant: 'user', role: 'user', ...fields }, body);

/** The right `next` if the turn that is due had these fields. */
export function nextAfter(
  { dispute, config, number, next: participant }: DueTurn,
  fields: Partial<TurnFields>,
): string {
  const turn = { ...fields, turn: number, participant } as Turn;
  return rightNext(ledgerOf([...dispute.turns, turn], config), config).next;
}

const hint = (text: string, margin = '') => `${margin}# ${oneLine(plain(text))}`;

/** `disput turn --finish` takes a USER for its author's choice, so that is written only where it is certain. */
const nextLine = (likely: string, certain: boolean) => (likely === 'USER' && !certain ? 'next:' : `next: ${likely}`);

const nextLines = (usual: string, when: string, otherwise: string): string[] => [
  hint(
    `${usual === otherwise ? usual : `${usual} ${when}, else ${otherwise}`}. To ask the user: USER, and a "question".`,
  ),
  nextLine(usual, usual === otherwise),
];

function writersLines(due: DueTurn): string[] {
  // The answer to one objection is copied to the others to the same fault.
  const owed = answersOwed(due.ledger, due.next).filter(
    (own, index, all) => all.findIndex(({ fault }) => fault === own.fault) === index,
  );
  const answers = owed.map(({ id }) => ({ id, reply: 'disputed' as const, note: '' }));
  const unchanged = nextAfter(due, { answers });
  const planning = [
    ...nextLines(unchanged, '', unchanged),
    hint('Change no code. The whole plan goes under the closing ---'),
  ];
  return [
    ...(isPlanning(due.ledger)
      ? planning
      : [
          ...nextLines(nextAfter(due, { answers, changed: true }), 'if you change code', unchanged),
          hint('true exactly when the commit changes anything outside .disput/'),
          'changed: true',
        ]),
    ...(owed.length
      ? ['answers:', hint('Reply fixed, disputed or deferred, and say how or why in the note', '  ')]
      : []),
    ...owed.flatMap((objection) => [
      hint(labelOf(objection), '  '),
      ...[`  - id: ${objection.id}`, '    reply:', '    note: |', ''],
    ]),
  ];
}

function approversNext(due: DueTurn, withhold: boolean): string[] {
  const own = notClosed(due.ledger).filter(({ by }) => by === due.next);
  const rulings = own.map(({ id }) => ({ id, ruling: 'closed' as const }));
  const approving = nextAfter(due, { verdict: 'approve', rulings });
  // In a panel, who is next would tell how the others have judged.
  if (makeView(due).blind) {
    return [
      hint('Set for you. To ask the user: USER, and a "question".'),
      withhold ? 'next:' : nextLine(approving, false),
    ];
  }
  return nextLines(approving, 'if you approve with no objection left open', nextAfter(due, { verdict: 'object' }));
}

function approversLines(due: DueTurn, withhold: boolean): string[] {
  const owed = rulingsOwed(due.ledger, due.next);
  const { firstLook } = makeView(due);
  const example = [
    ...['objections:', `  - id: ${nextObjectionId(due.ledger)}`],
    `    severity: blocking${firstLook || isPlanning(due.ledger) ? '   # or minor' : ''}`,
    ...['    title: |', '      What is wrong, in one line'],
    ...['    detail: |', '      The trigger, the wrong result and the cause'],
    ...['    where: path/to/file:12', `    proof: proofs/${nextObjectionId(due.ledger).toLowerCase()}.sh   # optional`],
  ];
  return [
    ...approversNext(due, withhold),
    hint('object while a blocking objection of yours is not closed, else approve'),
    'verdict:',
    ...(owed.length
      ? [
          'rulings:',
          hint('closed, upheld or waived. The last two need a note', '  '),
          hint(
            `upheld may bring a new script that fails, such as "proof: proofs/${owed[0]?.id.toLowerCase()}-${due.number}.sh"`,
            '  ',
          ),
        ]
      : []),
    ...owed.flatMap(({ id }) => [`  - id: ${id}`, '    ruling:', '    note: |', '']),
    ...example.map((line) => `# ${line}`),
  ];
}

function usersLines({ ledger, config }: DueTurn): string[] {
  const agreed = isPlanAgreed(ledger, config);
  return [
    hint('a participant, or DONE'),
    `next: ${nextAfterUser(ledger, config)}`,
    ...(agreed ? [hint('This turn accepts the plan. To send it back, add: plan: true')] : []),
    ...(isPlanning(ledger) && !agreed ? ['plan: true'] : []),
    ...notClosed(ledger).map((objection) => hint(`not closed: ${labelOf(objection)}`)),
    hint('To rule: rulings: [{ id: O1, ruling: closed, note: "why" }], or upheld, or waived'),
  ];
}

/**
 * The turn that is due, with a blank for all that it owes. Its hints are whole lines of comment.
 * With `withhold`, an approver in a panel gets a blank for `next` too.
 */
export function makeSkeleton(due: DueTurn, withhold = false): string {
  const { number, player, config } = due;
  const lines = !player ? usersLines : roleOf(config, player.name)?.writes ? writersLines : approversLines;
  const identity = stringify({ turn: number, participant: player?.name ?? 'user', role: player?.role ?? 'user' });
  return `---\n${identity}${lines(due, withhold).join('\n')}\n---\n\n`;
}

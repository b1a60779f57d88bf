import { clip, count, dollars } from '../../base/messages.js';
import { readRange } from '../../git/refs.js';
import { findCommit, openRepo } from '../../git/repo.js';
import { type Stats, sumUp, type Tally } from '../../protocol/stats.js';
import { readStats } from '../../record/catalog.js';
import { alignColumns, command, print, printJson } from '../command.js';
import { warnOfMissing } from '../log/find.js';
import { line } from '../log/words.js';

/** The most rows of one table, so that the whole fits a screen. */
const MOST_ROWS = 6;
const UNKNOWN = '-';

const COUNTS = ['turns', 'raised', 'repeats', 'fixed', 'proved', 'disputed', 'waived'] as const;

const isPartial = ({ usd, turns, turnsWithCost }: Tally) => usd !== null && turnsWithCost < turns;
const cost = (tally: Tally) => (tally.usd === null ? UNKNOWN : `${dollars(tally.usd)}${isPartial(tally) ? '+' : ''}`);

const findings = (tally: Tally) => [
  ...COUNTS.map((key) => String(tally[key])),
  cost(tally),
  tally.usdPerFix === null ? UNKNOWN : dollars(tally.usdPerFix),
];

function table(heading: string[], rows: string[][]): string[] {
  if (rows.length === 0) return [];
  const shown = rows.slice(0, MOST_ROWS).map(([name = '', ...cells]) => [clip(line(name), 28), ...cells]);
  const more = rows.length > MOST_ROWS ? [`and ${rows.length - MOST_ROWS} more: disput stats --json`] : [];
  return ['', ...alignColumns([heading, ...shown], 1), ...more];
}

export function statsText({ disputes, participants, models, secondApprover }: Stats): string {
  const columns = [...COUNTS, 'cost', 'per fix'];
  const approvers = participants.filter(({ approves }) => approves).map((each) => [each.name, ...findings(each)]);
  const writers = participants
    .filter(({ writes }) => writes)
    .map((each) => [each.name, ...[each.turns, each.fixesClaimed, each.fixesRejected].map(String), cost(each)]);
  const byModel = models.some(({ model }) => model)
    ? models.map((each) => [each.model ?? 'unknown', ...findings(each)])
    : [];
  const sum = (read: (tally: Tally) => number) => participants.reduce((total, each) => total + read(each), 0);
  const kinds = (['regression', 'failing', 'read'] as const).map(
    (kind) => `${sum((each) => each.evidence[kind])} ${kind}`,
  );
  const notes = [
    sum(({ raised }) => raised) > 0 &&
      `Evidence: ${kinds.join(', ')}; ${sum(({ tests }) => tests)} with a test to keep.`,
    secondApprover.changed !== null &&
      `A second approver changed ${secondApprover.changed} of the ${count(secondApprover.disputes, 'dispute')} that had one.`,
    participants.some(({ usd }) => usd === null) && `${UNKNOWN} is unknown: no turn's commit records a cost.`,
    participants.some(isPartial) && '+ marks a cost that leaves out turns whose commit records none.',
  ].flatMap((note) => note || []);
  return [
    count(disputes, 'dispute'),
    ...table(['approver', ...columns], approvers),
    ...table(["approver's model", ...columns], byModel),
    ...table(['writer', 'turns', 'said fixed', 'then upheld', 'cost'], writers),
    ...(notes.length ? ['', ...notes] : []),
  ].join('\n');
}

export const statsCommand = command(
  'stats',
  'sum up what each approver and model found, and what it cost',
  'disput stats',
  'disput stats --range v1.0..HEAD --json',
)
  .option('--range <A..B>', 'count only the disputes that were played or landed in these commits')
  .option('--json', 'print JSON')
  .action(async (options: { range?: string; json?: true }) => {
    const repo = openRepo(undefined, { allowBare: true });
    const head = await findCommit(repo, 'HEAD');
    const range = options.range === undefined ? head && { to: head } : await readRange(repo, options.range);
    const { stats, missing } = range ? await readStats(repo, range) : { stats: sumUp([]), missing: [] };
    warnOfMissing(repo, missing);
    if (options.json) printJson(stats);
    else print(statsText(stats));
  });

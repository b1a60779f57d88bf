// What `run` prints when it stops.

import { EXIT } from '../../base/errors.js';
import { indent, oneLine, shellQuote } from '../../base/text.js';
import { shortName } from '../../git/refs.js';
import type { ItemResult } from '../../runner/backlog/item-disputes.js';
import type { RunOfAll } from '../../runner/backlog/run-all.js';
import type { Result } from '../../runner/dispute.js';
import type { Stop } from '../../runner/stop.js';
import { alignColumns } from '../columns.js';
import { note, print } from '../output.js';
import { describeCost, describeUsage } from './event-text.js';

export function printStop({ message, fix, exitCode }: Stop): void {
  const text = `${message}${fix ? `\n${indent(fix)}` : ''}`;
  if (exitCode === EXIT.ok || exitCode === EXIT.waiting) print(text);
  else note(`disput: ${text}`);
}

export function printResult({ stop, usage }: Result): void {
  if (usage.incomplete || usage.usd !== undefined) note(`this run: ${describeUsage(usage)}`);
  printStop(stop);
}

const OUTCOMES: Partial<Record<Stop['reason'], string>> = {
  user: 'waiting for you',
  'by-hand': 'waiting for a turn by hand',
  elsewhere: 'waiting for another runner',
  'in-the-way': 'waiting for a file of yours',
  claimed: 'claimed by another machine',
  outage: 'provider down',
  broken: 'broke a rule',
  attempts: 'out of attempts',
  login: 'login failed',
  quota: 'out of quota',
  budget: 'over budget',
};

function cellsOf({ task, branch, stop, turns, usage, unread }: ItemResult): string[] {
  const finished = usage ? 'approved' : `${stop?.message} earlier`;
  const reached = stop && (stop.reason === 'done' ? finished : (OUTCOMES[stop.reason] ?? stop.reason));
  const outcome = reached ?? (branch ? 'played by another runner' : unread ? 'not reached' : 'not started');
  return [
    branch ? shortName(branch) : `(${oneLine(task).slice(0, 40)})`,
    outcome,
    `${turns ?? '-'}`,
    usage ? describeCost(usage) : '-',
  ];
}

export function printRunOfAll({ rows, usage, cut }: RunOfAll): void {
  for (const { branch, stop } of rows) {
    if (!branch || !stop || stop.reason === 'done' || stop === cut) continue;
    const fix = `go there with: git switch ${shellQuote(shortName(branch))}\n${stop.fix ?? ''}`;
    print(`${shortName(branch)}: ${stop.message}\n${indent(fix)}\n`);
  }
  if (cut) printStop(cut);
  if (rows.length === 0) {
    print('the backlog has no unticked work');
    return;
  }
  note(`this run: ${describeUsage(usage)}`);
  const table = [['branch', 'outcome', 'turns', 'cost'], ...rows.map(cellsOf)];
  print(alignColumns(table).join('\n'));
}

// What `run` prints when it stops. Each function gives the exit code.
import { shortName } from '../git/refs.js';
import type { Result } from '../runner/dispute.js';
import type { Night, Row } from '../runner/night.js';
import { Stop } from '../runner/stop.js';
import { EXIT, indent } from '../schema/problem.js';
import { oneLine, shellQuote } from '../schema/text.js';
import { note, print } from './output.js';

export function tell({ message, fix, exitCode }: Stop): number {
  const text = `${message}${fix ? `\n${indent(fix)}` : ''}`;
  if (exitCode === EXIT.ok || exitCode === EXIT.waiting) print(text);
  else note(`disput: ${text}`);
  return exitCode;
}

export function tellResult({ stop, usage }: Result): number {
  if (usage.incomplete || usage.usd !== undefined) note(`this run: ${usage}`);
  return tell(stop);
}

const OUTCOMES: Partial<Record<Stop['reason'], string>> = {
  user: 'waiting for you',
  'by-hand': 'waiting for a turn by hand',
  broken: 'broke a rule',
  attempts: 'out of attempts',
  login: 'login failed',
  quota: 'out of quota',
  budget: 'over budget',
};

function cellsOf({ task, branch, stop, turns, usage }: Row): string[] {
  const finished = usage ? 'approved' : `${stop?.message} earlier`;
  const reached = stop && (stop.reason === 'done' ? finished : (OUTCOMES[stop.reason] ?? stop.reason));
  const outcome = reached ?? (branch ? 'open in another work tree' : 'not started');
  return [
    branch ? shortName(branch) : `(${oneLine(task).slice(0, 40)})`,
    outcome,
    `${turns ?? '-'}`,
    usage?.cost ?? '-',
  ];
}

export function tellNight({ rows, usage, cut, exitCode }: Night): number {
  for (const { branch, stop } of rows) {
    if (!branch || !stop || stop.reason === 'done' || stop === cut) continue;
    const fix = `go there with: git switch ${shellQuote(shortName(branch))}\n${stop.fix ?? ''}`;
    print(`${shortName(branch)}: ${stop.message}\n${indent(fix)}\n`);
  }
  if (cut) tell(new Stop(cut.reason, cut.message, cut.fix?.replaceAll('disput run', 'disput run --all'), cut.exitCode));
  if (rows.length === 0) {
    print('the backlog has no unticked work');
    return exitCode;
  }
  note(`this run: ${usage}`);
  const table = [['branch', 'outcome', 'turns', 'cost'], ...rows.map(cellsOf)];
  const width = (column: number) => Math.max(...table.map((cells) => cells[column]?.length ?? 0));
  for (const cells of table)
    print(
      cells
        .map((cell, column) => cell.padEnd(width(column)))
        .join('  ')
        .trimEnd(),
    );
  return exitCode;
}

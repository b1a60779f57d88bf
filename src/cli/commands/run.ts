import { Option } from 'commander';
import { shortName } from '../../git/refs.js';
import { openRepo, type Repo } from '../../git/repo.js';
import { playHere, type Result } from '../../runner/dispute.js';
import { type Night, playAll, type Row } from '../../runner/night.js';
import { type Controls, withRun } from '../../runner/run.js';
import type { Opening } from '../../runner/start.js';
import { interruption, Stop, wasInterrupted } from '../../runner/stop.js';
import { playInWorktree } from '../../runner/worktree.js';
import { EXIT, Failure, indent } from '../../schema/problem.js';
import { oneLine, shellQuote } from '../../schema/text.js';
import { command } from '../command.js';
import { note, print } from '../output.js';
import { showProgress } from '../progress.js';

interface Options extends Pick<Opening, 'next' | 'base'> {
  worktree?: boolean;
  all?: boolean;
  verbose?: boolean;
}

const SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;

function tell({ message, fix, exitCode }: Stop): number {
  const text = `${message}${fix ? `\n${indent(fix)}` : ''}`;
  if (exitCode === EXIT.ok || exitCode === EXIT.waiting) print(text);
  else note(`disput: ${text}`);
  return exitCode;
}

/** Gives `body` the screen, and a signal that Ctrl-C, `kill` and a closed terminal raise. */
async function controlled({ verbose }: Options, body: (controls: Controls) => Promise<number>): Promise<number> {
  const halt = new AbortController();
  const abort = () => halt.abort();
  for (const signal of SIGNALS) process.on(signal, abort);
  try {
    return await body({ progress: showProgress({ verbose }), signal: halt.signal });
  } catch (error) {
    if (error instanceof Stop || (await wasInterrupted(halt.signal)))
      return tell(error instanceof Stop ? error : interruption());
    throw error;
  } finally {
    for (const signal of SIGNALS) process.off(signal, abort);
  }
}

function tellResult({ stop, usage }: Result): number {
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

function tellNight({ rows, usage, cut, exitCode }: Night): number {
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

/** Plays in this work tree until the dispute stops, and gives the exit code. */
export const play = (repo: Repo, { verbose, ...opening }: Options & Opening = {}): Promise<number> =>
  controlled({ verbose }, async (controls) =>
    tellResult(await withRun(repo, controls, (run) => playHere(run, opening))),
  );

function runWith(task: string | undefined, options: Options): Promise<number> {
  const { next, base, verbose } = options;
  if (options.all && task !== undefined)
    throw new Failure('--all takes its tasks from the backlog', 'give a task or --all');
  const repo = openRepo();
  if (options.all) return controlled(options, async (controls) => tellNight(await playAll(repo, options, controls)));
  if (!options.worktree) return play(repo, { task, next, base, verbose });
  return controlled(options, async (controls) => {
    const result = await playInWorktree(repo, { task, next, base }, controls);
    const { reason, message, fix, exitCode } = result.stop;
    const place = `the branch is ${shortName(result.branch)}; go there with: cd ${shellQuote(result.folder)}`;
    return tellResult({ ...result, stop: new Stop(reason, message, `${place}\n${fix ?? ''}`, exitCode) });
  });
}

export const runCommand = command(
  'run',
  'start a dispute if the branch is idle, then play until it is done or needs a person',
  'disput run "Fix the rounding of prices"',
  'disput run --base main "Review this branch"',
  'disput run --all --worktree',
)
  .argument('[task]', 'what to do; by default, the first unticked item of the backlog')
  .option('--next <name>', 'the participant who plays first')
  .option('--base <ref>', 'put the commits since this one under review')
  .option('--worktree', 'play on a new branch in a worktree of its own')
  .addOption(new Option('--all', 'play each unticked backlog item on a branch of its own').conflicts('base'))
  .option('--verbose', "show the agents' output")
  .action(async (task: string | undefined, options: Options) => {
    process.exitCode = await runWith(task, options);
  });

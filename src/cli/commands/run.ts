import { Option } from 'commander';
import { shortName } from '../../git/refs.js';
import { openRepo, type Repo } from '../../git/repo.js';
import { playHere } from '../../runner/dispute.js';
import { playAll } from '../../runner/night.js';
import { type Controls, withRun } from '../../runner/run.js';
import type { Opening } from '../../runner/start.js';
import { interruption, Stop, wasInterrupted } from '../../runner/stop.js';
import { playInWorktree } from '../../runner/worktree.js';
import { Failure } from '../../schema/problem.js';
import { shellQuote } from '../../schema/text.js';
import { command } from '../command.js';
import { showProgress } from '../progress.js';
import { tell, tellNight, tellResult } from '../run-report.js';

interface Options extends Pick<Opening, 'next' | 'base'> {
  worktree?: boolean;
  all?: boolean;
  verbose?: boolean;
}

const SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;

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

import { Option } from 'commander';
import { EXIT, Failure, Refusal, shellQuote } from '../../base/messages.js';
import { shortName } from '../../git/refs.js';
import { openRepo, type Repo } from '../../git/repo.js';
import { actorOf } from '../../protocol/roles.js';
import { push } from '../../protocol/rules/rewrite.js';
import { playAll } from '../../runner/backlog/run-all.js';
import type { Result } from '../../runner/dispute.js';
import { Stop } from '../../runner/events.js';
import { playHere } from '../../runner/relay/relay.js';
import { type Controls, formatRunCommand, withRun } from '../../runner/run.js';
import { Lock } from '../../runner/state.js';
import { playInWorktree } from '../../runner/worktree.js';
import { nextName } from '../../schema/turn.js';
import { land } from '../../turns/land.js';
import type { Opening } from '../../turns/users-turn.js';
import { assertUser, command, leaveHook, openHome, print } from '../command.js';
import { type Closing, controlled, type Showing } from '../run/controls.js';
import { printResult, printRunOfAll } from '../run/event-text.js';
import { effortOption, jobsOption, repeatable, useOption } from '../run/options.js';
import { describeLanding } from './land.js';

interface Options extends Pick<Opening, 'next' | 'base' | 'plan'>, Showing {
  worktree?: boolean;
  all?: boolean;
  land?: boolean;
}

/** Plays the open dispute of this work tree's branch until it stops, and gives the exit code. */
export const play = (repo: Repo, showing: Showing): Promise<number> =>
  controlled(showing, (controls) =>
    runWith(repo, undefined, { ...showing, next: undefined, plan: undefined }, controls),
  );

function checkOptions(task: string | undefined, { all, land, sync, wait, worktree, as }: Options): void {
  if (worktree && !all && as && task === undefined)
    throw new Failure('--as opens no dispute without a task', 'give one');
  if (all && task !== undefined) throw new Failure('--all takes its tasks from the backlog', 'give a task or --all');
  if (wait && (!sync || all))
    throw new Failure('--wait goes with --sync, for one dispute', 'disput run --as NAME --sync --wait');
  if (sync && worktree && !all)
    throw new Failure('--sync plays on the branch that is checked out', 'leave out --worktree, or add --all');
  if (land) assertUser('land', 'leave out --land, and ask the user to run `disput land`');
  if (sync && actorOf(process.env).agent) throw new Refusal(push({ byAgent: true, shared: true, open: [] }));
}

/** Lands an approved dispute, once the runner has let go of its work tree. */
async function thenLand(
  closing: Closing,
  folder: string,
  { land: isWanted, json }: Options,
  { emit }: Controls,
): Promise<Closing> {
  if (!isWanted || closing.exitCode !== EXIT.ok) return closing;
  if (!json) closing.print();
  const landing = await land(openRepo(folder));
  if (json)
    emit({ type: 'landed', branch: shortName(landing.branch), commit: landing.commit, subject: landing.subject });
  return { exitCode: EXIT.ok, print: () => print(describeLanding(landing)) };
}

/** The command that takes up the work. Only one that finds its own branch needs to be told the task again. */
function wordAgain(task: string | undefined, options: Options): string {
  const { all, worktree, land, next, base, plan } = options;
  const opening = [...(next ? ['--next', next] : []), ...(base ? ['--base', base] : []), ...(plan ? ['--plan'] : [])];
  const words = task === undefined ? [] : [...(task.startsWith('-') ? ['--'] : []), task];
  const landing = land ? ['--land'] : [];
  return formatRunCommand(
    options,
    ...(all || worktree ? [all ? '--all' : '--worktree', ...landing, ...opening, ...words] : landing),
  );
}

async function runWith(repo: Repo, task: string | undefined, options: Options, controls: Controls): Promise<Closing> {
  leaveHook(repo);
  const opening = { task, next: options.next, base: options.base, plan: options.plan };
  const lock = new Lock(repo, { again: wordAgain(task, options), findsBranch: options.all || options.worktree });
  if (options.all) {
    const all = await withRun(repo, controls, { lock }, (run) => playAll(run, options));
    return { exitCode: all.exitCode, print: () => printRunOfAll(all) };
  }
  const result: Result & { folder?: string } = await withRun(repo, controls, { lock }, (run) =>
    (options.worktree ? playInWorktree : playHere)(run, opening),
  );
  const { folder, branch, stop } = result;
  const place = folder && `the branch is ${shortName(branch)}; go there with: cd ${shellQuote(folder)}`;
  const fix = [place, stop.fix].filter(Boolean).join('\n');
  const told = { ...result, stop: new Stop(stop.reason, stop.message, fix, stop.exitCode) };
  lock.release();
  return thenLand({ exitCode: stop.exitCode, print: () => printResult(told) }, folder ?? repo.root, options, controls);
}

export const runCommand = command(
  'run',
  'start a dispute if the branch is idle, then play until it is done or needs a person',
  'disput run "Fix the rounding of prices"',
  'disput run --base main "Review this branch"',
  'disput run --all',
)
  .argument('[task]', 'what to do; by default, the first unticked item of the backlog')
  .option('--next <name>', 'the participant who plays first')
  .option('--base <ref>', 'put the commits since this one under review')
  .option('--worktree', 'play on a new branch in a worktree of its own')
  .addOption(new Option('--all', 'play each unticked backlog item on a branch of its own').conflicts('base'))
  .addOption(new Option('--land', 'on approval, turn the dispute into one ordinary commit').conflicts('sync'))
  .option('--plan', 'agree a plan before any code changes')
  .option('--as <name>', 'play only this participant (repeatable)', (name, earlier?: string[]) =>
    repeatable(nextName(name), earlier),
  )
  .option('--sync', 'fetch before each turn, and push after it')
  .option('--wait', "with --sync, wait for the other machines' turns")
  .addOption(jobsOption())
  .addOption(useOption())
  .addOption(effortOption())
  .option('--verbose', "show the agents' output")
  .option('--json', 'print each event as a line of JSON')
  .action(async (task: string | undefined, options: Options) => {
    process.exitCode = await controlled(options, (controls) => {
      checkOptions(task, options);
      return runWith(openHome('run'), task, options, controls);
    });
  });

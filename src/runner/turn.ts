import { fencedEnv, restraints } from '../fence/index.js';
import { remove } from '../git/disk.js';
import { uncommitted } from '../git/work-tree.js';
import { explainError } from '../schema/failure.js';
import { EXIT, Failure, indent, Refusal } from '../schema/problem.js';
import { count } from '../schema/text.js';
import type { Participant } from '../schema/types.js';
import { adapterFor } from './agents/index.js';
import { attempt, type Ending } from './attempt.js';
import type { Played } from './audit/commits.js';
import { audit, type Snapshot } from './audit/index.js';
import { briefOf } from './brief.js';
import { markedCommit, newScratch } from './child.js';
import { finishTurn } from './finish.js';
import { identityOf, trialOptionsOf } from './identity.js';
import { staysIn } from './leftovers.js';
import type { Pending } from './pending.js';
import { missingProgram } from './preflight.js';
import { assertBudget, waitForQuota } from './quota.js';
import { witnessed } from './recover.js';
import type { Run } from './run.js';
import type { Due } from './situation.js';
import { interruption, Stop } from './stop.js';
import type { Usage } from './usage.js';

export interface Stage {
  run: Run;
  due: Due;
  player: Participant;
  pending: Pending;
  snapshot: Snapshot;
  /** Variables for the agent besides its identity. */
  env: NodeJS.ProcessEnv;
  /** Gathers what the turn's attempts spend. */
  usage: Usage;
}

/** The commit runs the project's own hooks, which may run an agent's code. Of the credentials it gets what signs. */
function fenceOfCommit({ repo }: Run, { config: { guardrails } }: Due, scratch: string): NodeJS.ProcessEnv {
  const kept = fencedEnv({ guardrails, keep: ['SSH_AUTH_SOCK'] });
  const withheld = Object.keys(process.env).flatMap((name) => (name in kept ? [] : [[name, undefined]]));
  // A config may deny agents `git commit` just so that the runner commits.
  const denied = guardrails.deny_commands.filter((command) => !/^\s*git(\s+commit)?\s*$/.test(command));
  return { ...Object.fromEntries(withheld), ...restraints(repo, denied, scratch, kept) };
}

/** Commits the turn that the agent left, as that participant. Gives the refusal, if there is one. */
async function commitFor({ run, due, player, pending }: Stage): Promise<string | undefined> {
  const keepOut = uncommitted(run.repo).untracked.filter((file) => file.endsWith('/') || staysIn(pending)(file));
  const scratch = newScratch(run.repo);
  const env = { ...fenceOfCommit(run, due, scratch), ...identityOf(run.id, player, due) };
  run.progress.begin(`committing ${player.name}'s turn`);
  try {
    await markedCommit(run, (mark) => finishTurn(run.repo, due, { env: { ...env, ...mark }, keepOut }));
    return undefined;
  } catch (error) {
    const isFull = /No space left on device|Disk quota exceeded/.test(String(error instanceof Failure && error.fix));
    const isAgents =
      error instanceof Failure && (error.exitCode === EXIT.broken || uncommitted(run.repo).conflicted[0]);
    if (error instanceof Refusal || (isAgents && !isFull)) return explainError(error).text;
    throw error;
  } finally {
    remove(scratch);
    run.progress.end();
  }
}

function mishapOf({ code, timedOut, error }: Ending, { due, player }: Stage): string[] {
  if (timedOut)
    return [`${player.name} was stopped at the time limit, ${due.config.limits.turn_seconds} s (limits.turn_seconds)`];
  if (code === 0) return [];
  return [
    `${player.name} ${code === null ? 'was killed' : `exited ${code}`}${error ? `: ${error.slice(0, 500)}` : ''}`,
  ];
}

async function runAgent(stage: Stage, title: string): Promise<Ending> {
  const { run, due, player, pending } = stage;
  const { config } = due;
  const commits = adapterFor(player).commits && !config.guardrails.sandbox;
  run.say(title);
  run.progress.begin(title);
  try {
    const prompt = await briefOf(run.repo, due, { feedback: pending.feedback, commits, trials: trialOptionsOf(run) });
    const env = { ...stage.env, ...identityOf(run.id, player, due) };
    const ending = await witnessed(run, pending, () => attempt(run, { player, config, prompt, env }));
    for (const total of [stage.usage, run.usage]) total.add(ending.usage);
    for (const push of new Set(ending.pushes)) run.warn(`the fence refused ${player.name}'s \`${push}\``);
    return ending;
  } finally {
    run.progress.end();
  }
}

/** Starts the participant until it has played a turn that the audit accepts, or throws why it cannot. */
export async function playTurn(stage: Stage): Promise<Played> {
  const { run, due, player, pending, snapshot } = stage;
  const { limits } = due.config;
  const watch = () => run.keep(pending, { watch: { run: run.id, refs: snapshot.refs } });
  for (let tries = 1, waits = 0; ; ) {
    if (run.signal.aborted) throw interruption();
    assertBudget(run, limits);
    run.lock.claim(pending.branch);
    watch();
    const title = `turn ${due.number}: ${player.name} (${player.role})`;
    const ending = await runAgent(stage, tries > 1 ? `${title}, attempt ${tries} of ${limits.attempts}` : title);
    let played = await audit(run, pending, snapshot);
    let refusal: string | undefined;
    // What an agent was stopped in the middle of is not a turn.
    if (!played && !ending.timedOut && !ending.barred && !ending.missing && !run.signal.aborted) {
      refusal = await commitFor(stage);
      played = await audit(run, pending, snapshot);
    }
    if (played) return played;

    const { staged, unstaged, untracked } = uncommitted(run.repo);
    const partial = [...new Set([...staged, ...unstaged, ...untracked.filter((file) => !staysIn(pending)(file))])];
    run.keep(pending, { watch: undefined, partial });
    if (run.signal.aborted) throw interruption();
    if (ending.missing) throw missingProgram(player);
    const { barred } = ending;
    if (barred?.kind === 'login') {
      const fix = `log in with \`${adapterFor(player).login}\`, then: disput run`;
      throw new Stop('login', `${player.name} could not log in: ${barred.detail}`, fix);
    }
    if (barred) {
      await waitForQuota(run, limits, { ...barred, name: player.name, times: waits++ });
      continue;
    }
    const feedback = [...mishapOf(ending, stage), ...(refusal ? [refusal] : [])].join('\n');
    run.say(indent(feedback));
    run.keep(pending, { feedback });
    if (tries++ >= limits.attempts) throw outOfAttempts(stage, ending);
  }
}

function outOfAttempts({ due, player }: Stage, { timedOut, code, tail }: Ending): Stop {
  const lines = player.command || code !== 0 ? tail.trimEnd().slice(-1000).split('\n').slice(-8).join('\n') : '';
  const fix = [
    ...(lines ? [`its output ends:\n${indent(lines, '| ')}`] : []),
    'its partial work is kept: try again with `disput run`, or give directions with `disput decide "..."`',
  ];
  const message = `${player.name} did not play turn ${due.number} in ${count(due.config.limits.attempts, 'attempt')}`;
  return new Stop(
    timedOut ? 'time-out' : 'attempts',
    timedOut ? `${message}: it ran out of time` : message,
    fix.join('\n'),
  );
}

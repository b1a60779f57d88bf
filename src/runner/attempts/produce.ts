import type { Obstacle } from '../../agents/adapter.js';
import { adapterFor } from '../../agents/index.js';
import type { Usage } from '../../agents/usage.js';
import { count, indent } from '../../base/text.js';
import type { Briefing } from '../../brief/facts.js';
import { approvers } from '../../protocol/roles.js';
import type { DueTurn } from '../../record/branch-state.js';
import type { Config, Limits, Participant } from '../../schema/types.js';
import { identityOf } from '../environment.js';
import type { Run } from '../run.js';
import { during } from '../run.js';
import { interruption, Stop } from '../stop.js';
import type { Ending } from './attempt.js';
import { attempt } from './attempt.js';
import { Lineup } from './fallbacks.js';
import { adviseOnCloudLogin, cannotRun, findUnfit } from './players.js';
import type { Stall } from './waiting.js';
import { assertBudget, isLong, waitForProvider } from './waiting.js';

/** One participant's turn, in whichever work tree `run.repo` is. */
export interface Production<Taken> {
  run: Run;
  due: DueTurn;
  player: Participant;
  /** Whether that is a seat, which goes with the run. */
  inSeat?: boolean;
  /** Variables for the agent besides its identity. */
  env: NodeJS.ProcessEnv;
  /** Gathers what the attempts spend. */
  usage: Usage;
  /** Why the last attempt of an earlier run did not count. */
  feedback?: string;
  /** Makes the prompt. */
  brief(briefing: Pick<Briefing, 'feedback' | 'commits'>): Promise<string>;
  /** Wraps each start of the agent. */
  watch(agent: () => Promise<Ending>): Promise<Ending>;
  /** Looks at what the agent left. `whole` is false if it was stopped in the middle, and its draft is then no turn. */
  take(whole: boolean): Promise<{ taken?: Taken; refusal?: string }>;
  /** True once the turn is committed. It is asked every second, and an agent that lingers after it is ended. */
  isFinished?(): boolean;
  onFeedback?(feedback: string): void;
}

/** How often the player has waited in this turn, and since when. */
type Patience = { times: number; since?: number };

function describeMishap(
  { code, timedOut, error }: Ending,
  { name, acp }: Participant,
  { turn_seconds }: Limits,
): string[] {
  if (timedOut) return [`${name} was stopped at the time limit, ${turn_seconds} s (limits.turn_seconds)`];
  if (error && acp) return [`${name} failed${code ? ` (exit code ${code})` : ''}: ${error.slice(0, 500)}`];
  if (code === 0) return [];
  return [`${name} ${code === null ? 'was killed' : `exited ${code}`}${error ? `: ${error.slice(0, 500)}` : ''}`];
}

function describeWhatIsKept({ due, inSeat }: Production<unknown>): string {
  if (!inSeat) return 'its partial work is kept: try again with `disput run`';
  const signed = approvers(due.config).some(({ key }) => key) ? ', unless their approver has a key' : '';
  return `its unfinished work is removed with its seat; the round's finished drafts are kept${signed}\ntry again with the same command`;
}

function outOfAttempts(production: Production<unknown>, player: Participant, { timedOut, code, tail }: Ending): Stop {
  const { due, inSeat } = production;
  const lines = !player.agent || code !== 0 ? tail.trimEnd().slice(-1000).split('\n').slice(-8).join('\n') : '';
  const fix = [
    ...(lines ? [`its output ends:\n${indent(lines, '| ')}`] : []),
    `${describeWhatIsKept(production)}, or give directions with \`disput decide "..."\``,
  ];
  const message = `${player.name} did not play ${inSeat ? 'its turn' : `turn ${due.number}`} in ${count(due.config.limits.attempts, 'attempt')}`;
  return new Stop(
    timedOut ? 'time-out' : 'attempts',
    timedOut ? `${message}: it ran out of time` : message,
    fix.join('\n'),
  );
}

async function runAgent(
  production: Production<unknown>,
  player: Participant,
  tries: number,
  feedback?: string,
): Promise<Ending> {
  const { run, due, usage } = production;
  const { config } = due;
  const { name: participant, role } = player;
  const commits = adapterFor(player).commits && !config.guardrails.sandbox;
  const env = { ...production.env, ...identityOf(run.id, player, due) };
  const activity = { turn: due.number, participant, role, attempt: tries, attempts: config.limits.attempts };
  const ending = await during(run, { doing: 'attempt', ...activity }, () =>
    production.watch(async () =>
      attempt(run, {
        player,
        config,
        env,
        isFinished: () => production.isFinished?.() ?? false,
        prompt: await production.brief({ feedback, commits }),
      }),
    ),
  );
  run.usage.add(ending.usage);
  usage.addAttempt(ending.usage);
  for (const command of new Set(ending.pushes)) run.emit({ type: 'push-refused', participant, command });
  return ending;
}

function failedLogin(player: Participant, config: Config, { detail }: Obstacle): Stop {
  const fix = adviseOnCloudLogin(player, config) ?? `log in with \`${adapterFor(player).login}\``;
  return new Stop('login', `${player.name} could not log in: ${detail}`, `${fix}, then: disput run`);
}

const OBSTACLES = { login: 'it could not log in', limit: 'it is at a quota', outage: 'it cannot reach its provider' };

/** Gets past what kept a player from playing, by a fallback or a wait, or throws. No obstacle means no program. */
async function overcome(
  { run, due: { config } }: Production<unknown>,
  lineup: Lineup,
  player: Participant,
  patience: Patience,
  obstacle?: Obstacle,
): Promise<void> {
  const { name } = player;
  const why = obstacle ? `${OBSTACLES[obstacle.kind]}: ${obstacle.detail}` : 'its program was not found';
  const canWait = obstacle && obstacle.kind !== 'login';
  patience.since ??= Date.now();
  const stall = (each: Obstacle): Stall => ({
    name,
    obstacle: each,
    times: patience.times,
    since: patience.since ?? 0,
  });
  let awaited = obstacle;
  if (!canWait || isLong(run, config.limits, stall(obstacle))) {
    if (lineup.hasFallback(player)) {
      Object.assign(patience, { times: 0, since: undefined });
      return lineup.fallBack(player, why, obstacle);
    }
    awaited = lineup.goBack(player, why, obstacle) ?? obstacle;
  }
  if (!awaited) throw cannotRun(player);
  if (awaited.kind === 'login') throw failedLogin(player, config, awaited);
  await waitForProvider(run, config.limits, stall(awaited));
  patience.times++;
}

/** A program that is missing or broken is left for a fallback without being started. */
function choosePlayer({ run, due }: Production<unknown>, lineup: Lineup): Participant {
  for (let { player } = lineup; ; player = lineup.player) {
    const unfit = lineup.hasFallback(player) && findUnfit(run.repo, due.config, [player]).get(player);
    if (!unfit) return player;
    lineup.fallBack(player, unfit.message.replace(`${player.name} cannot play: `, ''));
  }
}

/** Starts the participant until `take` accepts what it left, or throws why it cannot. */
export async function produce<Taken>(production: Production<Taken>): Promise<Taken> {
  const { run, due } = production;
  const { limits } = due.config;
  const lineup = new Lineup(run, due.config, production.player);
  const patience: Patience = { times: 0 };
  let { feedback } = production;
  for (let tries = 1; ; ) {
    if (run.signal.aborted) throw interruption();
    assertBudget(run, limits);
    const player = choosePlayer(production, lineup);
    const ending = await runAgent(production, player, tries, feedback);
    const { barred, missing } = ending;
    const { taken, refusal } = await production.take(ending.whole);
    if (taken) return taken;
    if (run.signal.aborted) throw interruption();
    if (barred || missing) {
      // After an attempt in which the model did answer, this is a new wait.
      if (ending.acted) patience.since = undefined;
      await overcome(production, lineup, player, patience, barred);
      continue;
    }
    feedback = [...describeMishap(ending, player, limits), ...(refusal ? [refusal] : [])].join('\n');
    run.emit({ type: 'attempt-failed', participant: player.name, feedback });
    production.onFeedback?.(feedback);
    if (tries++ >= limits.attempts) throw outOfAttempts(production, player, ending);
  }
}

import { type Obstacle, Usage } from '../../agents/adapter.js';
import { adapterFor } from '../../agents/index.js';
import { count, indent, lastLines, mask } from '../../base/messages.js';
import type { Briefing } from '../../brief/facts.js';
import type { DueTurn } from '../../record/state.js';
import type { Limits, Participant } from '../../schema/types.js';
import { during, interruption, Stop } from '../events.js';
import type { Run } from '../run.js';
import { type AttemptRequest, attempt, type Ending, identityOf } from './attempt.js';
import { assertBudget, isLong, Lineup, type Stall, waitForProvider } from './fallbacks.js';
import { adviseOnCloudLogin, cannotRun, findUnfit } from './players.js';

/** What one start of an agent needs. */
interface Site extends Pick<AttemptRequest, 'seat' | 'isCommitted' | 'answer'> {
  due: DueTurn;
  /** Variables for the agent besides its identity. */
  env: NodeJS.ProcessEnv;
  /** The player as it is to be started in this seat. */
  prepare(player: Participant): Promise<Participant>;
  brief(briefing: Pick<Briefing, 'feedback' | 'commits'>): Promise<string>;
}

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

const OBSTACLES = { login: 'it could not log in', limit: 'it is at a quota', outage: 'it cannot reach its provider' };

/** One participant's attempts at one turn: who plays, what it has spent, and why its last attempt did not count. */
export class Attempts {
  readonly usage = new Usage();
  feedback?: string;
  seconds = 0;
  private tries = 1;
  private last?: { player: Participant; ending: Ending };
  private readonly lineup: Lineup;
  private readonly conversations = new Map<Participant, AttemptRequest['conversation']>();
  /** How often the player has waited in this turn, and since when. */
  private patience: { times: number; since?: number } = { times: 0 };

  constructor(
    private readonly run: Run,
    private readonly due: DueTurn,
  ) {
    this.lineup = new Lineup(run, due.config, due.player as Participant);
  }

  get isLast(): boolean {
    return this.tries >= this.due.config.limits.attempts;
  }

  /** A program that is missing or broken is left for a fallback without being started. */
  private choosePlayer(): Participant {
    const { run, due, lineup } = this;
    for (let { player } = lineup; ; player = lineup.player) {
      const unfit = lineup.hasFallback(player) && findUnfit(run.repo, due.config, [player]).get(player);
      if (!unfit) return player;
      lineup.fallBack(player, unfit.message.replace(`${player.name} cannot play: `, ''));
    }
  }

  /** Starts the agent once, and waits for its end. */
  async start(site: Site): Promise<Ending> {
    const { run, feedback } = this;
    const { config, number: turn, file } = site.due;
    if (run.signal.aborted) throw interruption();
    assertBudget(run, config.limits);
    const player = this.choosePlayer();
    const { name: participant, role } = player;
    const conversation = this.conversations.get(player) ?? {};
    this.conversations.set(player, conversation);
    const commits = adapterFor(player).commits && !config.guardrails.sandbox;
    const env = { ...site.env, ...identityOf(run.id, { participant, role, turn, file }) };
    const activity = { turn, participant, role, attempt: this.tries, attempts: config.limits.attempts };
    const began = performance.now();
    const ending = await during(run.emit, { doing: 'attempt', ...activity }, async () => {
      const prompt = mask(await site.brief({ feedback, commits }));
      return attempt(run, { ...site, player: await site.prepare(player), config, env, prompt, conversation });
    });
    this.seconds += (performance.now() - began) / 1000;
    this.last = { player, ending };
    for (const total of run.spending) total.add(ending.usage);
    this.usage.addAttempt(ending.usage);
    for (const command of new Set(ending.pushes)) run.emit({ type: 'push-refused', participant, command });
    return ending;
  }

  /** Gets past what kept a player from playing, by a fallback or a wait, or throws. No obstacle means no program. */
  private async overcome(player: Participant, { barred: obstacle, acted }: Ending): Promise<void> {
    const { run, lineup, patience } = this;
    const { config } = this.due;
    const why = obstacle ? `${OBSTACLES[obstacle.kind]}: ${obstacle.detail}` : 'its program was not found';
    // After an attempt in which the model did answer, this is a new wait.
    const since = acted || patience.since === undefined ? Date.now() : patience.since;
    const stall = (each: Obstacle): Stall => ({ name: player.name, obstacle: each, times: patience.times, since });
    let awaited = obstacle;
    if (!obstacle || obstacle.kind === 'login' || isLong(run, config.limits, stall(obstacle))) {
      if (lineup.hasFallback(player)) {
        this.patience = { times: 0 };
        return lineup.fallBack(player, why, obstacle);
      }
      awaited = lineup.goBack(player, why, obstacle) ?? obstacle;
    }
    if (!awaited) throw cannotRun(player);
    if (awaited.kind === 'login') {
      const fix = adviseOnCloudLogin(player, config) ?? `log in with \`${adapterFor(player).login}\``;
      throw new Stop('login', `${player.name} could not log in: ${awaited.detail}`, `${fix}, then: ${run.again}`);
    }
    await waitForProvider(run, config.limits, stall(awaited));
    this.patience = { times: patience.times + 1, since };
  }

  private outOfAttempts(): Stop {
    const { next, number, config } = this.due;
    const { timedOut, code, tail = '' } = this.last?.ending ?? {};
    const lines = !this.last?.player.agent || code !== 0 ? lastLines(tail, 8, 1000) : '';
    const message = `${next} did not play turn ${number} in ${count(config.limits.attempts, 'attempt')}`;
    const fix = [
      ...(lines ? [`its output ends:\n${indent(lines, '| ')}`] : []),
      `the work so far is kept: try again with \`${this.run.again}\`, or give directions with \`disput decide "..."\``,
    ].join('\n');
    return timedOut ? new Stop('time-out', `${message}: it ran out of time`, fix) : new Stop('attempts', message, fix);
  }

  /** The last start gave no turn. Returns when another may follow. What kept the agent from its model costs no attempt. */
  async fail(refusal?: string): Promise<void> {
    const { run, due, last } = this;
    if (run.signal.aborted) throw interruption();
    if (last?.ending.barred || last?.ending.missing) return this.overcome(last.player, last.ending);
    const mishap = last ? describeMishap(last.ending, last.player, due.config.limits) : [];
    this.feedback = [...mishap, ...(refusal ? [refusal] : [])].join('\n');
    run.emit({ type: 'attempt-failed', participant: due.next, feedback: this.feedback });
    // A draft from an earlier run was no attempt of this one.
    if (!last) return;
    if (this.isLast) throw this.outOfAttempts();
    this.tries++;
  }
}

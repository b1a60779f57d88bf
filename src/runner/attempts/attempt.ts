import { randomBytes } from 'node:crypto';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { type AgentEvent, type Conversation, type Launch, type Obstacle, Usage } from '../../agents/adapter.js';
import { adapterFor } from '../../agents/index.js';
import { startAwakeTimer } from '../../base/async.js';
import { listFolder, saveJson } from '../../base/files.js';
import { findRefusals, oneLine, orNothing } from '../../base/messages.js';
import { pad } from '../../base/paths.js';
import { type FenceResult, fencedEnv, removeFolders, runFenced } from '../../fence/index.js';
import type { Repo } from '../../git/repo.js';
import { ownPath } from '../../record/layout.js';
import { type SeatRequest, serveRequests } from '../../record/requests.js';
import { AGENT_VARIABLES } from '../../schema/agents.js';
import type { Config, Limits, Participant, Turn } from '../../schema/types.js';
import { digest } from '../../seat/pool.js';
import { guardrailsIn } from '../../seat/trial.js';
import type { Run } from '../run.js';
import { tellApart } from './fallbacks.js';
import { envOptionsFor } from './players.js';

/** How long a CLI may linger after its turn is finished, to tell what it spent. */
const LINGER_SECONDS = 15;
const POLL_MS = 1000;

type Timer = 'turn' | 'committed' | 'stopped' | 'retrying';

/** How long a CLI is left to retry by itself, which keeps its conversation. */
const secondsToRetry = ({ wait_seconds }: Limits): number => Math.min(Math.max(wait_seconds, 10), 60);

/** Ends an agent that is out of time, that lingers after its turn, or that has retried for too long. */
class AgentClock {
  /** What the CLI is trying to get past by itself. */
  retrying?: Obstacle;
  /** The timer that ran out first. */
  rang?: Timer;
  private readonly timers = new Map<Timer, () => void>();
  private readonly polling: NodeJS.Timeout;

  constructor(
    private readonly limits: Limits,
    private readonly end: () => void,
    private readonly askIfCommitted?: () => boolean,
  ) {
    this.set('turn', true, limits.turn_seconds);
    this.polling = setInterval(() => this.set('committed', this.isCommitted(), LINGER_SECONDS), POLL_MS);
  }

  private isCommitted(): boolean {
    // The agent may have left the repository in any state, which is told when it has ended.
    return orNothing(() => this.askIfCommitted?.()) ?? false;
  }

  /** A timer that is running already runs on. */
  private set(name: Timer, isOn: boolean, seconds: number): void {
    if (isOn === this.timers.has(name)) return;
    this.timers.get(name)?.();
    const ring = () => {
      this.rang ??= name;
      this.end();
    };
    if (isOn) this.timers.set(name, startAwakeTimer(seconds, ring));
    else this.timers.delete(name);
  }

  /** Whether the model has stopped for good, or the turn is committed. */
  isFinished(): boolean {
    return this.timers.has('stopped') || this.isCommitted();
  }

  hear(event: AgentEvent): void {
    if (event.kind === 'retrying') this.retrying = { kind: event.cause, detail: event.detail };
    if (['action', 'answered', 'finished', 'error'].includes(event.kind)) this.retrying = undefined;
    this.set('retrying', this.retrying !== undefined, secondsToRetry(this.limits));
    if (['action', 'answered', 'finished'].includes(event.kind))
      this.set('stopped', event.kind === 'finished', LINGER_SECONDS);
  }

  stop(): void {
    clearInterval(this.polling);
    for (const cancel of this.timers.values()) cancel();
  }
}

export interface Ending extends FenceResult {
  usage: Usage;
  /** False if it was stopped in the middle of its work. */
  whole: boolean;
  /** What kept the CLI from its model. */
  barred?: Obstacle;
  error?: string;
  /** Whether the model used any tool. */
  acted?: boolean;
}

export interface AttemptRequest {
  player: Participant;
  config: Config;
  prompt: string;
  env: NodeJS.ProcessEnv;
  seat: Repo;
  conversation: Conversation;
  /** True once the agent has committed its turn. One that lingers after that is ended. */
  isCommitted(): boolean;
  /** Answers what the agent's commands and hooks ask of the runner. */
  answer(request: SeatRequest, signal: AbortSignal): Promise<unknown>;
}

const REFUSALS_TOLD = 20;

/** What makes a process this participant, whichever agent may have started the runner. */
export const identityOf = (
  run: string,
  { participant, role, turn, file }: Pick<Turn, 'participant' | 'role' | 'turn' | 'file'>,
): NodeJS.ProcessEnv => ({
  ...Object.fromEntries(AGENT_VARIABLES.map((marker) => [marker, undefined])),
  DISPUT_PARTICIPANT: participant,
  DISPUT_ROLE: role,
  DISPUT_TURN: pad(turn),
  DISPUT_TURN_FILE: file,
  DISPUT_RUN: run,
});

/** An empty folder for one attempt, outside the repository. It is named after the seat, so a killed runner's goes with the next. */
function newScratch(seat: Repo, conversation: Conversation): string {
  const prefix = `disput-agent-${digest(seat.root)}-`;
  const earlier = listFolder(os.tmpdir()).filter((name) => name.startsWith(prefix));
  removeFolders(earlier.map((name) => path.join(os.tmpdir(), name)));
  conversation.scratch ??= path.join(fs.realpathSync(os.tmpdir()), prefix + randomBytes(6).toString('hex'));
  fs.mkdirSync(conversation.scratch, { mode: 0o700 });
  return conversation.scratch;
}

/** Starts the participant's CLI in the fence, and follows it to its end. */
export async function attempt(run: Run, request: AttemptRequest): Promise<Ending> {
  const { player, config, prompt, seat, conversation } = request;
  const { limits } = config;
  const guardrails = guardrailsIn(seat, config.guardrails);
  const adapter = adapterFor(player);
  const fence = envOptionsFor(player, { ...config, guardrails }, request.env);
  const scratch = newScratch(seat, conversation);
  const { name: participant } = player;
  const refusals = new Set<string>();
  const told: Pick<Ending, 'usage' | 'barred' | 'error' | 'acted'> = { usage: new Usage() };
  told.usage.agent = player.agent ?? (player.acp ? 'acp' : 'command');
  told.usage.player = tellApart(player);
  told.usage.model = player.model;
  const halt = new AbortController();
  const abort = () => halt.abort();
  const clock = new AgentClock(limits, abort, request.isCommitted);

  function action(text: string): void {
    told.acted = true;
    run.emit({ type: 'action', participant, text: oneLine(text.slice(0, 300)) });
  }

  function output(text: string): void {
    run.emit({ type: 'output', participant, text });
    for (const refusal of refusals.size < REFUSALS_TOLD ? findRefusals(text) : []) {
      if (refusals.has(refusal.text) || refusals.size >= REFUSALS_TOLD) continue;
      refusals.add(refusal.text);
      run.emit({ type: 'refusal', participant, ...refusal });
    }
  }

  function take(event: AgentEvent): void {
    if (event.kind === 'usage') told.usage.add(event);
    else if (event.kind === 'model') told.usage.model = event.text;
    else if (event.kind === 'action') action(event.text);
    else if (event.kind === 'output') output(event.text);
    else if ('detail' in event) output(event.kind === 'retrying' ? `retrying after: ${event.detail}` : event.detail);
    // What a CLI says as it is ended, such as "cancelled" or a last result, does not tell why it was ended.
    if (halt.signal.aborted) return;
    clock.hear(event);
    if (event.kind === 'error') told.error = event.detail;
    if (event.kind !== 'login' && event.kind !== 'limit' && event.kind !== 'outage') return;
    // The CLIs would retry in silence, for minutes or hours.
    told.barred ??= event;
    abort();
  }

  const env = fencedEnv(fence);
  const launch: Launch = {
    participant: player,
    role: config.roles[player.role] ?? {},
    guardrails,
    prompt,
    root: seat.root,
    conversation,
    scratch,
    env,
    keep: fence.keep,
    seconds: limits.turn_seconds,
    retrySeconds: secondsToRetry(limits),
    signal: halt.signal,
    start({ args, env: added, ...streams }) {
      const { domains, writes } = adapter.needs(env);
      return runFenced({
        ...fence,
        ...streams,
        env: { ...fence.env, ...added },
        place: seat,
        command: [adapter.program, ...args],
        needs: { domains, writes: [...writes, scratch] },
        // The clock keeps the limit, so that an adapter can cancel its agent first.
        seconds: Infinity,
        onSpawn: (handle) => saveJson(ownPath(seat, 'runner', 'agent.json'), handle),
      });
    },
  };

  if (run.signal.aborted) abort();
  run.signal.addEventListener('abort', abort);
  try {
    const ran = await serveRequests(seat, scratch, request.answer, () => adapter.run(launch, take));
    const result = { ...ran, timedOut: ran.aborted && clock.rang === 'turn' };
    if (result.aborted) told.barred ??= clock.retrying;
    told.usage.incomplete = told.usage.usd === undefined && !result.missing && (!told.barred || told.acted === true);
    const whole = !(told.barred || result.aborted || result.missing);
    if ((whole && result.code === 0) || !clock.isFinished()) return { ...result, ...told, whole };
    return { ...result, ...told, code: result.code ?? 0, timedOut: false, whole: true };
  } finally {
    clock.stop();
    run.signal.removeEventListener('abort', abort);
    removeFolders([scratch]);
  }
}

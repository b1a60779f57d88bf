import { randomBytes } from 'node:crypto';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import type { AgentEvent, Conversation, Launch, Obstacle } from '../../agents/adapter.js';
import { adapterFor } from '../../agents/index.js';
import { Usage } from '../../agents/usage.js';
import { listFolder, saveJson } from '../../base/files.js';
import { pad } from '../../base/paths.js';
import { findRefusals } from '../../base/problem.js';
import { oneLine } from '../../base/text.js';
import { type FenceResult, fencedEnv, runFenced } from '../../fence/index.js';
import { removeFolders } from '../../fence/scratch.js';
import type { Repo } from '../../git/repo.js';
import { ownPath } from '../../record/layout.js';
import type { SeatRequest } from '../../record/requests.js';
import { serveRequests } from '../../record/requests.js';
import { AGENT_VARIABLES } from '../../schema/agents.js';
import type { Config, Participant, Turn } from '../../schema/types.js';
import { guardrailsIn } from '../../seat/environment.js';
import { digest } from '../../seat/pool.js';
import type { Run } from '../run.js';
import { AgentClock, secondsToRetry } from './agent-clock.js';
import { tellApart } from './fallbacks.js';
import { envOptionsFor } from './players.js';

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

import { type FenceResult, fencedEnv, runFenced } from '../fence/index.js';
import { remove } from '../git/disk.js';
import type { Config, Participant } from '../schema/types.js';
import type { AgentEvent, Attempt } from './agents/adapter.js';
import { adapterFor } from './agents/index.js';
import { newScratch, noteAgent } from './child.js';
import { ownEnv } from './identity.js';
import type { Run } from './run.js';
import { Transcript } from './transcript.js';
import { Usage } from './usage.js';

export interface Ending extends FenceResult {
  usage: Usage;
  /** The API refused the credentials, or has a limit reached. */
  barred?: Extract<AgentEvent, { kind: 'login' | 'limit' }>;
  error?: string;
}

export interface Request {
  player: Participant;
  config: Config;
  prompt: string;
  env: NodeJS.ProcessEnv;
}

/** Starts the participant's CLI in the fence, and follows it to its end. */
export async function attempt(run: Run, { player, config, prompt, env: given }: Request): Promise<Ending> {
  const { repo } = run;
  const { guardrails, limits } = config;
  const adapter = adapterFor(player);
  const own = ownEnv(player);
  const fence = { guardrails, env: { ...own.set, ...given }, keep: [...adapter.keys, ...own.keep] };
  const scratch = newScratch(repo);
  const transcript = new Transcript(run);
  const told: Pick<Ending, 'usage' | 'barred' | 'error'> = { usage: new Usage() };
  const halt = new AbortController();
  const abort = () => halt.abort();

  function take(event: AgentEvent): void {
    if (event.kind === 'usage') told.usage.add(event);
    else if (event.kind === 'action') transcript.action(event.text);
    else transcript.output(event.kind === 'output' ? event.text : event.detail);
    if (event.kind === 'error') told.error = event.detail;
    if (event.kind !== 'login' && event.kind !== 'limit') return;
    // The CLIs would retry in silence, for minutes or hours.
    told.barred ??= event;
    abort();
  }

  if (run.signal.aborted) abort();
  run.signal.addEventListener('abort', abort);
  try {
    const setting: Attempt = {
      participant: player,
      prompt,
      root: repo.root,
      scratch,
      env: fencedEnv(fence),
      denyCommands: guardrails.deny_commands,
      sandboxed: Boolean(guardrails.sandbox),
    };
    const { args, env, stdin } = adapter.launch(setting);
    const { domains, writes } = adapter.needs(setting.env);
    const result = await runFenced({
      ...fence,
      env: { ...fence.env, ...env },
      place: repo,
      command: [adapter.program, ...args],
      needs: { domains, writes: [...writes, scratch] },
      stdin,
      seconds: limits.turn_seconds,
      signal: halt.signal,
      onLine: (line, stream) => adapter.read(line, stream).forEach(take),
      onSpawn: (handle) => noteAgent(repo, handle),
    });
    if (result.code !== null) adapter.exited?.(result.code, setting).forEach(take);
    transcript.close(result.tail);
    told.usage.incomplete = told.usage.usd === undefined && (!told.barred || transcript.acted);
    return { ...result, ...told };
  } finally {
    run.signal.removeEventListener('abort', abort);
    remove(scratch);
  }
}

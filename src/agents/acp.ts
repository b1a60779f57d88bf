import type { Writable } from 'node:stream';
import type * as Acp from '@agentclientprotocol/sdk';
import { startAwakeTimer } from '../base/async.js';
import { orNothing } from '../base/messages.js';
import { CONFIG } from '../base/paths.js';
import type { FenceResult } from '../fence/types.js';
import { AcpSession } from './acp-session.js';
import type { Adapter, AgentEvent, Emit, Invocation, Launch, LineCli } from './adapter.js';
import { apiFailure, guessFailure, output } from './events.js';
import { preparePrompt } from './prompt.js';
import { allProfiles } from './shared.js';

const AUTH_REQUIRED = -32000;
/** How long it may take to answer `initialize`: it may have to download itself. Less, once it has printed junk. */
const GREETING_SECONDS = 120;
const AFTER_JUNK_SECONDS = 15;
/** How long it has to exit by itself, once it is cancelled or its stdin is closed. */
const PARTING_SECONDS = 0.5;

/** An unknown program may wrap any CLI, and the protocol cannot tell it what not to load. The adapters' `loads` add to this. */
const LOADED_BY_ANY = [
  ...['.claude', '.cursor', '.goose', '.qwen', '.kiro', '.mcp.json', '.cursorrules', '**/.goosehints'],
  '.github/copilot-instructions.md',
  ...['AGENTS', 'CLAUDE', 'GEMINI', 'QWEN'].flatMap((name) => [`**/${name}.md`, `**/${name}.*.md`]),
];

function parseMessage(line: string): Acp.AnyMessage | undefined {
  const message = orNothing(() => JSON.parse(line));
  if (message?.jsonrpc !== '2.0') return undefined;
  return typeof message.method === 'string' || 'result' in message || 'error' in message ? message : undefined;
}

/** The protocol has a code for a login only. Some agents give the HTTP status as the code, others only the API's words. */
function describeFailure(error: unknown): AgentEvent {
  const { code, message, data } = error as Acp.RequestError;
  const { details, message: more } = Object(data);
  const detail = [message, details ?? more].filter((text) => typeof text === 'string').join(': ');
  if (code === AUTH_REQUIRED) return { kind: 'login', detail };
  if (code >= 400 && code !== 500) return apiFailure(code, detail);
  return code === undefined ? { kind: 'error', detail } : guessFailure(detail);
}

async function converse(program: Invocation, launch: Launch, emit: Emit, known?: LineCli): Promise<FenceResult> {
  const acp = await import('@agentclientprotocol/sdk');
  const session = new AcpSession(launch, emit);
  const halt = new AbortController();
  const timers: (() => void)[] = [];
  let phase: 'greeting' | 'playing' | 'over' = 'greeting';
  let hasExited = false;

  let inbox: ReadableStreamDefaultController<Acp.AnyMessage>;
  let connect: (stdin: Writable) => void;
  const stdin = new Promise<Writable>((resolve) => (connect = resolve));
  const unanswered = new Set<unknown>();
  async function send(message: Acp.AnyMessage): Promise<void> {
    if ('method' in message && 'id' in message) unanswered.add(message.id);
    (await stdin).write(`${JSON.stringify(message)}\n`);
  }

  // Updates and answers to no request are kept from the SDK, which complains on the terminal of any that it cannot read.
  function readUpdate(params: unknown): void {
    try {
      session.read((params as Acp.SessionNotification).update);
    } catch {
      output(JSON.stringify(params)).forEach(emit);
    }
  }
  const isExpected = (message: Acp.AnyMessage) => 'method' in message || unanswered.delete(message.id);
  const connection = acp
    .client({ name: 'disput' })
    .onRequest('session/request_permission', ({ params }) => session.permit(params))
    .connect({
      readable: new ReadableStream({
        start(controller) {
          inbox = controller;
        },
      }),
      writable: new WritableStream({ write: send }),
    });

  function part(failure?: AgentEvent): void {
    if (phase === 'over') return;
    phase = 'over';
    session.flush();
    if (failure && !launch.signal.aborted) emit(failure);
    if (hasExited) return;
    stdin.then((stream) => stream.end());
    timers.push(startAwakeTimer(PARTING_SECONDS, () => halt.abort()));
  }

  function awaitGreeting(seconds: number): void {
    const detail = 'it did not answer in the Agent Client Protocol: check its arguments';
    timers.push(startAwakeTimer(seconds, () => phase === 'greeting' && part({ kind: 'error', detail })));
  }

  function cancel(): void {
    session.cancel(connection.agent).catch(() => {});
    timers.push(startAwakeTimer(PARTING_SECONDS, () => halt.abort()));
  }

  function readJunk(line: string): void {
    // The fence cuts a line at 1 MiB. A request that was cut is still owed an answer.
    const [, id] = line.match(/^\{"jsonrpc":"2\.0","id":(0|[1-9]\d*|"[\w-]*"),"method"/) ?? [];
    if (id) send({ jsonrpc: '2.0', id: JSON.parse(id), error: { code: -32700, message: 'the request is too long' } });
    output(line.slice(0, 2000)).forEach(emit);
    if (line.trim() && timers.length === 1) awaitGreeting(AFTER_JUNK_SECONDS);
  }

  function onLine(line: string, stream: 'stdout' | 'stderr'): void {
    const message = stream === 'stdout' && parseMessage(line);
    if (stream === 'stderr') (known?.read(line, stream) ?? output(line)).forEach(emit);
    else if (!message || !isExpected(message)) readJunk(line);
    else if ('method' in message && message.method === 'session/update') readUpdate(message.params);
    else if (!connection.signal.aborted) inbox.enqueue(message);
  }

  async function talk(): Promise<void> {
    await session.greet(connection.agent, acp.PROTOCOL_VERSION);
    if (phase !== 'greeting') return;
    phase = 'playing';
    await session.play(connection.agent);
  }

  awaitGreeting(GREETING_SECONDS);
  if (launch.signal.aborted) halt.abort();
  launch.signal.addEventListener('abort', cancel);
  talk().then(
    () => part(),
    (error) => part(describeFailure(error)),
  );
  try {
    const result = await launch.start({
      ...program,
      signal: halt.signal,
      onLine,
      onStdin: (stream) => connect(stream),
    });
    hasExited = true;
    // Its last messages are still on their way through the SDK.
    await new Promise(setImmediate);
    const when = phase === 'greeting' ? 'without answering in the Agent Client Protocol' : 'in the middle of its turn';
    part(result.missing ? undefined : { kind: 'error', detail: `it ended ${when}` });
    // Only the runner's own stop cuts a turn short, also if the agent then exits by itself.
    return { ...result, aborted: launch.signal.aborted };
  } finally {
    phase = 'over';
    launch.signal.removeEventListener('abort', cancel);
    for (const cancelTimer of timers) cancelTimer();
    connection.close();
  }
}

/** Any program that speaks the Agent Client Protocol. `known` is the adapter of the same program, if there is one. */
export const acpAdapter = ([program = '', ...args]: string[], known?: LineCli, wrappable: LineCli[] = []): Adapter => ({
  program,
  install: known?.install ?? `install it, or correct the participant's acp in ${CONFIG}`,
  login: known?.login ?? program,
  keys: known?.keys ?? [],
  // Nothing says that its shell runs git's hooks.
  commits: false,
  reportsCost: known?.reportsCost,
  needs: known?.needs ?? (() => ({ domains: [], writes: [] })),
  profiles: known?.configure ? undefined : allProfiles,
  run(launch, emit) {
    const loads = known?.loads ?? [...LOADED_BY_ANY, ...wrappable.flatMap((cli) => cli.loads ?? [])];
    const prompt = preparePrompt(launch, { loads, advise: known?.advise });
    const own = known?.configure?.(launch);
    const env = { ...(launch.role.approves && { GEMINI_CLI_TRUST_WORKSPACE: undefined }), ...own?.env };
    const program = { env, args: [...args, ...(own?.args ?? []), ...(launch.participant.args ?? [])] };
    return converse(program, { ...launch, prompt }, emit, known);
  },
});

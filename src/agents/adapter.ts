import { orNothing } from '../base/messages.js';
import type { FenceOptions, FenceResult } from '../fence/types.js';
import type { Guardrails, Participant, Role } from '../schema/types.js';
import { output } from './events.js';
import { followUp, preparePrompt } from './prompt.js';

const AMOUNTS = ['inputTokens', 'outputTokens', 'usd'] as const;
type Amounts = Partial<Record<(typeof AMOUNTS)[number], number>>;

function addTo(total: Amounts, more: Amounts = {}): void {
  for (const key of AMOUNTS) {
    const amount = more[key];
    if (typeof amount === 'number' && amount >= 0) total[key] = (total[key] ?? 0) + amount;
  }
}

/** What a conversation's total adds to what it had `spent`, which is brought up to date. */
export function takeIncrease(total: Amounts, spent: Amounts): Amounts {
  const told = AMOUNTS.filter((key) => total[key] !== undefined);
  const increase = Object.fromEntries(told.map((key) => [key, Math.max(0, Number(total[key]) - (spent[key] ?? 0))]));
  addTo(spent, increase);
  return increase;
}

/** What the agents' CLIs have told of their spending. An absent amount is unknown. */
export class Usage {
  /** Who really played, which after a fallback or a swap is not the config's choice. */
  agent?: string;
  /** Which of its kind: the program of a `command` or `acp`, and a fallback's number. */
  player?: string;
  model?: string;
  inputTokens?: number;
  outputTokens?: number;
  usd?: number;
  /** What other players spent on the turn before this one took over. The amounts above leave it out. */
  earlier?: Amounts;
  /** Whether some attempt told no cost. */
  incomplete = false;

  add(more: Amounts & Partial<Pick<Usage, 'earlier' | 'incomplete'>>): void {
    addTo(this, more);
    addTo(this, more.earlier);
    this.incomplete ||= Boolean(more.incomplete);
  }

  /** Adds an attempt to the usage of a turn, which then tells of that attempt's player. */
  addAttempt(attempt: Usage): void {
    const { agent, player, model } = attempt;
    if ((agent !== this.agent || player !== this.player) && AMOUNTS.some((key) => this[key] !== undefined)) {
      this.earlier ??= {};
      addTo(this.earlier, this);
      for (const key of AMOUNTS) this[key] = undefined;
    }
    Object.assign(this, { agent, player, model });
    this.add(attempt);
  }
}

/** A CLI that takes its prompt at the start, and prints what it does line by line. */
export interface LineCli extends Omit<Adapter, 'run'> {
  /** The newest version that `test/agents` runs. */
  tested?: string;
  /** Globs of the project's files from which it takes settings or orders, whatever its options say. */
  loads?: string[];
  /** Whether it replaces `@path` in a prompt with that file. */
  inlinesFiles?: boolean;
  /** Whether the usage that it tells of a resumed conversation is that of all its starts. */
  tellsTotal?: boolean;
  /** A sentence for the brief. */
  advise?(attempt: Attempt): string;
  /** The arguments and variables that it gets also when it speaks ACP. */
  configure?(attempt: Attempt): Invocation;
  /** It resumes `attempt.conversation`, if that has an id. */
  launch(attempt: Attempt): Invocation;
  /** Reads one line of the CLI's output. */
  read(line: string, stream: 'stdout' | 'stderr'): AgentEvent[];
  /** For a CLI that tells of an obstacle or its usage by its exit code, or in a file that it leaves in `scratch`. */
  exited?(code: number, attempt: Attempt): AgentEvent[];
}

async function play(cli: LineCli, launch: Launch, emit: Emit): Promise<FenceResult> {
  const { conversation, prompt, signal } = launch;
  const isResumed = conversation.id !== undefined;
  let [id, hasAnswered, isBarred] = [conversation.id, false, false];
  function hear(event: AgentEvent): void {
    hasAnswered ||= event.kind === 'answered' || event.kind === 'action';
    isBarred ||= event.kind === 'login' || event.kind === 'limit' || event.kind === 'outage';
    conversation.spent ??= {};
    if (event.kind === 'conversation') id = event.text;
    else if (event.kind === 'error' && isResumed && !hasAnswered) output(event.detail).forEach(emit);
    else if (event.kind === 'usage' && cli.tellsTotal) emit({ ...event, ...takeIncrease(event, conversation.spent) });
    else emit(event);
  }

  const attempt = { ...launch, prompt: isResumed ? followUp(prompt, conversation.prompt) : prompt };
  const onLine = (line: string, stream: 'stdout' | 'stderr') => cli.read(line, stream).forEach(hear);
  const result = await launch.start({ ...cli.launch(attempt), signal, onLine });
  if (result.code !== null) cli.exited?.(result.code, attempt).forEach(hear);
  // Until the model has answered, the CLI may not have saved the brief.
  if (hasAnswered) Object.assign(conversation, { id, prompt: conversation.prompt ?? prompt });
  else if (!isResumed) conversation.spent = undefined;
  if (!isResumed || hasAnswered || isBarred || result.aborted) return result;
  emit({ kind: 'output', text: 'the conversation could not be resumed, so a new one begins' });
  Object.assign(conversation, { id: undefined, prompt: undefined, spent: undefined });
  return play(cli, launch, emit);
}

export const lineAdapter = (cli: LineCli): Adapter & LineCli => ({
  ...cli,
  run: (launch, emit) => play(cli, { ...launch, prompt: preparePrompt(launch, cli) }, emit),
});

function isSound(event: AgentEvent): boolean {
  if (event.kind === 'answered' || event.kind === 'finished') return true;
  if (event.kind !== 'usage') return typeof ('text' in event ? event.text : event.detail) === 'string';
  return [event.inputTokens, event.outputTokens, event.usd].every((amount = 0) => Number.isFinite(amount));
}

/** Reads a CLI that prints one JSON object a line on stdout. Any other line is plain output. */
export function jsonLines<Line>(read: (line: Line) => AgentEvent[]): LineCli['read'] {
  return (text, stream) => {
    // A line that was cut, or whose shape another version of the CLI changed, must not end the run.
    const events = stream === 'stdout' && text.startsWith('{') ? orNothing(() => read(JSON.parse(text))) : undefined;
    return events?.every(isSound) ? events : output(text);
  };
}

/** Any CLI that reads its prompt on stdin. It tells nothing of logins, limits or cost. */
export const commandAdapter = ([program = '', ...args]: string[]) =>
  lineAdapter({
    program,
    install: "correct the participant's command in .disput/config.yaml",
    login: program,
    keys: [],
    commits: true,
    reportsCost: false,
    needs: () => ({ domains: [], writes: [] }),
    launch: ({ participant, prompt }) => ({ args: [...args, ...(participant.args ?? [])], stdin: prompt }),
    read: output,
  });

/** What an adapter keeps between the starts of one player in one turn, to resume its CLI's conversation. */
export interface Conversation {
  id?: string;
  /** The same path for each start: a resumed Codex opens the folders of its first start, and fails if one is gone. */
  scratch?: string;
  /** The prompt with which it began. */
  prompt?: string;
  /** The usage so far, for a CLI that tells the conversation's total. */
  spent?: Amounts;
}

/** What an adapter knows of the attempt that it starts. */
export interface Attempt {
  participant: Participant;
  role: Role;
  guardrails: Guardrails;
  prompt: string;
  /** The same object, at first empty, for each start of this player in this turn. */
  conversation: Conversation;
  root: string;
  /** An empty folder outside the work tree that the CLI may read and write, removed after the attempt. */
  scratch: string;
  /** The fenced environment that the CLI will get. */
  env: NodeJS.ProcessEnv;
  /** Globs of the variables that this participant has in spite of `withhold_env`. */
  keep: string[];
  /** The time limit of the attempt, and so the longest that one of its commands may need. */
  seconds: number;
  /** How long the CLI may retry a failed request by itself. */
  retrySeconds: number;
}

export interface Invocation {
  args: string[];
  /** Added to the fenced environment. `undefined` removes a variable. */
  env?: NodeJS.ProcessEnv;
  stdin?: string;
}

export interface Launch extends Attempt {
  /** Aborted when the agent must stop. */
  signal: AbortSignal;
  /** Runs the adapter's program in the fence, until it exits or the given signal is aborted. */
  start(program: Invocation & Pick<FenceOptions, 'signal' | 'onLine' | 'onStdin'>): Promise<FenceResult>;
}

/** Why the CLI cannot get an answer. It is read from the CLI's own error reports, never from the model's words. */
export interface Obstacle {
  /** Refused credentials; a quota or a rate limit; a server's error or a lost network. */
  kind: 'login' | 'limit' | 'outage';
  detail: string;
  /** How long the API asks to wait. */
  retrySeconds?: number;
  /** When a subscription's quota is renewed, in epoch milliseconds. */
  resetsAt?: number;
  /** A quota that no short wait will lift, such as an empty balance. */
  lasting?: boolean;
}

export type AgentEvent =
  /** What the agent is doing now, in a few words. */
  | { kind: 'action'; text: string }
  /** Text that the agent wrote, or that one of its tools returned. */
  | { kind: 'output'; text: string }
  /** An amount to add to the attempt's total. */
  | ({ kind: 'usage' } & Amounts)
  /** The id by which the CLI resumes this conversation. It goes no further than the adapter. */
  | { kind: 'conversation'; text: string }
  /** The model that really plays. */
  | { kind: 'model'; text: string }
  | Obstacle
  /** The CLI tries again by itself. It is left to, for a while. */
  | { kind: 'retrying'; cause: 'limit' | 'outage'; detail: string }
  /** The model has answered, so any retrying is over. An action tells this too. */
  | { kind: 'answered' }
  /** The model has stopped for good, whether or not the CLI exits. */
  | { kind: 'finished' }
  | { kind: 'error'; detail: string };

export type Emit = (event: AgentEvent) => void;

export interface Adapter {
  /** The executable, looked up on PATH. */
  program: string;
  install: string;
  login: string;
  /** Globs of the variables that the CLI needs for its own API, kept in spite of `withhold_env`. */
  keys: string[];
  /** Whether the CLI can run `git commit` through the hooks. If not, the runner commits for it. */
  commits: boolean;
  /** Absent if only playing will show it. */
  reportsCost?: boolean;
  /** What the sandbox must leave open: the hosts of the CLI's API, and the paths where it keeps its state. */
  needs(env: NodeJS.ProcessEnv): { domains: string[]; writes: string[] };
  /** The names of the cloud credentials with which it is set up to log in. They open more than a model, so are not `keys`. */
  cloudLogin?(env: NodeJS.ProcessEnv): RegExp | undefined;
  /** The shell profiles whose variables reach its commands in spite of `withhold_env`. */
  profiles?(env: NodeJS.ProcessEnv): string[];
  /** Plays one attempt. A CLI that only prints lines gets this from `lineAdapter`. */
  run(launch: Launch, emit: Emit): Promise<FenceResult>;
}

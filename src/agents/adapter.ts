import type { FenceOptions, FenceResult } from '../fence/types.js';
import type { Guardrails, Participant, Role } from '../schema/types.js';
import type { Amounts } from './usage.js';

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

import type { Writable } from 'node:stream';
import type { Repo } from '../git/repo.js';
import type { Guardrails } from '../schema/types.js';

export type Place = Repo;

/** What the sandbox must leave open besides the config's own lists. */
export interface Needs {
  domains: string[];
  writes: string[];
}

export interface EnvOptions {
  guardrails: Guardrails;
  /** Set whatever `withhold_env` says. `undefined` removes a variable. */
  env?: NodeJS.ProcessEnv;
  /** Globs of the variables that stay in spite of `withhold_env`. */
  keep?: string[];
  /** For a check or a proof: also drops what git sets for one command, such as GIT_AUTHOR_NAME in a hook. */
  withoutGit?: boolean;
}

export type Stream = 'stdout' | 'stderr';

export interface ProgramOptions {
  place: Place;
  /** A program and its arguments, run at the root. No shell reads them. */
  command: string[];
  stdin?: string | Uint8Array;
  /** In place of `stdin`: gets a pipe to the program as it starts. What is written after its end is dropped. */
  onStdin?(stream: Writable): void;
  /** The time limit. Time during which disput was suspended or the machine slept does not count. */
  seconds: number;
  signal?: AbortSignal;
  /** Gets all of stdout and stderr, as they came: up to 16 MB, and then their end. */
  outputFile?: string;
  onLine?(line: string, stream: Stream): void;
  onSpawn?(handle: Handle): void;
}

export interface FenceOptions extends EnvOptions, ProgramOptions {
  needs?: Needs;
}

export interface FenceResult {
  /** Null when the program was stopped, died of a signal or never started. */
  code: number | null;
  timedOut: boolean;
  aborted: boolean;
  /** The program was not found. */
  missing: boolean;
  /** The end of stdout and stderr, as they came. Not yet safe for a terminal. */
  tail: string;
  /** The command lines of the pushes that the fence refused. */
  pushes: string[];
}

/** What tells one call's processes from all others, even after their ids were reused. */
export interface Mark {
  id: string;
  limit: number;
}

/** All that `endLeftovers` needs, as plain JSON. */
export interface Handle extends Mark {
  pid: number;
  folders: string[];
}

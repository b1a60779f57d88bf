import { indent } from '../base/text.js';
import { runTrusted } from '../fence/index.js';
import type { Run } from './run.js';
import { interruption } from './stop.js';

export interface BadEnding {
  /** As in "exited 1". */
  ending: string;
  output: string;
}

interface Supervision {
  seconds: number;
  stdin?: string;
  signal?: AbortSignal;
  /** Added to the runner's own. `undefined` removes a variable. */
  env?: NodeJS.ProcessEnv;
}

/** Runs a program of the user's in the work tree, with no fence. Gives what went wrong, if anything. */
export async function runSupervised(
  { repo, emit }: Pick<Run, 'repo' | 'emit'>,
  command: [string, ...string[]],
  options: Supervision,
): Promise<BadEnding | undefined> {
  const onLine = (text: string) => emit({ type: 'output', text });
  const { code, timedOut, tail } = await runTrusted({ ...options, place: repo, command, onLine });
  if (code === 0) return undefined;
  const ending = timedOut ? `ran for more than ${options.seconds} s` : code === null ? 'was killed' : `exited ${code}`;
  return { ending, output: indent(tail.trimEnd().slice(-2000), '| ') };
}

/** Runs a git command that may take long, or start the project's hooks. Throws if the run is interrupted. */
export async function runLongGit(
  run: Pick<Run, 'repo' | 'emit' | 'signal'>,
  args: string[],
  options: Omit<Supervision, 'signal'>,
): Promise<BadEnding | undefined> {
  const fault = await runSupervised(run, ['git', ...args], { ...options, signal: run.signal });
  if (run.signal.aborted) throw interruption();
  return fault;
}

import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { Failure } from '../schema/problem.js';
import type { Guardrails } from '../schema/types.js';
import { writeShims } from './deny.js';
import { fencedEnv } from './env.js';
import { isLimit, markEnv, newMark } from './mark.js';
import { endProcesses } from './processes.js';
import { DEFAULT_PATH, programFinder } from './program.js';
import { blockPushes, refusedPushes, tracePushes } from './push.js';
import { supervise } from './supervise.js';
import type { FenceOptions, FenceResult, Handle } from './types.js';

export type { EnvOptions, FenceOptions, FenceResult, Handle, Needs, Place } from './types.js';
export { fencedEnv };

const NOT_RUN: FenceResult = { code: null, timedOut: false, aborted: false, missing: false, tail: '', pushes: [] };

function remove(folders: string[]): void {
  for (const folder of folders) fs.rmSync(folder, { recursive: true, force: true });
}

export function checkFence({ sandbox }: Guardrails): void {
  if (sandbox) throw new Failure('the sandbox cannot start', 'set guardrails.sandbox to false');
}

/** Runs an agent, a check or a proof inside the fence. When it returns, no process of it is left. */
export async function runFenced(options: FenceOptions): Promise<FenceResult> {
  const { place, guardrails, command } = options;
  if (options.signal?.aborted) return { ...NOT_RUN, aborted: true };
  checkFence(guardrails);
  const env = fencedEnv(options);
  const searchPath = env.PATH ?? DEFAULT_PATH;
  const installed = programFinder(place.root, searchPath);
  if (!installed(command[0] ?? '')) return { ...NOT_RUN, missing: true };

  const mark = newMark();
  // The temp folder may be mounted noexec, so it comes second; but PATH has no way to quote a colon.
  const scratch = place.gitDir.includes(':')
    ? path.join(os.tmpdir(), `disput-fence-${mark.id}`)
    : path.join(place.gitDir, 'disput', 'fence', mark.id);
  const folders = [scratch];
  try {
    fs.mkdirSync(scratch, { recursive: true });
    const shims = path.join(scratch, 'bin');
    const trace = path.join(scratch, 'trace');
    writeShims(shims, guardrails.deny_commands, installed);
    Object.assign(env, blockPushes(place, scratch, env), tracePushes(trace), markEnv(mark, env));
    env.PATH = `${shims}:${searchPath}`;
    const result = await supervise({ ...options, cwd: place.root, env, mark, folders });
    return { ...result, missing: false, pushes: refusedPushes(trace) };
  } finally {
    remove(folders);
  }
}

/** Ends what is left of a `runFenced` whose caller was killed. Returns the number of processes that it found. */
export async function endLeftovers(handle: Handle): Promise<number> {
  // A handle comes back from a file, and a damaged one must not name somebody else's processes or folders.
  if (!/^[0-9a-f]{16}$/.test(handle?.id) || !isLimit(handle.limit) || !Array.isArray(handle.folders)) return 0;
  const found = await endProcesses({ mark: handle });
  remove(handle.folders.filter((folder) => String(folder).endsWith(handle.id)));
  return found;
}

import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { mayAccess, remove } from '../base/files.js';
import { Failure, orNothing } from '../base/messages.js';
import { ownPath, readSeatLabel } from '../record/layout.js';
import type { Guardrails } from '../schema/types.js';
import { writeShims } from './deny.js';
import { DEFAULT_PATH, fencedEnv, listWithheld, passOn, programFinder } from './env.js';
import { MARK_VARIABLE, newMark } from './mark.js';
import { platform } from './platform/index.js';
import { isLimit } from './platform/linux-mark.js';
import { blockPushes, refusedPushes, tracePushes } from './push.js';
import { checkSandbox, isSandboxed, sandboxFolders, superviseInSandbox } from './sandbox.js';
import { listCredentialVariables } from './secrets.js';
import { endProcesses, type Job, supervise } from './supervise.js';
import type { FenceOptions, FenceResult, Handle, Mark, Place, ProgramOptions } from './types.js';

/** What the system refused while a program was set up or ran, as a message. Any other error stays as it is. */
function asFailure(error: unknown, program: string): unknown {
  if (!(error instanceof Error) || error instanceof Failure) return error;
  const { code, syscall, path, message } = error as NodeJS.ErrnoException;
  const cannot = `cannot run "${program}"`;
  if (code === 'ENOSPC' || code === 'EDQUOT') {
    return new Failure(`${cannot}: the disk is full${path ? ` at ${path}` : ''}`, 'free some space, then try again');
  }
  if (code === 'E2BIG') {
    return new Failure(`${cannot}: its arguments and environment are too long for the system`, 'shorten them');
  }
  return syscall ? new Failure(`${cannot}: ${message}`, 'repair that, then try again') : error;
}

/**
 * The folder for one call's shims and git config. The temporary folder may be mounted noexec, so it comes second; but
 * PATH has no way to quote a colon.
 */
const scratchFolder = ({ gitDir }: Place, { id }: Mark): string =>
  gitDir.includes(':') || !mayAccess(gitDir, 'W_OK')
    ? path.join(os.tmpdir(), `disput-fence-${id}`)
    : ownPath({ gitDir }, 'fence', id);

export function removeFolders(folders: string[]): void {
  // A read-only folder that the program left in its TMPDIR must not cost its result.
  for (const folder of folders) orNothing(() => remove(folder));
}

export type { EnvOptions, FenceOptions, FenceResult, Handle, Needs, Place, ProgramOptions } from './types.js';
export { fencedEnv, listWithheld };

const NOT_RUN: FenceResult = { code: null, timedOut: false, aborted: false, missing: false, tail: '', pushes: [] };

/** Throws a Failure if the fence that the config asks for cannot be had on this machine. */
export function checkFence({ sandbox }: Guardrails): void {
  if (sandbox) checkSandbox();
}

/** Gives `body` a job with a mark and a scratch folder of its own, unless the program cannot or need not start. */
async function withJob(
  options: ProgramOptions,
  env: NodeJS.ProcessEnv,
  body: (job: Job) => Promise<Partial<FenceResult>>,
): Promise<FenceResult> {
  const { place } = options;
  const [program = ''] = options.command;
  if (options.signal?.aborted) return { ...NOT_RUN, aborted: true };
  if (!programFinder(place.root, env.PATH ?? DEFAULT_PATH)(program)) return { ...NOT_RUN, missing: true };

  const mark = newMark();
  const scratch = scratchFolder(place, mark);
  const folders: Job['folders'] = [scratch];
  try {
    fs.mkdirSync(path.dirname(scratch), { recursive: true });
    fs.mkdirSync(scratch, { mode: 0o700 });
    const marked = { ...env, [MARK_VARIABLE]: `${env[MARK_VARIABLE] ?? ''}:${mark.id}` };
    return { ...NOT_RUN, ...(await body({ ...options, cwd: place.root, env: marked, mark, folders })) };
  } catch (error) {
    throw asFailure(error, program);
  } finally {
    removeFolders(folders);
  }
}

/** Runs an agent, a check or a proof inside the fence. When it returns, no process of it is left. */
export function runFenced(given: FenceOptions): Promise<FenceResult> {
  const { place, guardrails } = given;
  const withheld = [...guardrails.withhold_env, ...(readSeatLabel(place)?.untrusted ? listCredentialVariables() : [])];
  const options = { ...given, guardrails: { ...guardrails, withhold_env: withheld } };
  return withJob(options, fencedEnv(options), async (job) => {
    const [scratch] = job.folders;
    const sandbox = guardrails.sandbox && !isSandboxed(place) ? sandboxFolders(job.mark) : undefined;
    if (sandbox) job.folders.push(sandbox.host);
    const trace = path.join(sandbox?.shared ?? scratch, 'trace');
    const [searchPath, shims] = [job.env.PATH ?? DEFAULT_PATH, path.join(scratch, 'bin')];
    writeShims(shims, guardrails.deny_commands, programFinder(place.root, searchPath));
    Object.assign(job.env, blockPushes(place, scratch, job.env), tracePushes(trace), {
      PATH: `${shims}:${searchPath}`,
    });
    const result = await (sandbox ? superviseInSandbox({ ...options, ...job }, sandbox) : supervise(job));
    return { ...result, pushes: refusedPushes(trace) };
  });
}

/**
 * Runs a program of the person's own, such as `git fetch` or one that signs. It has no terminal, a time limit
 * and no process left at the end, and is not restrained. `env` is added to this process's, and `undefined` removes.
 */
export const runTrusted = (options: ProgramOptions & { env?: NodeJS.ProcessEnv }): Promise<FenceResult> =>
  withJob(options, passOn({ ...process.env, ...options.env }), supervise);

/** Whether this process runs in a fence, even if its environment was cleared. */
export const isInFence = (): boolean => Boolean(process.env[MARK_VARIABLE]) || platform.isMarked();

/** Ends what is left of a `runFenced` whose caller was killed. Returns the number of processes that it found. */
export async function endLeftovers(handle: Handle): Promise<number> {
  // A handle comes back from a file, and a damaged one must not name somebody else's processes or folders.
  if (!/^[0-9a-f]{16}$/.test(handle?.id) || !isLimit(handle.limit) || !Array.isArray(handle.folders)) return 0;
  const folders = handle.folders.filter((folder) => String(folder).endsWith(handle.id));
  const found = await endProcesses(platform.track({ mark: handle, scratch: folders[0] }));
  removeFolders(folders);
  return found;
}

import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import type { SandboxRuntimeConfig } from '@anthropic-ai/sandbox-runtime';
import { shellQuote } from '../../base/text.js';
import { listCaches } from '../caches.js';
import { platform } from '../platform/index.js';
import { isWritable } from '../scratch.js';
import { type Job, type JobResult, supervise } from '../supervise.js';
import type { FenceOptions, Mark, Place } from '../types.js';
import { cannotStart, findRuntime } from './requirements.js';
import { isWithin, sandboxSettings } from './settings.js';

const ALLOWED_HOSTS = 'in allow_domains, write example.com, *.example.com or example.com:443';

interface Folders {
  /** For sandbox-runtime's sockets, whose paths are limited to 107 bytes. */
  host: string;
  /** The part of `host` that the program can write to. */
  shared: string;
}

export function sandboxFolders({ id }: Mark): Folders {
  const host = path.join(os.tmpdir(), `disput-${id}`);
  return { host, shared: path.join(host, 'shared') };
}

/** A sandbox around this process binds its children too, and a second one could not open its sockets. */
export const isSandboxed = ({ gitDir }: Place): boolean => process.env.SANDBOX_RUNTIME === '1' && !isWritable(gitDir);

/** Loopback is the sandbox's own, so a name for it skips the proxy unless it is allowed: then it means the machine's. */
function direct(allowed: string[]): string {
  const hosts = allowed.map((domain) => domain.replace(/:\d+$/, '').replace(/^\[|\]$/g, ''));
  return ['localhost', '127.0.0.1', '::1'].filter((host) => !hosts.includes(host)).join(',');
}

/** The script that runs inside. It leaves two files, since sandbox-runtime exits 1 if it fails and 0 if it is ended. */
function entry({ cwd, command, env }: Job, shared: string, { network, filesystem }: SandboxRuntimeConfig): string {
  const noProxy = direct(network.allowedDomains);
  const { PATH, NODE_OPTIONS } = env;
  const variables: NodeJS.ProcessEnv = {
    PATH,
    NODE_OPTIONS,
    TMPDIR: `${shared}/tmp`,
    NO_PROXY: noProxy,
    no_proxy: noProxy,
  };
  // zsh writes a here-document to /tmp, whatever TMPDIR says.
  variables.TMPPREFIX = `${shared}/tmp/zsh`;
  // A cache that is not open starts empty.
  for (const { folder, variable } of listCaches(env))
    if (variable && !filesystem.allowWrite.some((open) => isWithin(open, folder)))
      variables[variable] = `${shared}/${variable}`;
  return [
    platform.sandbox.prelude,
    ...Object.entries(variables).map(([name, value]) =>
      value === undefined ? '' : `export ${name}=${shellQuote(value)}`,
    ),
    `cd ${shellQuote(cwd)} && : >${shellQuote(`${shared}/started`)} || exit`,
    `(exec ${command.map(shellQuote).join(' ')})`,
    `code=$?; : >${shellQuote(`${shared}/ended`)}; exit $code\n`,
  ].join('\n');
}

/**
 * Runs a job under sandbox-runtime's command line, itself inside the fence, so that its proxy ends with the call.
 * It starts in a folder that the program cannot write to: in another it would put placeholders for `.bashrc` and a dozen more.
 */
export async function superviseInSandbox(job: Job & FenceOptions, { host, shared }: Folders): Promise<JobResult> {
  const [scratch] = job.folders;
  // What sandbox-runtime itself executes is outside the sandbox, so it must not come from the work tree.
  const hostPath = (job.env.PATH ?? '')
    .split(':')
    .filter((folder) => path.isAbsolute(folder) && !isWithin(job.cwd, folder) && !isWithin(scratch, folder))
    .join(':');
  const runtime = findRuntime(hostPath);
  fs.mkdirSync(host, { mode: 0o700 });
  fs.mkdirSync(path.join(shared, 'tmp'), { recursive: true });
  const settings = sandboxSettings(job, shared, runtime);
  fs.writeFileSync(path.join(host, 'sandbox.json'), JSON.stringify(settings));
  const script = path.join(scratch, 'entry.sh');
  fs.writeFileSync(script, entry(job, shared, settings));

  const result = await supervise({
    ...job,
    cwd: host,
    env: { ...job.env, PATH: hostPath, NODE_OPTIONS: undefined, TMPDIR: host },
    command: [process.execPath, runtime, '--settings', 'sandbox.json', '-c', `exec /bin/sh ${shellQuote(script)}`],
  });
  const left = (name: string) => fs.existsSync(path.join(shared, name));
  if (left('ended')) return result;
  if (left('started') || result.code === null) return { ...result, code: null };
  const why = result.tail.trim();
  throw why.includes('allowedDomains')
    ? cannotStart(`a host is invalid among ${settings.network.allowedDomains.join(', ')}`, ALLOWED_HOSTS)
    : cannotStart(why);
}

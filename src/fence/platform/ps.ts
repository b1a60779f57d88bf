// The process table as `ps` and `lsof` give it, with options that both macOS and Linux know.

import { execFile, spawnSync } from 'node:child_process';
import fs from 'node:fs';
import { orNothing } from '../../base/errors.js';
import { oneLine } from '../../base/text.js';
import { DEFAULT_PATH } from '../program.js';
import type { ListedProcess } from './family.js';
import { sendSignal } from './family.js';

export interface PsProcess extends ListedProcess {
  /** When it started, to the second, with single spaces. */
  birth: string;
  /** Its arguments and, where the system shows it, its environment. */
  command: string;
}

/** The system's own programs come first, and `lstart` reads the same everywhere. */
export const toolEnv = (): NodeJS.ProcessEnv => ({
  PATH: `${DEFAULT_PATH}:/usr/sbin:${process.env.PATH}`,
  LC_ALL: 'C',
  TZ: 'UTC',
});

const options = () => ({ encoding: 'utf8', env: toolEnv(), maxBuffer: 1 << 27, timeout: 10_000 }) as const;
const columns = (...names: string[]) => names.flatMap((name) => ['-o', `${name}=`]);
const COLUMNS = columns('pid', 'ppid', 'pgid', 'state', 'lstart');

/** Leaves out the zombies. */
export const parsePs = (output: string): PsProcess[] =>
  [...output.matchAll(/^ *(\d+) +(\d+) +(\d+) +[^Z\s]\S* +(\w+ +\w+ +\d+ +[\d:]+ +\d+)(.*)/gm)].map(
    ([, pid, parent, group, birth = '', command = '']) => ({
      pid: Number(pid),
      parent: Number(parent),
      group: Number(group),
      birth: oneLine(birth),
      command,
    }),
  );

/** Every process, with its command. Empty if `ps` cannot run. */
export function listProcesses(): PsProcess[] {
  const ps = (flags: string) => spawnSync('ps', [flags, ...COLUMNS, ...columns('command')], options()).stdout;
  // Only the ps of macOS has -E, for the environments.
  return parsePs(ps('-AEww') || ps('-Aww') || '');
}

/** The cheaper listing, without the commands. */
export const glanceAtProcesses = (): Promise<PsProcess[]> =>
  new Promise((resolve) => {
    execFile('ps', ['-A', ...COLUMNS], options(), (error, output) => resolve(error ? [] : parsePs(output)));
  });

export const UNKNOWN_BIRTH = 'unknown';

export function readBirth(pid: number): string | undefined {
  const { stdout } = spawnSync('ps', [...columns('state', 'lstart'), '-p', `${pid}`], options());
  const [, state, birth] = /^ *(\S+) +(.*\S)/.exec(stdout ?? '') ?? [];
  if (state) return state.startsWith('Z') ? undefined : birth;
  // Without a `ps` that works, a lock must still hold while its process lives.
  return pid > 0 && sendSignal(pid, 0) ? UNKNOWN_BIRTH : undefined;
}

/** The processes that have a named pipe open. */
export function listHolders(pipe: string): number[] {
  // This fails if nobody has it open for reading, and spares the usual case a slow search.
  const descriptor = orNothing(() => fs.openSync(pipe, fs.constants.O_WRONLY | fs.constants.O_NONBLOCK));
  if (descriptor === undefined) return [];
  fs.closeSync(descriptor);
  return (spawnSync('lsof', ['-t', '--', pipe], options()).stdout?.match(/^\d+$/gm) ?? []).map(Number);
}

/** What these processes have open under these descriptors, which are separated by commas. */
export const listOpenFiles = (pids: number[], descriptors: string): string[] =>
  spawnSync('lsof', ['-a', '-p', pids.join(), '-d', descriptors, '-Fn'], options()).stdout?.match(/(?<=^n).*/gm) ?? [];

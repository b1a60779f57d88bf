// macOS has no /proc, and its `ps -E` shows no environment for system programs such as /bin/sh. So the fence also notes
// its processes twice a second, and has them inherit an open named pipe, by which `lsof` finds the quick ones.

import { execFile, spawnSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { readText, writeWhole } from '../../base/files.js';
import { oneLine, orNothing, shellQuote } from '../../base/messages.js';
import { DEFAULT_PATH } from '../env.js';
import { depthIn, MARK_VARIABLE } from '../mark.js';
import type { Handle, Mark } from '../types.js';
import { findFamily, type ListedProcess, type Platform, type Search, sendSignal, type Tracker } from './types.js';

// The process table as `ps` and `lsof` give it, with options that both macOS and Linux know.

interface PsProcess extends ListedProcess {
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
function listProcesses(): PsProcess[] {
  const ps = (flags: string) => spawnSync('ps', [flags, ...COLUMNS, ...columns('command')], options()).stdout;
  // Only the ps of macOS has -E, for the environments.
  return parsePs(ps('-AEww') || ps('-Aww') || '');
}

/** The cheaper listing, without the commands. */
const glanceAtProcesses = (): Promise<PsProcess[]> =>
  new Promise((resolve) => {
    execFile('ps', ['-A', ...COLUMNS], options(), (error, output) => resolve(error ? [] : parsePs(output)));
  });

export const UNKNOWN_BIRTH = 'unknown';

function readBirth(pid: number): string | undefined {
  const { stdout } = spawnSync('ps', [...columns('state', 'lstart'), '-p', `${pid}`], options());
  const [, state, birth] = /^ *(\S+) +(.*\S)/.exec(stdout ?? '') ?? [];
  if (state) return state.startsWith('Z') ? undefined : birth;
  // Without a `ps` that works, a lock must still hold while its process lives.
  return pid > 0 && sendSignal(pid, 0) ? UNKNOWN_BIRTH : undefined;
}

/** The processes that have a named pipe open. */
function listHolders(pipe: string): number[] {
  // This fails if nobody has it open for reading, and spares the usual case a slow search.
  const descriptor = orNothing(() => fs.openSync(pipe, fs.constants.O_WRONLY | fs.constants.O_NONBLOCK));
  if (descriptor === undefined) return [];
  fs.closeSync(descriptor);
  return (spawnSync('lsof', ['-t', '--', pipe], options()).stdout?.match(/^\d+$/gm) ?? []).map(Number);
}

/** What these processes have open under these descriptors, which are separated by commas. */
const listOpenFiles = (pids: number[], descriptors: string): string[] =>
  spawnSync('lsof', ['-a', '-p', pids.join(), '-d', descriptors, '-Fn'], options()).stdout?.match(/(?<=^n).*/gm) ?? [];

const GLANCE_MS = 500;

const pipeIn = (scratch: string) => path.join(scratch, 'mark');
/** Lines of a process's id and its birth, for the watchdog and for the next runner. */
const notesIn = (scratch: string) => path.join(scratch, 'processes');
const noteFor = ({ pid, birth }: PsProcess) => `${pid} ${birth}`;

/** Node closes what it inherited when it starts a child, so a fence within opens the outermost one's pipe again. */
function markSelf({ id }: Mark, scratch: string, env: NodeJS.ProcessEnv): string {
  const outermost = /^:([0-9a-f]+):/.exec(env[MARK_VARIABLE] ?? '')?.[1] ?? id;
  const [own, outer] = [scratch, scratch.slice(0, -id.length) + outermost].map((each) => shellQuote(pipeIn(each)));
  return `[ -p ${outer} ] && [ -w ${outer} ] && exec 6<>${outer}
command -p mkfifo ${own} 2>/dev/null && exec 7<>${own}`;
}

/** A parent that closed the pipe for this process still has it. */
function isMarked(): boolean {
  const parents = new Map(listProcesses().map(({ pid, parent }) => [pid, parent]));
  const line = new Set([process.pid]);
  for (const pid of line) line.add(parents.get(pid) || pid);
  return listOpenFiles([...line], '6,7').some((file) => /[0-9a-f]{16}\/mark$/.test(file));
}

function track({ mark, scratch, group }: Search): Tracker {
  let notes = scratch ? readText(notesIn(scratch)).split('\n') : [];
  /** Each group that one of ours has led, with that leader's birth. No new process gets its id while it has members. */
  const groups = new Map<number, string | undefined>(group === undefined ? [] : [[group, undefined]]);

  function update(all: PsProcess[], holders: number[] = []): number[] {
    for (const [id, birth] of groups) {
      const isReused = birth !== undefined && all.some((each) => each.pid === id && each.birth !== birth);
      if (isReused || !all.some((each) => each.group === id)) groups.delete(id);
    }
    const noted = new Set(notes);
    const found = findFamily(
      all,
      (each) =>
        noted.has(noteFor(each)) ||
        groups.has(each.group) ||
        holders.includes(each.pid) ||
        !!depthIn(each.command, mark),
    );
    for (const each of found) if (each.group === each.pid) groups.set(each.pid, each.birth);
    const now = found.map(noteFor);
    // They matter only if this process is killed.
    if (scratch && group !== undefined && now.join() !== notes.join())
      orNothing(() => writeWhole(notesIn(scratch), now.map((note) => `${note}\n`).join('')));
    notes = now;
    return found.map(({ pid }) => pid);
  }

  let timer: NodeJS.Timeout | undefined;
  async function glance(): Promise<void> {
    const all = await glanceAtProcesses();
    if (!timer) return;
    if (all.length) update(all);
    timer.refresh();
  }
  if (group !== undefined) timer = setTimeout(glance, GLANCE_MS);

  return {
    list() {
      const all = listProcesses();
      // Without a `ps` that works, the group is all that is known.
      if (all.length === 0) return group !== undefined && sendSignal(-group, 0) ? [-group] : [];
      const found = update(all);
      const holders = found.length || !scratch ? [] : listHolders(pipeIn(scratch));
      return holders.length ? update(listProcesses(), holders) : found;
    },
    stop() {
      clearTimeout(timer);
      timer = undefined;
    },
  };
}

/** The second `kill` is for the group that a process may lead. */
const defineSend = ({ id, folders: [scratch = ''] }: Handle) => `send() {
  none=1
  [ "$1" = 0 ] || marked=$(
    lsof -t -- ${shellQuote(pipeIn(scratch))}
    ps -AEww -o pid= -o command= | awk '/ ${MARK_VARIABLE}=[0-9a-f:]*:${id}/ { print $1 }'
  )
  for pid in $marked $(ps -A -o pid= -o lstart= | awk '{ $1 = $1; print }' | grep -Fxf ${shellQuote(notesIn(scratch))} | cut -d ' ' -f 1); do
    kill -"$1" "$pid" && none=0
    kill -"$1" -"$pid"
  done
  return $none
}`;

export const macos: Platform = {
  birth: readBirth,
  markSelf,
  isMarked,
  track,
  defineSend,
  // Here /dev/stderr works on a socket, and kqueue does not tell when a named pipe has ended.
  namedOutput: false,
  inhibitor: () => ['caffeinate', '-i'],
  sandbox: { packages: {}, prelude: '' },
};

import fs from 'node:fs';
import type { Mark } from './types.js';

/**
 * A fenced process carries two marks, and hands both down. One is this variable, with the id of each fence around it.
 * The other outlasts `env -i`: a soft limit on resident memory (`ulimit -m`, in KiB), which Linux shows in
 * /proc/PID/stat and does not enforce. The limits used are random and over four exbibytes.
 */
export const MARK_VARIABLE = 'DISPUT_FENCE';

const LOWEST = 2 ** 52;
/** An outer fence takes a multiple of this, and leaves the limits up to the next one to the fences within it. */
const BLOCK = 2 ** 26;

export const isLimit = (limit: number): boolean => Number.isSafeInteger(limit) && limit >= LOWEST;

/** The limits that mark a fence's processes, from the first to before the second. */
export const limitRange = (limit: number): [number, number] => [limit, limit + (limit % BLOCK ? 1 : BLOCK)];

/** The fields of /proc/PID/stat, counted from the state: the name before it may hold spaces and brackets. */
export function readStat(pid: number | 'self') {
  const text = fs.readFileSync(`/proc/${pid}/stat`, 'utf8');
  const fields = text.slice(text.lastIndexOf(')') + 2).split(' ', 23);
  return {
    ended: fields[0] === 'Z' && fields[17] === '1',
    parent: Number(fields[1]),
    group: Number(fields[2]),
    started: Number(fields[19]),
    limit: Number(fields[22]) / 1024,
  };
}

/** A mark must be unique but need not be secret, and node:crypto takes milliseconds to load. */
const below = (bound: number) => Math.floor(Math.random() * bound);

export function newMark(): Mark {
  const around = process.platform === 'linux' ? readStat('self').limit : 0;
  const nested = isLimit(around) && around % BLOCK === 0;
  return {
    id: Array.from({ length: 16 }, () => below(16).toString(16)).join(''),
    limit: nested ? around + 1 + below(BLOCK - 1) : LOWEST + BLOCK * below(BLOCK - 1),
  };
}

export const markEnv = ({ id }: Mark, env: NodeJS.ProcessEnv): NodeJS.ProcessEnv => ({
  [MARK_VARIABLE]: `${env[MARK_VARIABLE] ?? ''}:${id}`,
});

/** Whether an environment is of this fence, of one within it, or of neither. */
export function depthIn(environment: string, { id }: Mark): 'own' | 'within' | undefined {
  const match = new RegExp(`(?:^|[\\0 ])${MARK_VARIABLE}=[0-9a-f:]*:${id}(:)?`).exec(environment);
  return match ? (match[1] ? 'within' : 'own') : undefined;
}

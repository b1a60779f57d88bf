import { setTimeout as sleep } from 'node:timers/promises';
import type { Obstacle } from '../../agents/adapter.js';
import { dollars } from '../../base/text.js';
import type { Limits } from '../../schema/types.js';
import { during } from '../events.js';
import type { Run } from '../run.js';
import { interruption, Stop } from '../stop.js';

/** Why one of a participant's players was left for a fallback. */
export interface Absence {
  why: string;
  /** When it can play again, in epoch milliseconds. Infinity if that is not known. */
  until: number;
  obstacle?: Obstacle;
}

/** What one run has learnt of the models' providers. All the seats of a round share it. */
export interface Providers {
  /** Seconds in which some participant waited. Waits that overlap count once. */
  waited: number;
  /** When the last wait ends, in epoch milliseconds. */
  waitingUntil: number;
  /** By participant: an entry for its first player and for each fallback, if that is absent. */
  absences: Map<string, (Absence | undefined)[]>;
}

const FIRST_PAUSE = 2;
const LONGEST_PAUSE = { limit: 900, outage: 120 };
/** A longer wait hands the turn to a fallback, if there is one. */
const FEW_MINUTES = 180;

/** One participant's wait for its provider. */
export interface Stall {
  name: string;
  obstacle: Obstacle;
  /** How often it has waited in this turn, and since when, in epoch milliseconds. */
  times: number;
  since: number;
}

const secondsUntil = (time: number) => Math.max(0, Math.ceil((time - Date.now()) / 1000));

/** What is left of `limits.wait_seconds`. What another seat is waiting out anyway costs nothing. */
const secondsLeft = ({ providers }: Run, { wait_seconds }: Limits) =>
  wait_seconds - providers.waited + secondsUntil(providers.waitingUntil);

/** How long the provider says that it takes, or 0. */
export const secondsAsked = ({ resetsAt, retrySeconds = 0 }: Obstacle): number =>
  resetsAt ? secondsUntil(resetsAt) : Math.ceil(retrySeconds) || 0;

/** Whether the wait is too long to be worth it, for a participant with a fallback. */
export function isLong(run: Run, limits: Limits, { obstacle, since }: Stall): boolean {
  const [asked, left] = [secondsAsked(obstacle), secondsLeft(run, limits)];
  if (obstacle.lasting && !obstacle.resetsAt) return true;
  return left <= 0 || asked > left || asked + (Date.now() - since) / 1000 > FEW_MINUTES;
}

/** By the wall clock, since a timer stands still while the machine sleeps. */
async function sleepUntil(time: number, signal: AbortSignal): Promise<void> {
  while (Date.now() < time)
    await sleep(Math.min(time - Date.now(), 10_000), undefined, { signal }).catch(() => Promise.reject(interruption()));
}

function giveUp({ providers, again }: Run, { name, obstacle: { kind, detail, resetsAt } }: Stall): Stop {
  const otherwise = `or play with another agent: add --use ${name}=AGENT`;
  if (resetsAt && resetsAt > Date.now()) {
    const when = new Date(resetsAt).toLocaleString('sv-SE', { dateStyle: 'short', timeStyle: 'short' });
    const message = `${name} is at a quota that resets at ${when}, which is beyond limits.wait_seconds: ${detail}`;
    return new Stop('quota', message, `after that: ${again}\n${otherwise}`);
  }
  const after = `after ${providers.waited} s of waiting (limits.wait_seconds): ${detail}`;
  return kind === 'outage'
    ? new Stop('outage', `${name} still cannot reach its provider ${after}`, `when it is back: ${again}\n${otherwise}`)
    : new Stop(
        'quota',
        `${name} is still at a quota or rate limit ${after}`,
        `when the limit is lifted: ${again}\n${otherwise}`,
      );
}

/** Waits as long as the provider asks, or else twice as long each time, out of what is left of `limits.wait_seconds`. */
export async function waitForProvider(run: Run, limits: Limits, stall: Stall): Promise<void> {
  const { providers } = run;
  const { name: participant, obstacle, times } = stall;
  const [asked, left] = [secondsAsked(obstacle), secondsLeft(run, limits)];
  if (left <= 0 || (obstacle.resetsAt && asked > left)) throw giveUp(run, stall);
  const isOutage = obstacle.kind === 'outage';
  // An API that keeps asking for a second is still not asked again each second.
  const backoff = Math.min(
    FIRST_PAUSE * 2 ** (asked ? times - 2 : times),
    LONGEST_PAUSE[isOutage ? 'outage' : 'limit'],
  );
  const seconds = Math.min(left, Math.ceil(Math.max(asked, backoff)));
  const until = Date.now() + seconds * 1000;
  providers.waited += Math.max(0, seconds - secondsUntil(providers.waitingUntil));
  providers.waitingUntil = Math.max(providers.waitingUntil, until);
  const cause = isOutage ? 'outage' : 'quota';
  await during(run.emit, { doing: 'wait', participant, cause, seconds, detail: obstacle.detail }, () =>
    sleepUntil(until, run.signal),
  );
}

export function assertBudget({ spending: [usage], again }: Run, { usd }: Limits): void {
  if (usd === undefined || (usage.usd ?? 0) < usd) return;
  const message = `this run has cost ${dollars(usage.usd ?? 0)}${usage.incomplete ? ' + unknown' : ''}, and limits.usd is ${usd}`;
  throw new Stop('budget', message, `to spend as much again: ${again}`);
}

import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Obstacle } from '../../agents/adapter.js';
import { adapterFor } from '../../agents/index.js';
import { dollars, Failure, joinPieces, Refusal } from '../../base/messages.js';
import { actorOf, approvers, namesOf, playsByHand, writers } from '../../protocol/roles.js';
import { onlyTheUser } from '../../protocol/rules/paths.js';
import { type AgentId, MARKERS } from '../../schema/agents.js';
import type { Config, Limits, Participant } from '../../schema/types.js';
import { during, interruption, Stop } from '../events.js';
import type { Controls, Run } from '../run.js';

type Swapping = Pick<Controls, 'use'> & Pick<Participant, 'effort'>;

/** A participant as one of its players. `rank` counts its fallbacks from 1. */
export type Player = Participant & { rank?: number; isSwapped?: boolean };

const isAgent = (id: string): id is AgentId => Object.hasOwn(MARKERS, id);

/** A model's name may have colons of its own. */
function parseSwap(text: string): { name: string; agent: AgentId; model?: string } {
  const [, name, agent, model] = text.match(/^([^=]+)=([^:]+)(?::(.+))?$/) ?? [];
  if (!name || !agent) throw new Failure(`--use "${text}" is not NAME=AGENT[:MODEL]`, 'such as: --use reviewer=codex');
  if (isAgent(agent)) return { name, agent, model };
  throw new Failure(`--use: there is no agent "${agent}"`, `use one of: ${Object.keys(MARKERS).join(', ')}`);
}

/** Refuses a `--use` that names an unknown participant or agent, one participant twice, or an agent's own judge. */
export function checkSwaps({ use = [] }: Swapping, { participants, roles }: Config): void {
  const names = use.map((text) => parseSwap(text).name);
  for (const [index, name] of names.entries()) {
    if (!participants.some((participant) => participant.name === name))
      throw new Failure(`--use: there is no participant "${name}"`, `use one of: ${namesOf(participants)}`);
    if (names.indexOf(name) < index) throw new Failure(`--use names "${name}" twice`, 'give one swap for each');
  }
  const actor = actorOf(process.env);
  const judge = participants.find((each) => roles[each.role]?.approves && applySwap({ use }, each).isSwapped);
  if (actor.agent && judge)
    throw new Refusal([
      onlyTheUser(actor, `choose who plays the approver ${judge.name}`, 'leave out --use, or ask the user'),
    ]);
}

const withEffort = ({ effort }: Swapping, player: Player): Player => (effort ? { ...player, effort } : player);

/** The participant as `--use` and `--effort` make it. `args`, `env` and `model` were written for its own CLI, and go to no other. */
export function applySwap(controls: Swapping, player: Participant): Player {
  const { agent, model } = controls.use?.map(parseSwap).find(({ name }) => name === player.name) ?? {};
  const isSame = agent === player.agent && (!model || model === player.model);
  if (!agent || isSame) return withEffort(controls, player);
  const { name, role, key, fallback, effort, parts } = player;
  const kept = agent === player.agent ? player : { name, role, key, fallback, effort, parts };
  return withEffort(controls, { ...kept, agent, ...(model && { model }), isSwapped: true });
}

/** Whether this run waits for the participant instead of starting it. */
export const isPlayedByHand = (controls: Swapping, player: Participant): boolean =>
  playsByHand(applySwap(controls, player));

/** Why one of a participant's players was left for a fallback. */
interface Absence {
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
const secondsAsked = ({ resetsAt, retrySeconds = 0 }: Obstacle): number =>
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

/** Who may play for a participant, in order: itself as `--use` makes it, then its fallbacks. */
export function listPlayers(controls: Swapping, participant: Participant): Player[] {
  const first = applySwap(controls, participant);
  const { name, role, key, fallback = [], agent, command, acp, effort } = participant;
  const others = fallback.map((other, index) => {
    const program = other.agent || other.command || other.acp ? {} : { agent, command, acp };
    return withEffort(controls, { name, role, key, effort, ...program, ...other, rank: index + 1 });
  });
  return [first, ...others.filter((other) => !playsByHand(other))];
}

function describePlayer(player: Participant): string {
  const program = player.agent ?? adapterFor(player).program;
  return player.model ? `${program}:${player.model}` : program;
}

/** What the record says of a player besides its kind. It has no folder and no argument, since those can be private. */
export function tellApart(player: Player): string | undefined {
  const program = !player.agent && path.basename(adapterFor(player).program);
  const fallback = Boolean(player.rank) && `fallback ${player.rank}`;
  return joinPieces([program, fallback, player.isSwapped && '--use'], ', ') || undefined;
}

/** A model that is not named is the CLI's default. opencode puts the provider before the name. */
function isSameModel(one: Participant, other: Participant): boolean {
  const identify = ({ agent, command, acp, args, model }: Participant) =>
    model?.split('/').at(-1) ?? agent ?? JSON.stringify([command ?? acp, args]);
  return !playsByHand(one) && identify(one) === identify(other);
}

/** Warns of each writer and approver of a config who are one model, if one of the two has `changed`. */
export function warnOfSameModels({ emit }: Controls, config: Config, changed: (name: string) => boolean): void {
  for (const writer of writers(config)) {
    for (const approver of approvers(config)) {
      if (!isSameModel(writer, approver) || !(changed(writer.name) || changed(approver.name))) continue;
      const message = `${writer.name} writes and ${approver.name} approves as the same model, ${describePlayer(approver)}: it will miss its own faults`;
      emit({ type: 'warning', message });
    }
  }
}

/** A participant's players, and which of them cannot play in this run. */
export class Lineup {
  private readonly players: Participant[];
  private readonly absences: (Absence | undefined)[];

  constructor(
    private readonly run: Run,
    private readonly config: Config,
    participant: Participant,
  ) {
    this.players = listPlayers(run, participant);
    this.absences = run.providers.absences.get(participant.name) ?? [];
    run.providers.absences.set(participant.name, this.absences);
  }

  private get present(): Participant[] {
    return this.players.filter((_, index) => (this.absences[index]?.until ?? 0) <= Date.now());
  }

  /** The first who can play. One whose quota has been renewed is back. */
  get player(): Participant {
    return (this.present[0] ?? this.players[0]) as Participant;
  }

  hasFallback(player: Participant): boolean {
    return this.present.some((other) => other !== player);
  }

  private announce(from: Player, to: Player, why: string): void {
    const { run, config } = this;
    const isAlike = describePlayer(from) === describePlayer(to);
    const name = (each: Player) => describePlayer(each) + (isAlike && each.rank ? ` (fallback ${each.rank})` : '');
    run.emit({ type: 'fallback', participant: from.name, from: name(from), to: name(to), why });
    const participants = config.participants.map((each) =>
      each.name === to.name ? to : new Lineup(run, config, each).player,
    );
    warnOfSameModels(run, { ...config, participants }, (name) => name === to.name);
  }

  /** Leaves `player` for the next who can play, until its quota is renewed or the run ends. */
  fallBack(player: Participant, why: string, obstacle?: Obstacle): void {
    const asked = obstacle ? secondsAsked(obstacle) : 0;
    const isKnown = asked > 60 || (asked > 0 && obstacle?.resetsAt);
    this.absences[this.players.indexOf(player)] = { obstacle, until: isKnown ? Date.now() + asked * 1000 : Infinity };
    this.announce(player, this.player, why);
  }

  /**
   * When the last player cannot play either: goes back to one whose provider can be waited for, if that is sooner.
   * Gives what to wait for.
   */
  goBack(player: Participant, why: string, obstacle?: Obstacle): Obstacle | undefined {
    const canWait = (each?: Obstacle) => each !== undefined && each.kind !== 'login';
    const [soonest] = this.absences
      .filter((each) => canWait(each?.obstacle))
      .sort((a, b) => Number(a?.until) - Number(b?.until) || 0);
    if (!soonest?.obstacle) return undefined;
    if (obstacle && canWait(obstacle)) {
      const own = obstacle.lasting && !obstacle.resetsAt ? Infinity : Date.now() + secondsAsked(obstacle) * 1000;
      if (own <= soonest.until) return undefined;
    }
    this.absences[this.absences.indexOf(soonest)] = undefined;
    this.fallBack(player, why, obstacle);
    return soonest.obstacle;
  }
}

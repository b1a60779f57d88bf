import path from 'node:path';
import type { Obstacle } from '../../agents/adapter.js';
import { adapterFor } from '../../agents/index.js';
import { joinPieces } from '../../base/text.js';
import { approvers, playsByHand, writers } from '../../protocol/roles.js';
import type { Config, Participant } from '../../schema/types.js';
import type { Controls, Run } from '../run.js';
import { applySwap, type Player, type Swapping, withEffort } from './swaps.js';
import type { Absence } from './waiting.js';
import { secondsAsked } from './waiting.js';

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
    this.absences[this.players.indexOf(player)] = {
      why,
      obstacle,
      until: isKnown ? Date.now() + asked * 1000 : Infinity,
    };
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

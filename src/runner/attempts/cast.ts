import type { Config, Participant } from '../../schema/types.js';
import { checkKeys } from '../../turns/signing.js';
import { knownParticipant } from '../../turns/start.js';
import type { Controls, Run } from '../run.js';
import { checkPlayers } from './players.js';
import { isPlayedByHand } from './swaps.js';

export type Cast = Pick<Controls, 'use' | 'as'>;

/** Whether this run starts the participant. */
export const playsHere = (cast: Cast, player: Participant): boolean =>
  !isPlayedByHand(cast, player) && (cast.as?.includes(player.name) ?? true);

/** Tells all that would keep this run's participants from playing, before any is paid. */
export async function checkCast(run: Run, config: Config): Promise<void> {
  for (const name of run.as ?? []) knownParticipant(config, name);
  const players = config.participants.filter((player) => playsHere(run, player));
  await checkPlayers(run.repo, config, run, run.as);
  await checkKeys(run, config, players);
}

import path from 'node:path';
import { adapterFor, findBrokenPrograms } from '../../agents/index.js';
import { findExportedSecrets } from '../../agents/shared.js';
import { Failure } from '../../base/messages.js';
import { CONFIG } from '../../base/paths.js';
import { DEFAULT_PATH, fencedEnv, listWithheld, programFinder } from '../../fence/env.js';
import { checkFence } from '../../fence/index.js';
import { listSecrets } from '../../fence/secrets.js';
import type { Repo } from '../../git/repo.js';
import type { Config, Participant } from '../../schema/types.js';
import { checkKeys } from '../../turns/signing.js';
import { knownParticipant } from '../../turns/users-turn.js';
import type { Controls, Run } from '../run.js';
import { applySwap, checkSwaps, isPlayedByHand, listPlayers, warnOfSameModels } from './fallbacks.js';

type Cast = Pick<Controls, 'use' | 'as'>;

/** Whether this run starts the participant. */
export const playsHere = (cast: Cast, player: Participant): boolean =>
  !isPlayedByHand(cast, player) && (cast.as?.includes(player.name) ?? true);

/** The variables that the config sets for a participant, and the names of those that it lets through. */
const ownEnv = ({ env = [] }: Participant): { set: NodeJS.ProcessEnv; keep: string[] } =>
  Array.isArray(env) ? { set: {}, keep: env } : { set: env, keep: [] };

/** Why a program cannot play: it is not there, or it said this when it was started. */
export function cannotRun(player: Participant, said?: string): Failure {
  const { program, install } = adapterFor(player);
  const trouble = said === undefined ? 'was not found' : `is installed but does not run: ${said}`;
  return new Failure(
    `${player.name} cannot play: the program "${program}" ${trouble}`,
    player.agent ? `install it${said === undefined ? '' : ' again'}: ${install}` : install,
  );
}

/** The fence's settings for one player's variables. */
export function envOptionsFor(player: Participant, { guardrails }: Config, more?: NodeJS.ProcessEnv) {
  const own = ownEnv(player);
  return { guardrails, env: { ...own.set, ...more }, keep: [...adapterFor(player).keys, ...own.keep] };
}

/** What to add to the config, if the player logs in with cloud credentials that `withhold_env` takes from it. */
export function adviseOnCloudLogin(player: Participant, config: Config): string | undefined {
  const options = envOptionsFor(player, config);
  const needed = adapterFor(player).cloudLogin?.(fencedEnv(options));
  const withheld = needed ? listWithheld(options).filter((name) => needed.test(name)) : [];
  if (withheld.length === 0) return undefined;
  return `guardrails.withhold_env keeps its cloud login from ${player.name}: give that participant \`env: [${withheld.join(', ')}]\` in ${CONFIG}`;
}

/** What the fence cannot do for a player, or does too well. `doctor` and `run` both say it. */
export function* listCaveats(player: Participant, config: Config): Iterable<string> {
  const options = envOptionsFor(player, config);
  const keep = [...options.keep, ...Object.keys(options.env)];
  for (const file of new Set(adapterFor(player).profiles?.(fencedEnv(options)))) {
    const names = findExportedSecrets(file, { ...options, keep }).join(', ');
    if (names)
      yield `${file} exports ${names}, which can reach ${player.name}'s commands in spite of guardrails.withhold_env: export it only if DISPUT_RUN is unset`;
  }
  const advice = adviseOnCloudLogin(player, config);
  if (advice) yield advice;
}

function listCostCaveats(player: Participant): string[] {
  const { program, reportsCost } = adapterFor(player);
  if (reportsCost === undefined) return [`limits.usd counts ${player.name}'s cost only if ${program} tells it`];
  return reportsCost
    ? []
    : [`${player.name}'s cost is unknown, since ${program} does not tell it: limits.usd does not count it`];
}

function locateProgram({ root }: Repo, player: Participant): string | undefined {
  const { program } = adapterFor(player);
  const searchPath = ownEnv(player).set.PATH ?? process.env.PATH ?? DEFAULT_PATH;
  const folders = program.includes('/') ? ['.'] : searchPath.split(':');
  return folders.map((folder) => path.resolve(root, folder, program)).find(programFinder(root, ''));
}

/** For each of these players that cannot run, why. Only a known CLI is asked for its version. */
export function findUnfit(repo: Repo, config: Config, players: Participant[]): Map<Participant, Failure> {
  const files = new Map(players.map((player) => [player, locateProgram(repo, player)]));
  // What a participant's own variables change may be just what makes its CLI run.
  const asked = players.filter((player) => player.agent && !player.env).flatMap((player) => files.get(player) ?? []);
  const broken = findBrokenPrograms(asked, repo.root, fencedEnv(config));
  const unfit = [...files].filter(([, file]) => !file || broken.has(file));
  return new Map(unfit.map(([player, file]) => [player, cannotRun(player, file && broken.get(file))]));
}

/** Tells all that would keep this run's participants from playing, before any is paid. */
export async function checkCast(run: Run, config: Config): Promise<void> {
  const { repo } = run;
  const warn = (message: string) => run.emit({ type: 'warning', message });
  for (const name of run.as ?? []) knownParticipant(config, name);
  const cast = config.participants.filter((player) => playsHere(run, player));
  listSecrets(repo, config);
  checkSwaps(run, config);
  checkFence(config.guardrails);
  const lineups = cast.map((each) => listPlayers(run, each));
  const unfit = findUnfit(repo, config, lineups.flat());
  for (const players of lineups) {
    const fit = players.filter((player) => !unfit.has(player));
    const [player] = fit;
    if (!player) throw unfit.get(players[0] as Participant);
    for (const other of players.slice(players.indexOf(player)))
      if (unfit.has(other)) warn(`a fallback of ${unfit.get(other)?.message}`);
    for (const caveat of new Set(fit.flatMap((each) => [...listCaveats(each, config)]))) warn(caveat);
    if (config.limits.usd !== undefined) for (const caveat of new Set(fit.flatMap(listCostCaveats))) warn(caveat);
  }
  const swapped = { ...config, participants: config.participants.map((each) => applySwap(run, each)) };
  warnOfSameModels(run, swapped, (name) => run.use?.some((swap) => swap.startsWith(`${name}=`)) ?? false);
  await checkKeys(run, config, cast);
}

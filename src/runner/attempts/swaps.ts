import { Failure } from '../../base/errors.js';
import { Refusal } from '../../base/problem.js';
import { actorOf } from '../../protocol/actor.js';
import { namesOf, playsByHand } from '../../protocol/roles.js';
import { onlyTheUser } from '../../protocol/rules/user-only.js';
import { type AgentId, MARKERS } from '../../schema/agents.js';
import type { Config, Participant } from '../../schema/types.js';
import type { Controls } from '../run.js';

export type Swapping = Pick<Controls, 'use'> & Pick<Participant, 'effort'>;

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

export const withEffort = ({ effort }: Swapping, player: Player): Player => (effort ? { ...player, effort } : player);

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

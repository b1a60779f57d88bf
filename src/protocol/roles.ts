import { AGENT_VARIABLES, MARKERS } from '../schema/agents.js';
import type { Config, Participant, Role, Turn } from '../schema/types.js';

export const AUTHOR_ROLE = 'author';

/** The config as it holds in the dispute that `opening` began: a review is a panel, and its author its only writer. */
export function configFor(opening: Turn | undefined, config: Config): Config {
  if (!opening?.author) return config;
  return {
    ...config,
    order: 'panel',
    participants: [{ name: opening.author, role: AUTHOR_ROLE, agent: 'human' }, ...approvers(config)],
    roles: { ...config.roles, [AUTHOR_ROLE]: { writes: ['**'] } },
  };
}

/** Whether `turn` is by the author of the review that `opening` began. */
export const isAuthors = (turn: Turn, opening: Turn | undefined): boolean => turn.participant === opening?.author;

/** Who is typing. It is declared by the environment, not authenticated. */
export interface Actor {
  agent: boolean;
  /** The variable that makes it an agent. */
  marker?: string;
  participant?: string;
  /** The agent CLIs whose markers are set. */
  clis: string[];
  /** A runner started it, and signs the turn afterwards. Whoever sets this has seen that the run is real. */
  underRunner?: boolean;
}

export function actorOf(env: Record<string, string | undefined>): Actor {
  const marker = AGENT_VARIABLES.find((name) => env[name]);
  const clis = Object.entries(MARKERS)
    .filter(([id, names]) => names.some((name) => env[name]) || env.AI_AGENT?.startsWith(id))
    .map(([id]) => id);
  return { agent: marker !== undefined, marker, participant: env.DISPUT_PARTICIPANT || undefined, clis };
}

export function mayPlay({ agent, participant, clis }: Actor, player: Participant): boolean {
  if (!agent) return true;
  return participant ? participant === player.name : clis.includes(player.agent ?? '');
}

/** Whether the rules for agents hold on a branch. `between_disputes: false` lifts them where it is idle. */
export const boundAsAgent = (actor: Actor | undefined, idle: boolean, config: Config | undefined): boolean =>
  actor?.agent === true && (!idle || config?.guardrails.between_disputes !== false);

export const participantNamed = (config: Config, name: string): Participant | undefined =>
  config.participants.find((participant) => participant.name === name);

export function roleOf(config: Config, name: string): Role | undefined {
  const participant = participantNamed(config, name);
  return participant && config.roles[participant.role];
}

export const writers = (config: Config): Participant[] =>
  config.participants.filter(({ role }) => config.roles[role]?.writes);

export const approvers = (config: Config): Participant[] =>
  config.participants.filter(({ role }) => config.roles[role]?.approves);

export const namesOf = (participants: Participant[]): string => participants.map(({ name }) => name).join(', ');

/** Whether the runner waits for this participant instead of starting it. */
export const playsByHand = ({ agent }: Participant): boolean => isByHand(agent);

export const isByHand = (agent: Participant['agent']) => agent === 'human' || agent === 'manual';

/** Who comes after `name` in the rotation. */
export function following({ participants }: Config, name: string): string {
  const index = participants.findIndex((participant) => participant.name === name);
  return (participants[(index + 1) % participants.length] as Participant).name;
}

import type { Config, Participant, Role } from '../schema/types.js';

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

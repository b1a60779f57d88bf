import { ADAPTERS } from '../../agents/index.js';
import { programFinder } from '../../fence/program.js';
import type { AgentId } from '../../schema/agents.js';
import type { Participant } from '../../schema/types.js';

/** Into how many parts the first reviewer cuts a large change. */
const PARTS = 6;

export function findInstalledAgents(root: string): AgentId[] {
  const installed = programFinder(root, process.env.PATH ?? '');
  return (Object.keys(ADAPTERS) as AgentId[]).filter((id) => installed(ADAPTERS[id].program));
}

/** One role for each CLI, as far as both go. */
export const assignRoles = (roles: string[], agents: AgentId[]): Participant[] =>
  roles.flatMap((role, index) => {
    const agent = agents[index];
    const parts = index === roles.indexOf('reviewer') && { parts: PARTS };
    return agent ? [{ name: agent.replace(/-code$/, ''), role, agent, ...parts }] : [];
  });

/** A lone CLI reviews itself in a fresh context; with none, the turns are played by hand. */
export function castDispute(agents: AgentId[]): Participant[] {
  const cast = assignRoles(['implementer', 'reviewer', 'auditor'], agents);
  const [writer = { name: 'assistant', role: 'implementer', agent: 'manual' }, ...approvers] = cast;
  if (approvers.length) return cast;
  const player = cast.length ? { agent: writer.agent, parts: PARTS } : { agent: 'human' as const };
  return [writer, { name: 'reviewer', role: 'reviewer', ...player }];
}

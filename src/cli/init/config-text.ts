import { Document, isMap, isScalar, type Node, type YAMLMap, type YAMLSeq } from 'yaml';
import { ADAPTERS } from '../../agents/index.js';
import { programFinder } from '../../fence/env.js';
import { actorOf } from '../../protocol/roles.js';
import { type AgentId, MARKERS } from '../../schema/agents.js';
import { PROTECTED_PATHS, REVISIONS } from '../../schema/config.js';
import type { Participant, Role } from '../../schema/types.js';
import { suggestCommands } from './project/index.js';

/** Into how many parts the first reviewer cuts a large change. */
const PARTS = 6;

function findInstalledAgents(root: string): AgentId[] {
  const installed = programFinder(root, process.env.PATH ?? '');
  return (Object.keys(ADAPTERS) as AgentId[]).filter((id) => installed(ADAPTERS[id].program));
}

/** One role for each CLI, as far as both go. */
const assignRoles = (roles: string[], agents: AgentId[]): Participant[] =>
  roles.flatMap((role, index) => {
    const agent = agents[index];
    const parts = index === roles.indexOf('reviewer') && { parts: PARTS };
    return agent ? [{ name: agent.replace(/-code$/, ''), role, agent, ...parts }] : [];
  });

/** A lone CLI reviews itself in a fresh context; with none, the turns are played by hand. */
function castDispute(agents: AgentId[]): Participant[] {
  const cast = assignRoles(['implementer', 'reviewer', 'auditor'], agents);
  const [writer = { name: 'assistant', role: 'implementer', agent: 'manual' }, ...approvers] = cast;
  if (approvers.length) return cast;
  const player = cast.length ? { agent: writer.agent, parts: PARTS } : { agent: 'human' as const };
  return [writer, { name: 'reviewer', role: 'reviewer', ...player }];
}

export const SCHEMA_FILE = 'config.schema.json';

const ROLES = { implementer: { writes: ['**'] }, reviewer: { approves: true }, auditor: { approves: true } };

const COMMENTS: Record<string, string> = {
  participants: `An agent is ${Object.keys(MARKERS).join(', ')}, human, or manual (a model that you start by hand).
Any other CLI is \`command: [program, argument]\` or \`acp: [program, argument]\`. Optional: model, effort, args, env, fallback.
\`parts\` is the most parts in which an approver reads a large change, each in one more start of its CLI.`,
  roles:
    'A role either writes or approves. Add `instructions` to replace the built-in ones, or write your rules in REVIEW.md.',
  order:
    'In a panel the approvers judge at once, unseen by each other. In a rotation everyone plays in the order above.',
  checks: 'Shell commands that must pass when a turn changes code or says DONE.',
  setup: "Shell commands that prepare a new worktree, or an agent's seat.",
  limits: 'You are called after this many rounds with new blocking objections. Add `usd` to stop a run at a cost.',
  guardrails: `By default agents cannot run deploy and publish commands, and get no cloud, forge, registry or database credentials.
To replace those lists, add \`deny_commands\` and \`withhold_env\`. Only you may change the \`protected_paths\`.
With \`between_disputes: true\`, an agent may not push or rewrite history even while no dispute is open.`,
};

function writeConfig(participants: Participant[], roles: Record<string, Role>, commands: object): string {
  const config = new Document({
    version: 1,
    participants,
    roles,
    order: 'panel',
    ...commands,
    limits: { revisions: REVISIONS },
    guardrails: {
      sandbox: false,
      between_disputes: false,
      protected_paths: PROTECTED_PATHS,
    },
  });
  const roleNodes = (config.get('roles') as YAMLMap).items.map(({ value }) => value);
  for (const node of [...(config.get('participants') as YAMLSeq).items, ...roleNodes])
    if (isMap(node)) node.flow = true;
  for (const { key } of isMap(config.contents) ? config.contents.items : []) {
    const comment = isScalar(key) && COMMENTS[String(key.value)];
    if (comment) Object.assign(key as Node, { spaceBefore: true, commentBefore: comment.replace(/^/gm, ' ') });
  }
  return config.toString({ lineWidth: 0, blockQuote: 'literal' });
}

/** The config that `init` writes. */
export function makeProjectConfig(root: string): string {
  const text = writeConfig(castDispute(findInstalledAgents(root)), ROLES, suggestCommands(root));
  return `# yaml-language-server: $schema=${SCHEMA_FILE}\n${text}`;
}

/**
 * The config of a review that finds none, or nothing if no CLI is on PATH. It has no `setup`, so the seats take the
 * dependencies that are installed already. The CLI that asks for the review is the last choice for judging it.
 */
export function makeReviewConfig(root: string, checks = suggestCommands(root).checks): string | undefined {
  const { clis } = actorOf(process.env);
  const agents = findInstalledAgents(root).sort((a, b) => Number(clis.includes(a)) - Number(clis.includes(b)));
  if (agents.length === 0) return undefined;
  return writeConfig(assignRoles(['reviewer', 'reviewer'], agents), { reviewer: ROLES.reviewer }, { checks });
}

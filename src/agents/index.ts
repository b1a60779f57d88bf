import path from 'node:path';
import { Failure } from '../base/errors.js';
import { isByHand } from '../protocol/roles.js';
import type { AgentId } from '../schema/agents.js';
import type { Participant } from '../schema/types.js';
import { acpAdapter } from './acp.js';
import type { Adapter } from './adapter.js';
import { claudeCode } from './claude-code.js';
import { codex } from './codex.js';
import { commandAdapter } from './command.js';
import { gemini } from './gemini.js';
import type { LineCli } from './lines.js';
import { opencode } from './opencode.js';
import { vibe } from './vibe.js';

export const ADAPTERS: Record<AgentId, Adapter & LineCli> = {
  'claude-code': claudeCode,
  vibe,
  codex,
  gemini,
  opencode,
};

export function adapterFor({ name, agent, command = [], acp }: Participant): Adapter {
  if (isByHand(agent)) throw new Failure(`"${name}" plays by hand`, 'run `disput brief`, then `disput turn`');
  if (!acp) return agent ? ADAPTERS[agent] : commandAdapter(command);
  const known = Object.values(ADAPTERS).find(({ program }) => program === path.basename(acp[0] ?? ''));
  return acpAdapter(acp, known);
}

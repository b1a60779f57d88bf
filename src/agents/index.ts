import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { Failure } from '../base/messages.js';
import { sendSignal } from '../fence/platform/types.js';
import { isByHand } from '../protocol/roles.js';
import type { AgentId } from '../schema/agents.js';
import type { Participant } from '../schema/types.js';
import { acpAdapter } from './acp.js';
import { type Adapter, commandAdapter, type LineCli } from './adapter.js';
import { claudeCode } from './claude-code.js';
import { codex } from './codex.js';
import { gemini } from './gemini.js';
import { opencode } from './opencode.js';
import { vibe } from './vibe.js';

// A CLI can be on PATH and still not run: npm 12 skips install scripts, and leaves a stub that only prints advice.

/** A broken install fails at once. A sound CLI can take seconds even for `--version`, and is not waited for. */
const PATIENCE_MS = 300;

/** Starts them all at once, and prints the index, the exit code and the first line of each that fails. */
const ASK_VERSIONS = `index=0
for program; do
  (said=$("$program" --version 2>&1) || printf '%s\\n' "$index $? $said" | { read -r line; printf '%s\\n' "$line"; }) &
  index=$((index + 1))
done
wait`;

/** A wrapper script that never looks at its arguments would take `--version` for a turn, unless all it does is print. */
function isSafeToAsk(file: string): boolean {
  if (fs.statSync(file).size > 16_384) return true;
  const text = fs.readFileSync(file, 'utf8');
  if (!/^#!.*\b(ba|da|z)?sh\b/.test(text) || /\$\{?[@*1]/.test(text)) return true;
  return text.split('\n').every((line) => /^\s*(#|$|(echo|printf|exit)\b(?!.*[^2&]>\s*[^&\s]))/.test(line));
}

/** Says, for each of these executables that cannot run, what it printed. */
export function findBrokenPrograms(files: string[], cwd: string, env: NodeJS.ProcessEnv): Map<string, string> {
  const asked = [...new Set(files)].filter(isSafeToAsk);
  if (asked.length === 0) return new Map();
  const options = { cwd, env, encoding: 'utf8', timeout: PATIENCE_MS, killSignal: 'SIGKILL', detached: true } as const;
  const { stdout, pid, error } = spawnSync('/bin/sh', ['-c', ASK_VERSIONS, 'disput', ...asked], {
    ...options,
    stdio: ['ignore', 'pipe', 'ignore'],
  });
  if (error && pid) sendSignal(-pid, 'SIGKILL');
  return new Map(
    [...(stdout ?? '').matchAll(/^(\d+) (\d+) ?(.*)$/gm)].map(([, index, code, said]) => [
      asked[Number(index)] as string,
      said?.slice(0, 300) || `exit code ${code}`,
    ]),
  );
}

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
  return acpAdapter(acp, known, Object.values(ADAPTERS));
}

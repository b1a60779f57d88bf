// A CLI can be on PATH and still not run: npm 12 skips install scripts, and leaves a stub that only prints advice.

import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import { sendSignal } from '../fence/platform/family.js';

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

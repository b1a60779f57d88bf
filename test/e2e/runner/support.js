import assert from 'node:assert/strict';
import { once } from 'node:events';
import fs from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { writeTurn } from '../../support/repo.js';

export const IMPLEMENT = `echo two > src/a.txt\n${writeTurn(1, 'coder', { next: 'critic', changed: true })}`;
export const APPROVE = writeTurn(2, 'critic', { next: 'DONE', verdict: 'approve' });
export const UNHOOKED =
  'git -c core.hooksPath=/dev/null -c hook.disput-pre-commit.enabled=false -c hook.disput-prepare-commit-msg.enabled=false -c hook.disput-reference-transaction.enabled=false';
export const AS_PERSON = 'env -u DISPUT_PARTICIPANT -u DISPUT_RUN';

export const trailers = (turn, participant, role) =>
  `-m "Disput-Turn: 000${turn}\nDisput-Participant: ${participant}\nDisput-Role: ${role}"`;

/** Shell that does `first` the first time that it is reached, and `later` from then on. */
export const firstTime = (first, later = ':') => `if mkdir ~/once 2>/dev/null; then\n${first}\nelse\n${later}\nfi\n`;

/** Shell that tells the test where the agent is, and waits until the test lets it go. */
export const PAUSE = 'echo $$ > ~/paused.new; mv ~/paused.new ~/paused; until [ -e ~/go ]; do sleep 0.05; done\n';

export async function until(condition, what = String(condition)) {
  for (const began = Date.now(); !condition(); await sleep(20))
    assert.ok(Date.now() - began < 120_000, `never: ${what}`);
}

export function isRunning(pid) {
  try {
    return !/\) Z /.test(fs.readFileSync(`/proc/${Number(pid)}/stat`, 'utf8'));
  } catch {
    return false;
  }
}

/** A runner in the background. `ended` gives its exit code and all that it printed. */
export function background(repo, command = 'disput run', options = {}) {
  const child = repo.spawn(command, {}, { stdio: ['ignore', 'pipe', 'pipe'], ...options });
  let output = '';
  for (const stream of [child.stdout, child.stderr]) stream.on('data', (chunk) => (output += chunk));
  return { child, ended: once(child, 'close').then(([code]) => ({ code, output })) };
}

/** A runner whose agent has reached PAUSE. */
export async function paused(repo, command, options) {
  const { child, ended } = background(repo, command, options);
  const flag = `${repo.home}/paused`;
  await until(() => fs.existsSync(flag) || child.exitCode !== null);
  if (!fs.existsSync(flag)) assert.fail((await ended).output);
  const agent = Number(fs.readFileSync(flag, 'utf8'));
  fs.rmSync(flag);
  return {
    child,
    agent,
    ended,
    async finish(expected = 0) {
      fs.writeFileSync(`${repo.home}/go`, '');
      const { code, output } = await ended;
      assert.equal(code, expected, output);
      return output;
    },
    /** Returns once the fence has ended the agent. */
    async kill() {
      child.kill('SIGKILL');
      await ended;
      await until(() => !isRunning(agent));
    },
  };
}

/** Runs a command that dies at a named point, such as `ref-moved:2`. */
export function diesAt(repo, point, command, env) {
  const { code, output } = repo.sh(`${command}; exit $?`, { ...env, DISPUT_KILL_AT: point });
  assert.equal(code, 137, `\`${command}\` did not die at ${point}:\n${output}`);
}

export const rescued = (repo) =>
  repo.ok('git for-each-ref --format="%(refname)" refs/disput/rescue').split('\n').filter(Boolean);

/** Participants that write a file named for the dispute and approve it, wherever they play. `before` runs first. */
export function anyDispute(repo, before = '') {
  const turn = (fields) => `printf -- '---\\n${fields}\\n---\\nThe body.\\n' > "$DISPUT_TURN_FILE"`;
  repo.write({
    [`${repo.home}/player.sh`]: `cat > /dev/null
folder=\${DISPUT_TURN_FILE%/*}
ask() { ${turn('next: USER\\nquestion: Which way?')}; exit; }
${before}
if [ $DISPUT_ROLE = implementer ]; then
  echo $DISPUT_TURN > "src/\${folder##*/}.txt"
  ${turn('next: critic')}
else
  ${turn('next: DONE\\nverdict: approve')}
fi
`,
  });
}

/** A program named `claude` that prints what a test gives it in Claude Code's stream format. */
export function fakeClaude(repo, shell) {
  repo.write({ [`${repo.bin}/claude`]: `#!/bin/sh\ncat >> ~/prompt.$DISPUT_TURN\n${shell}\n` });
}

export const CLAUDES = [
  { name: 'coder', role: 'implementer', agent: 'claude-code' },
  { name: 'critic', role: 'reviewer', agent: 'claude-code' },
];

export const says = (line) => `cat <<'LINE'\n${JSON.stringify(line)}\nLINE\n`;
export const costs = (usd) =>
  says({ type: 'result', total_cost_usd: usd, modelUsage: { model: { inputTokens: 100, outputTokens: 20 } } });
export const apiFails = (error_status, retry_delay_ms = 1000) =>
  `${says({ type: 'system', subtype: 'api_retry', attempt: 3, error: 'refused', error_status, retry_delay_ms })}sleep 600\n`;
export const byTurn = (first, second) => `if [ $DISPUT_TURN = 0001 ]; then\n${first}\nelse\n${second}\nfi`;

/** As `before` of a Repo: adds ~/lib as the submodule `lib`. */
export const withSubmodule = (repo) =>
  repo.ok(`set -e; git config --global protocol.file.allow always; git init -q -b main ~/lib
    (cd ~/lib; echo old | tee v.txt > w.txt; git add -A; git commit -qm Lib)
    git submodule -q add ~/lib lib; git commit -qm "Add lib"`);

import assert from 'node:assert/strict';
import { test } from 'uvu';
import { CLIS } from './support/clis.js';
import { AGENTS, exits, install, played, stage } from './support/stage.js';

const LOGIN = {
  'claude-code': 'claude auth login',
  vibe: 'vibe --setup',
  codex: 'codex login',
  gemini: 'gemini',
  opencode: 'opencode auth login',
};

/** Left alone, Claude Code makes eleven requests over three minutes. */
async function stops(agent, reply, env) {
  const repo = stage({ coder: agent });
  const heard = await install(repo, agent, () => reply);
  const { output } = await exits(4, repo, 'disput run "Add b.txt"', env);
  assert.match(output, new RegExp(`log ?(ged )?in[^]*${LOGIN[agent]}`));
  assert.ok(heard.length <= (agent === 'claude-code' || agent === 'codex' ? 3 : 1), `${heard.length} requests`);
  assert.deepEqual(played(repo), ['user']);
}

for (const agent of AGENTS) {
  test(`${agent}: a refused key stops the run at once, with the login command`, () => stops(agent, { status: 401 }));
}

// opencode sends its request without a key, and gets the 401 above.
for (const agent of AGENTS.filter((agent) => agent !== 'opencode')) {
  test(`${agent}: so does having no key`, () => stops(agent, undefined, { [CLIS[agent].key]: undefined }));
}

test('gemini: so does a wrong key, which its API answers with 400', () =>
  stops('gemini', {
    status: 400,
    error: { type: 'INVALID_ARGUMENT', message: 'API key not valid. Please pass a valid API key.' },
  }));

test.run();

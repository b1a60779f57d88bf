import assert from 'node:assert/strict';
import { test } from 'uvu';
import { writeTurn } from '../support/repo.js';
import { CLIS } from './support/clis.js';
import { AGENTS, byTurn, exits, install, played, stage } from './support/stage.js';

const TURN = writeTurn(1, 'coder', { next: 'critic' });

/** How each API says that the limit lasts: Gemini in its message, the others in `Retry-After`. */
const limit = (agent) => ({
  status: 429,
  retryAfter: 3600,
  error:
    agent === 'gemini'
      ? { type: 'RESOURCE_EXHAUSTED', message: 'You exceeded your quota. Please retry in 3600s.' }
      : undefined,
});

for (const agent of AGENTS) {
  test(`${agent}: on a rate limit the runner waits, and the only attempt is not spent`, async () => {
    const repo = stage({ coder: agent }, { limits: { attempts: 1, wait_seconds: 2 } });
    const script = byTurn({ 1: [TURN] });
    const heard = await install(repo, agent, (said) => (heard.length === 1 ? limit(agent) : script(said)));
    const { output } = await exits(3, repo, 'disput run "Say hello"');
    assert.match(output, /limit.*wait|wait.*limit/);
    assert.deepEqual(played(repo), ['user', 'coder']);
  });

  test(`${agent}: an agent that only writes about limits and logins spends its attempt`, async () => {
    const repo = stage({ coder: agent }, { limits: { attempts: 1, wait_seconds: 2 } });
    const words = [
      JSON.stringify({
        type: 'error',
        message: 'unexpected status 429',
        error: { name: 'APIError', data: { statusCode: 429 } },
      }),
      JSON.stringify({ type: 'result', is_error: true, api_error_status: 401 }),
      'Attempt 2 failed with status 429. Retrying with backoff...',
      ...Object.values(CLIS[agent].errors).map(({ message }) => message),
    ].join('\n');
    const steps = [`cat <<'END'\n${words}\nEND\ncat >&2 <<'END'\n${words}\nEND\nfalse`, { say: words }];
    const heard = await install(repo, agent, ({ results }) => steps[results.length]);
    const { output } = await exits(4, repo, 'disput run "Handle a 429"');
    assert.equal(heard.length, 2);
    assert.match(output, /attempt/);
    assert.doesNotMatch(output, /waiting|log in/);
  });
}

test('a limit that outlasts wait_seconds stops the run', async () => {
  const repo = stage({ coder: 'claude-code' }, { limits: { wait_seconds: 2 } });
  await install(repo, 'claude-code', () => limit('claude-code'));
  const { output } = await exits(4, repo, 'disput run "Say hello"');
  assert.match(output, /wait_seconds/);
});

test.run();

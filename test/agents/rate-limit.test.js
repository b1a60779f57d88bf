import assert from 'node:assert/strict';
import { test } from 'uvu';
import { writeTurn } from '../support/repo.js';
import { CLIS } from './support/clis.js';
import { AGENTS, byTurn, eventsOf, exits, install, played, stage } from './support/stage.js';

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

const TALK = [
  JSON.stringify({
    type: 'error',
    message: 'unexpected status 429',
    error: { name: 'APIError', data: { statusCode: 429 } },
  }),
  JSON.stringify({ type: 'result', is_error: true, api_error_status: 401 }),
  'Attempt 2 failed with status 429. Retrying with backoff...',
];

for (const agent of AGENTS) {
  test(`${agent}: the runner waits out a long rate limit, the CLI a short one, and no attempt is spent`, async () => {
    const repo = stage({ coder: agent }, { limits: { attempts: 1, wait_seconds: 2 } });
    // What a model and its commands write of limits and logins is only text.
    const words = [...TALK, ...Object.values(CLIS[agent].errors).map(({ message }) => message)].join('\n');
    const script = byTurn({
      1: [`${TURN}cat <<'END'\n${words}\nEND\ncat >&2 <<'END'\n${words}\nEND\nfalse`, { say: words }],
    });
    const heard = await install(
      repo,
      agent,
      (said) => ({ 1: limit(agent), 3: { status: 429, retryAfter: 1 } })[heard.length] ?? script(said),
    );
    const { output } = await exits(3, repo, 'disput run "Say hello"');
    assert.equal(output.match(/limit, so the runner waits/g).length, 1);
    assert.deepEqual(played(repo), ['user', 'coder']);
    assert.deepEqual(
      heard.map(({ results }) => results.length),
      [0, 0, 1, 1, 2],
      'one conversation went on',
    );
  });
}

/** How a subscription says that it is used up until `time`, in epoch seconds. */
const USED_UP = {
  'claude-code': (time) => ({
    status: 429,
    headers: {
      'anthropic-ratelimit-unified-status': 'rejected',
      'anthropic-ratelimit-unified-reset': `${time}`,
      'anthropic-ratelimit-unified-representative-claim': 'five_hour',
    },
    body: { type: 'error', error: CLIS['claude-code'].errors[429] },
  }),
  codex: (time) => ({ status: 429, body: { error: { type: 'usage_limit_reached', resets_at: time } } }),
};
const SUBSCRIBED = { ANTHROPIC_API_KEY: undefined, CLAUDE_CODE_OAUTH_TOKEN: 'dummy-token', TZ: 'Asia/Tokyo' };
const inSeconds = (seconds) => Math.floor(Date.now() / 1000) + seconds;

for (const [agent, usedUp] of Object.entries(USED_UP)) {
  test(`${agent}: a subscription that resets in three days stops the run at once, saying when`, async () => {
    const repo = stage({ coder: agent });
    const time = inSeconds(3 * 86_400);
    const heard = await install(repo, agent, () => usedUp(time));
    const { output } = await exits(4, repo, 'disput run "Say hello"', SUBSCRIBED);
    const told = Date.parse(`${output.match(/resets at (\S+ \S+), which is beyond limits\.wait_seconds/)[1]} +0900`);
    assert.ok(Math.abs(told / 1000 - time) <= 60, output);
    assert.equal(heard.length, 1);
  });
}

test('claude-code: the turn resumes when the subscription resets', async () => {
  const repo = stage({ coder: 'claude-code' }, { limits: { attempts: 1 } });
  const script = byTurn({ 1: [TURN] });
  let time;
  const heard = await install(repo, 'claude-code', (said) => {
    time ??= inSeconds(8);
    return inSeconds(0) < time ? USED_UP['claude-code'](time) : script(said);
  });
  await exits(3, repo, 'disput run "Say hello"', SUBSCRIBED);
  assert.equal(heard.length, 4, 'no request was made before the reset');
});

test('a long quota and an empty balance each hand the turn to the next fallback, with the work so far', async () => {
  const repo = stage({ coder: { agent: 'claude-code', fallback: [{ agent: 'vibe' }, { agent: 'codex' }] } });
  const usedUp = USED_UP['claude-code'](inSeconds(7200));
  await install(repo, 'claude-code', ({ results }) => (results.length ? usedUp : 'echo begun > src/b.txt'));
  await install(repo, 'vibe', () => ({ status: 402, error: { message: 'Payment required' } }));
  await install(repo, 'codex', byTurn({ 1: [writeTurn(1, 'coder', { next: 'critic', changed: true })] }));
  const events = eventsOf((await exits(3, repo, 'disput run --json "Add b.txt"', SUBSCRIBED)).stdout);
  assert.deepEqual(
    events.filter(({ type }) => type === 'fallback').map(({ to }) => to),
    ['vibe', 'codex'],
  );
  assert.ok(!events.some(({ doing }) => doing === 'wait'));
  assert.equal(events.find(({ type }) => type === 'turn-accepted').usage.agent, 'codex');
  assert.equal(repo.ok('git show HEAD:src/b.txt'), 'begun');
});

test.run();

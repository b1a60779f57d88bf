// What needs no agent CLI. The real ones are driven by test/agents/.
import assert from 'node:assert/strict';
import fc from 'fast-check';
import { test } from 'uvu';
import { ADAPTERS, adapterFor } from '../../build/agents/index.js';
import { findCommand } from '../../build/agents/shared.js';
import { Place } from '../support/repo.js';
import { mirrorPrograms } from '../support/system.js';

function attempt(participant) {
  const { dir, home, env } = new Place();
  return {
    participant,
    role: {},
    conversation: {},
    prompt: 'The brief',
    root: dir,
    scratch: home,
    env,
    guardrails: { deny_commands: ['ship  now'], withhold_env: [] },
    keep: [],
    seconds: 1800,
  };
}

const kinds = (agent, line, stream = 'stdout') =>
  ADAPTERS[agent].read(typeof line === 'string' ? line : JSON.stringify(line), stream).map(({ kind }) => kind);

test('a command gets its words and args untouched, and the brief on stdin', () => {
  const participant = { command: ['my bot', '$HOME; *'], args: ['--fast'] };
  const adapter = adapterFor(participant);
  assert.equal(adapter.program, 'my bot');
  assert.deepEqual(adapter.launch(attempt(participant)), { args: ['$HOME; *', '--fast'], stdin: 'The brief' });
});

for (const [agent, adapter] of Object.entries(ADAPTERS)) {
  test(`${agent} gets the participant's args, and the brief in no argument or variable`, () => {
    const { args, env } = adapter.launch(attempt({ agent, args: ['--extra', 'a b'] }));
    assert.equal(args[args.indexOf('--extra') + 1], 'a b');
    assert.doesNotMatch(JSON.stringify([args, env]), /The brief/);
  });

  test(`${agent} takes a cut or unknown line for plain output`, () => {
    const type = fc.constantFrom('result', 'error', 'assistant', 'effect', 'tool_use', 'step_finish', 'turn.completed');
    const key = fc.constantFrom(
      'message',
      'error',
      'part',
      'item',
      'usage',
      'stats',
      'content',
      'detail',
      'result',
      'is_error',
    );
    const line = fc
      .tuple(type, fc.dictionary(key, fc.jsonValue({ maxDepth: 2 })))
      .map(([type, rest]) => JSON.stringify({ ...rest, type }));
    const readable = (text) =>
      adapter
        .read(text, 'stdout')
        .every(
          (event) =>
            ['usage', 'answered', 'finished'].includes(event.kind) || typeof (event.text ?? event.detail) === 'string',
        );
    fc.assert(
      fc.property(line, (text) => readable(text) && readable(text.slice(0, -1))),
      { seed: 1, numRuns: 500 },
    );
    assert.deepEqual(kinds(agent, '{"type":"error","mess'), ['output']);
  });
}

test('a quota or an expired login, as a subscription tells it, is recognised', () => {
  const codex = (message) => kinds('codex', { type: 'error', message });
  assert.deepEqual(codex('You’ve hit your usage limit. Try again later.'), ['limit']);
  assert.deepEqual(codex('Quota exceeded. Check your plan and billing details.'), ['limit']);
  assert.deepEqual(codex('Your access token could not be refreshed. Please log out and sign in again.'), ['login']);
  const message = { content: [{ type: 'text', text: 'Credit balance is too low' }] };
  assert.deepEqual(kinds('claude-code', { type: 'assistant', message, error: 'billing_error' }), ['limit']);
});

test('a server error is an outage, and neither a login nor a limit, whatever its message says', () => {
  const message = 'unexpected status 500 Internal Server Error: 429 quota 401';
  assert.deepEqual(kinds('codex', { type: 'error', message }), ['outage']);
  assert.deepEqual(
    kinds('opencode', { type: 'error', error: { name: 'APIError', data: { message, statusCode: 500 } } }),
    ['outage'],
  );
  assert.deepEqual(kinds('gemini', { type: 'result', error: { message } }), ['usage', 'error']);
  assert.deepEqual(kinds('claude-code', { type: 'result', is_error: true, api_error_status: 500, result: message }), [
    'usage',
    'outage',
  ]);
});

test('Claude Code is left its first short retries, and no long one', () => {
  const retry = (attempt, retry_delay_ms) =>
    kinds('claude-code', { type: 'system', subtype: 'api_retry', error_status: 429, attempt, retry_delay_ms });
  assert.deepEqual([retry(1, 500), retry(3, 2000), retry(1, 45_000)], [['output'], ['limit'], ['limit']]);
});

test("Vibe's command is shown as the model asked for it", () => {
  const input = { command: ". /tmp/a/clean-profile.sh; PATH='/fence/bin':$PATH; npm test" };
  const line = JSON.stringify({ type: 'effect', detail: { toolName: 'file_system.bash', input }, state: {} });
  assert.deepEqual(ADAPTERS.vibe.read(line, 'stdout'), [{ kind: 'action', text: 'bash npm test' }]);
});

test('a Vibe that left no export reports nothing', () => {
  assert.deepEqual(ADAPTERS.vibe.exited(2, attempt({ agent: 'vibe' })), []);
});

test("opencode keeps the user's own permissions, with the denied commands last", () => {
  const guardrails = { deny_commands: [] };
  const permission = (own) => {
    return ADAPTERS.opencode.launch({ ...attempt({}), guardrails, env: { OPENCODE_PERMISSION: own } }).env
      .OPENCODE_PERMISSION;
  };
  assert.equal(
    permission('{"webfetch":"deny","bash":{"git push *":"allow","rm *":"deny"}}'),
    '{"webfetch":"deny","bash":{"rm *":"deny","git push *":"deny"}}',
  );
  assert.equal(permission('{"bash":"deny"}'), '{"bash":{"*":"deny","git push *":"deny"}}');
  assert.throws(() => permission('{'), /OPENCODE_PERMISSION is not JSON/);
});

test('a denied command is found after a here-document, a keyword or a variable, and not in quoted text', () => {
  const found = (line) => findCommand(line, ['rm -rf']) !== undefined;
  const lines = ['cat <<E\nx\nE\nrm -rf a', 'if true; then A=1 rm  -rf a; fi', 'echo "$(rm -rf a)"', 'exec rm -rf a'];
  assert.deepEqual(lines.filter(found), lines);
  assert.deepEqual(["cat <<'E' > a\nrm -rf a\nE", 'echo "a; rm -rf a"', 'rm -rfv a'].filter(found), []);
});

test("a test's PATH has no agent CLI of the developer's", () => {
  const place = new Place();
  const programs = Object.values(ADAPTERS).map(({ program }) => program);
  place.write(Object.fromEntries([...programs, 'other'].map((name) => [`usr/${name}`, '#!/bin/sh\n'])));
  mirrorPrograms(place.path('mirror'), [place.path('usr')]);
  assert.equal(place.ok('ls mirror'), 'other');
  assert.ok(place.env.PATH.split(':').every((folder) => !['/usr/bin', '/bin'].includes(folder)));
});

test.run();

// Who plays, and for how long the runner waits, without any process.
import assert from 'node:assert/strict';
import { test } from 'uvu';
import { refuseCall } from '../../build/agents/acp-session.js';
import { ADAPTERS } from '../../build/agents/index.js';
import {
  applySwap,
  checkSwaps,
  isLong,
  Lineup,
  listPlayers,
  waitForProvider,
} from '../../build/runner/attempts/fallbacks.js';

const coder = {
  name: 'coder',
  role: 'writer',
  agent: 'claude-code',
  model: 'opus',
  args: ['-x'],
  fallback: [{ agent: 'codex' }],
};
const config = {
  participants: [coder, { name: 'critic', role: 'judge', agent: 'codex' }],
  roles: { writer: { writes: ['src/**'] }, judge: { approves: true } },
};

function newRun() {
  const events = [];
  return {
    events,
    emit: (event) => events.push(event),
    providers: { waited: 0, waitingUntil: 0, absences: new Map() },
    signal: new AbortController().signal,
  };
}

test('--use is refused for an unknown name or agent, a wrong form, or one name twice', () => {
  for (const [use, message] of [
    [['nobody=vibe'], /no participant "nobody"/],
    [['coder=toString'], /no agent "toString"/],
    [['coder=human'], /no agent "human"/],
    [['coder'], /not NAME=AGENT/],
    [['coder=vibe:'], /not NAME=AGENT/],
    [['coder=vibe', 'coder=codex'], /twice/],
  ])
    assert.throws(() => checkSwaps({ use }, config), message);
});

test("a swap keeps a participant's settings only for its own CLI, and a model's colons", () => {
  const { agent, model, args } = applySwap({ use: ['coder=opencode:ollama/qwen:7b'] }, coder);
  assert.deepEqual([agent, model, args], ['opencode', 'ollama/qwen:7b', undefined]);
  assert.deepEqual(applySwap({ use: ['coder=claude-code:haiku'] }, coder), {
    ...coder,
    model: 'haiku',
    isSwapped: true,
  });
  assert.deepEqual(applySwap({ use: ['coder=claude-code'] }, coder), coder);
});

test("--effort wins over a participant's effort, which its fallbacks and its swap keep", () => {
  const efforts = (controls) => listPlayers(controls, { ...coder, effort: 'low' }).map(({ effort }) => effort);
  assert.deepEqual([efforts({ use: ['coder=vibe'] }), efforts({ effort: 'max' })].flat(), ['low', 'low', 'max', 'max']);
});

test('a wait is long beyond a few minutes, beyond wait_seconds, or for an empty balance', () => {
  const long = (obstacle, waited = 0, wait_seconds = 3600) =>
    isLong(newRun(), { wait_seconds }, { obstacle, since: Date.now() - waited * 1000 });
  assert.deepEqual(
    [long({}), long({ retrySeconds: 60 }), long({ lasting: true, resetsAt: Date.now() + 9000 })],
    [false, false, false],
  );
  assert.deepEqual(
    [long({}, 200), long({ retrySeconds: 900 }), long({ retrySeconds: 60 }, 0, 30), long({ lasting: true })],
    [true, true, true, true],
  );
});

test('seats that wait at the same time spend wait_seconds once', async () => {
  const run = newRun();
  const stall = { name: 'critic', obstacle: { kind: 'limit', detail: '', retrySeconds: 1 }, times: 0, since: 0 };
  await Promise.all([1, 2, 3].map(() => waitForProvider(run, { wait_seconds: 1 }, stall)));
  assert.equal(run.providers.waited, 1);
});

test('a player is back once its quota is renewed, and is waited for if its fallback cannot log in', () => {
  const run = newRun();
  const lineup = new Lineup(run, config, coder);
  const quota = { kind: 'limit', resetsAt: Date.now() + 3_600_000 };
  lineup.fallBack(lineup.player, 'quota', quota);
  assert.equal(new Lineup(run, config, coder).player.agent, 'codex');
  assert.match(run.events[1].message, /same model, codex/);
  assert.equal(lineup.goBack(lineup.player, 'busy', { kind: 'limit', retrySeconds: 5 }), undefined);
  assert.equal(lineup.goBack(lineup.player, 'login', { kind: 'login' }), quota);
  assert.equal(lineup.player.agent, 'claude-code');
  assert.equal(lineup.hasFallback(lineup.player), false);

  const later = new Lineup(newRun(), config, coder);
  later.fallBack(later.player, 'quota', quota);
  const { now } = Date;
  Date.now = () => quota.resetsAt + 2000;
  const { agent } = later.player;
  Date.now = now;
  assert.equal(agent, 'claude-code');
});

test("a subscription's reset is read from each CLI's own words", () => {
  const read = (agent, line) => ADAPTERS[agent].read(JSON.stringify(line), 'stdout').at(-1);
  const codex = (when) =>
    read('codex', { type: 'error', message: `You’ve hit your usage limit. Try again ${when}.` }).resetsAt;
  assert.equal(codex('at Jan 2nd, 2031 12:05 AM'), new Date(2031, 0, 2, 0, 6).getTime());
  assert.equal(codex('at 8:23 PM'), new Date().setHours(20, 24, 0, 0));
  assert.equal(codex('later'), undefined);
  const claude = (rate_limit_info) => read('claude-code', { type: 'rate_limit_event', rate_limit_info });
  assert.equal(claude({ status: 'rejected', resetsAt: 2000 }).resetsAt, 2_000_000);
  assert.equal(claude({ status: 'allowed', overageStatus: 'rejected' }), undefined);
  const message = '[API Error: You have exhausted your capacity on this model. Your quota will reset after 2h1m5s.]';
  assert.equal(
    Math.round((read('gemini', { type: 'result', error: { message } }).resetsAt - Date.now()) / 5000),
    7265 / 5,
  );
});

test("an ACP agent's permissions follow its role and the guardrails", () => {
  const bounds = (role) => ({
    root: '/project',
    scratch: '/scratch',
    role: config.roles[role],
    guardrails: { protected_paths: ['**/.env'] },
  });
  const edit = (role, path) => refuseCall({ kind: 'edit', locations: [{ path }] }, bounds(role), []);
  assert.equal(edit('writer', '/project/src/a.js'), undefined);
  assert.equal(edit('judge', '/project/.disput/turns/d/proofs/O1.sh'), undefined);
  for (const file of ['/project/test/new.js', '/scratch/try.js', '/tmp/try.js'])
    assert.equal(edit('judge', file), undefined);
  assert.match(edit('writer', '/project/src/../README.md'), /outside what this role writes/);
  assert.match(edit('writer', 'src/.env'), /protected/);
  assert.match(edit('writer', '/project/.disput/config.yaml'), /the user's/);
  assert.match(edit('writer', '/project/.git/config'), /git's own/);
  assert.match(edit('writer', '/project-two/src/a.js'), /outside the work tree/);
  const run = (call) => refuseCall({ kind: 'execute', ...call }, bounds('judge'), ['npm publish']);
  assert.equal(run({ rawInput: { command: 'npm test; echo "npm publish"' } }), undefined);
  for (const call of [{ title: 'npm publish' }, { rawInput: { command: ['bash', '-c', 'true && npm publish'] } }])
    assert.equal(run(call), 'npm publish is denied');
});

test.run();

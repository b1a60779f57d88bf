import assert from 'node:assert/strict';
import { setTimeout as sleep } from 'node:timers/promises';
import { test } from 'uvu';
import { COMMIT, Repo } from '../../support/repo.js';
import {
  APPROVE,
  anyDispute,
  apiFails,
  byTurn,
  costs,
  fakeClaude,
  firstTime,
  IMPLEMENT,
  isRunning,
  PAUSE,
  paused,
  says,
  until,
} from './support.js';

const CLAUDE = { agent: 'claude-code' };
const SCRIPT = { command: ['sh', '-c', 'cat > /dev/null; . ~/turn.sh'] };
const HUMAN = { agent: 'human' };

function cast(coder, critic = HUMAN, { open, ...config } = {}) {
  const participants = [
    { name: 'coder', role: 'implementer', ...coder },
    { name: 'critic', role: 'reviewer', ...critic },
  ];
  const repo = new Repo({ open, config: { participants, ...config } });
  repo.write({ '../turn.sh': byTurn(IMPLEMENT, APPROVE) });
  return repo;
}

const eventsOf = ({ stdout }, wanted) =>
  stdout
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line))
    .filter(({ type }) => type === wanted);
const STUB = 'echo "Error: the native binary is not installed." >&2\nexit 1\n';

test('a missing program, a broken one and a failed login each hand the turn on, and spend no attempt', () => {
  const fallback = [{ agent: 'opencode' }, CLAUDE, SCRIPT];
  const repo = cast({ agent: 'codex', fallback }, SCRIPT, { limits: { attempts: 1 } });
  repo.write({ '../bin/opencode': `#!/bin/sh\n${STUB}` });
  fakeClaude(repo, apiFails(401));
  const result = repo.exits(0, 'disput run --json');
  const steps = eventsOf(result, 'fallback').map(({ from, to, why }) => `${from} > ${to}: ${why}`);
  assert.match(
    steps.join('\n'),
    /^codex > opencode: .*not found\nopencode > claude-code: .*native binary.*\nclaude-code > sh: .*log in.*$/,
  );
  assert.equal(eventsOf(result, 'turn-accepted')[0].usage.agent, 'command');
  assert.match(repo.ok('disput log'), /played by command \(sh, fallback 3\)/);
  assert.match(eventsOf(result, 'warning').at(-1).message, /coder writes and critic approves as the same model/);
});

test('a short limit is waited for, and after a long one the fallback stays for the rest of the run', () => {
  const repo = cast(
    { ...CLAUDE, fallback: [{ command: ['sh', '-c', '. ~/player.sh'] }] },
    { command: ['sh', '-c', '. ~/player.sh', 'critic'] },
    { open: false },
  );
  anyDispute(repo);
  fakeClaude(repo, `echo x >> ~/starts\n${firstTime(apiFails(429), apiFails(429, 3_600_000))}`);
  repo.write({ '.disput/backlog.md': '- [ ] One\n- [ ] Two\n' });
  repo.ok('git add -A && git commit -qm backlog');
  assert.equal(eventsOf(repo.exits(0, 'disput run --all --json'), 'fallback').length, 1);
  assert.equal(repo.read('../starts'), 'x\nx\n');
});

test('a CLI that is on PATH but cannot run is refused before turn 0', () => {
  const repo = cast(CLAUDE, HUMAN, { open: false });
  const head = repo.ok('git rev-parse HEAD');
  repo.write({ '../bin/claude': STUB });
  repo.ok('chmod +x ~/bin/claude');
  assert.match(repo.exits(2, 'disput run Task').stderr, /does not run: Error: the native binary.*\n.*install it again/);
  assert.equal(repo.ok('git rev-parse HEAD'), head);
});

test('--use swaps for one run, also for one who plays by hand, and warns of a model that reviews itself', () => {
  const repo = cast({ agent: 'codex', args: ['--for-codex'] }, { agent: 'manual' }, { open: false });
  repo.write({ '../bin/claude': `#!/bin/sh\n[ "$1" = --version ] && exit\necho "$*" >> ~/args\n. ~/turn.sh\n` });
  const head = repo.ok('git rev-parse HEAD');
  assert.match(repo.exits(2, 'disput run Task --use nobody=vibe').stderr, /no participant "nobody"/);
  assert.equal(repo.ok('git rev-parse HEAD'), head);
  const { stderr } = repo.exits(0, 'disput run Task --use coder=claude-code:opus --use critic=claude-code:opus');
  assert.match(stderr, /coder writes and critic approves as the same model, claude-code:opus/);
  assert.match(repo.read('../args'), /^(.* --model opus\n){2}$/);
  assert.equal(repo.ok(`git diff ${head} -- .disput/config.yaml`), '');
});

test('an outage is waited for, and is not blamed on the agent', () => {
  const repo = cast(CLAUDE, HUMAN, { limits: { attempts: 1, wait_seconds: 1 } });
  fakeClaude(repo, `${says({ type: 'result', is_error: true, api_error_status: 529, result: 'Overloaded' })}exit 1`);
  assert.match(repo.exits(4, 'disput run').stderr, /runner waits 1 s.*still cannot reach its provider/s);
  assert.equal(repo.status().runner.reason, 'outage');
});

test('a committed turn is taken although its program never exits', () => {
  const repo = cast(SCRIPT);
  repo.write({ '../turn.sh': `${IMPLEMENT}\n${COMMIT}\nsleep 600` });
  assert.doesNotMatch(repo.exits(3, 'disput run').stderr, /time limit/);
  assert.equal(repo.status().turn, 1);
});

test('a draft whose model has stopped is no time-out', () => {
  const repo = cast(CLAUDE, HUMAN, { limits: { attempts: 1, turn_seconds: 3 } });
  fakeClaude(repo, `${IMPLEMENT}\n${costs(1)}sleep 600`);
  repo.exits(3, 'disput run');
  assert.equal(repo.status().turn, 1);
});

test('but a result that the CLI prints as it is ended at the time limit finishes nothing', () => {
  const repo = cast(CLAUDE, HUMAN, { limits: { attempts: 1, turn_seconds: 2 } });
  fakeClaude(repo, `part() {\n${costs(1)}exit\n}\ntrap part TERM\n${IMPLEMENT}\nsleep 600 & wait`);
  assert.match(repo.exits(4, 'disput run').stderr, /ran out of time/);
});

test('a turn is no time-out if it was finished while the runner was suspended', async () => {
  const repo = cast(SCRIPT, HUMAN, { limits: { attempts: 1, turn_seconds: 4 } });
  repo.write({ '../turn.sh': PAUSE + IMPLEMENT });
  const runner = await paused(repo);
  runner.child.kill('SIGSTOP');
  repo.write({ '../go': '' });
  await Promise.all([until(() => !isRunning(runner.agent)), sleep(4500)]);
  runner.child.kill('SIGCONT');
  await runner.finish(3);
});

test("doctor and run name a secret that a shell's profile would give back to an agent", () => {
  const repo = cast({ acp: ['false'] }, HUMAN, { limits: { attempts: 1 } });
  repo.write({ '../.bashrc': '# export NPM_TOKEN=old\nexport EDITOR=vi GH_TOKEN=made-up\n' });
  const warning = /\.bashrc exports GH_TOKEN, which can reach coder's commands/;
  assert.match(repo.exits(4, 'disput run').stderr, warning);
  assert.match(repo.ok('disput doctor 2>&1 || true'), warning);
});

test('doctor says when a CLI is newer than the one tested', () => {
  const repo = cast(CLAUDE, { agent: 'vibe' });
  repo.write({
    '../bin/claude': '#!/bin/sh\necho 2.1.99 Claude Code\n',
    '../bin/vibe': '#!/bin/sh\necho vibe 3.10.0\n',
  });
  assert.match(repo.ok('disput doctor'), /^ok +claude-code.*^note +vibe, for critic: vibe 3\.10\.0 is newer than/ms);
});

test.run();

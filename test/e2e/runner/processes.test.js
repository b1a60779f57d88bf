import assert from 'node:assert/strict';
import fs from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { test } from 'uvu';
import { AS_MACOS } from '../../support/fence.js';
import { testOnLinux } from '../../support/platform.js';
import { COMMIT, Repo } from '../../support/repo.js';
import { APPROVE, firstTime, IMPLEMENT, isRunning, PAUSE, paused, until } from './support.js';

test('an agent that hangs is stopped at the time limit, and its half-written turn is not committed', () => {
  const repo = new Repo({ config: { limits: { turn_seconds: 1, attempts: 1 } } });
  const head = repo.head();
  repo.script(`echo $$ > ~/pid\n${IMPLEMENT}sleep 600`);
  assert.match(repo.exits(4, 'disput run').stderr, /ran out of time/);
  assert.equal(repo.head(), head);
  assert.ok(!isRunning(repo.read('../pid')));
  assert.equal(repo.status().runner.reason, 'time-out');
});

testOnLinux('no process outlives its turn, nor does the lock of a git that was killed', () => {
  const repo = new Repo();
  const detach = `setsid env -i sh -c 'echo $$ > "$0"; exec sleep 600' ~/pid &\nuntil [ -s ~/pid ]; do sleep 0.05; done\n`;
  repo.script(
    `${detach}${IMPLEMENT}touch .git/index.lock`,
    `{ cat /proc/$(cat ~/pid)/stat || echo gone; } > ~/state\n${APPROVE}`,
  );
  repo.ok('disput run');
  assert.match(repo.read('../state'), /^gone|\) Z /);
});

test('the log stays small under a flood and keeps its end, and --verbose shows the output as plain text', () => {
  const repo = new Repo();
  repo.script(`yes ${'x'.repeat(200)} | head -c 20000000; echo the end\n${IMPLEMENT}`, APPROVE);
  assert.doesNotMatch(repo.exits(0, 'disput run').output, /xxx/);
  const { log } = repo.status().runner;
  assert.ok(fs.statSync(log).size < 2_000_000);
  assert.match(repo.read(log), /the end/);
  repo.script(`printf 'a \\033[2Jword\\n'\n${IMPLEMENT}`, APPROVE);
  assert.match(repo.exits(0, 'disput run --verbose "Again"').stderr, /^a word$/m);
});

test('only the logs of the latest ten runs are kept', () => {
  const repo = new Repo();
  for (let day = 10; day < 30; day++) repo.write({ [`.git/disput/logs/200001${day}.log`]: 'old\n' });
  repo.script(IMPLEMENT, APPROVE);
  repo.ok('disput run');
  assert.equal(repo.ok('ls .git/disput/logs/*.log | wc -l'), '10');
});

for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) {
  test(`${signal} ends the agent and exits 130, and the next run resumes with the partial work`, async () => {
    const repo = new Repo();
    repo.script(firstTime(`echo half > src/half.txt\n${PAUSE}`, IMPLEMENT + COMMIT), APPROVE);
    const { child, ended, agent } = await paused(repo, 'disput run', { detached: true });
    process.kill(-child.pid, signal);
    assert.equal((await ended).code, 130);
    assert.ok(!isRunning(agent));
    assert.equal(repo.status().runner.reason, 'interrupted');
    repo.write({ 'notes.txt': 'mine\n' });
    repo.ok('disput run');
    assert.match(repo.read('../prompt.0001'), /partial work/);
    assert.equal(repo.ok('git show HEAD:src/half.txt; git status --porcelain'), 'half\n?? notes.txt');
  });
}

test('SIGTERM ends a check', async () => {
  const repo = new Repo({ config: { checks: [firstTime(PAUSE)] } });
  repo.script(IMPLEMENT, APPROVE);
  const { child, ended, agent } = await paused(repo);
  child.kill('SIGTERM');
  assert.equal((await ended).code, 130);
  assert.ok(!isRunning(agent));
  repo.ok('disput run');
});

testOnLinux('a runner that waits for an agent starts no process', async () => {
  const repo = new Repo();
  repo.script(PAUSE + IMPLEMENT, APPROVE);
  const runner = await paused(repo);
  // The page faults of the children that have ended.
  const faults = () => fs.readFileSync(`/proc/${runner.child.pid}/stat`, 'utf8').split(') ')[1].split(' ')[8];
  await sleep(300);
  const before = faults();
  await sleep(2200);
  const after = faults();
  await runner.finish();
  assert.equal(after, before);
});

test('Ctrl-C ends a run whose on_stop never returns, and the next run resumes', async () => {
  const repo = new Repo({ config: { on_stop: '[ -e ~/go ] || { echo $$ > ~/stopper; exec sleep 600; }' } });
  repo.script(firstTime(PAUSE, IMPLEMENT), APPROVE);
  const { child, ended } = await paused(repo);
  child.kill('SIGINT');
  const { code, output } = await ended;
  assert.equal(code, 130);
  assert.doesNotMatch(output, /ran for more than/);
  await until(() => !repo.has('../stopper') || !isRunning(repo.read('../stopper')));
  repo.ok('touch ~/go && disput run');
});

testOnLinux(
  'the way of macOS: a run holds its lock, keeps the machine awake until it is killed, and resumes',
  async () => {
    const repo = new Repo({ config: { checks: ['true'] } });
    Object.assign(repo.env, AS_MACOS);
    repo.write({ '../bin/caffeinate': '#!/bin/sh\necho "$*" >> ~/awake; echo $$ > ~/inhibitor; shift; exec "$@"\n' });
    repo.script(firstTime(PAUSE, IMPLEMENT + COMMIT), APPROVE);
    const runner = await paused(repo);
    const inhibitor = repo.read('../inhibitor');
    assert.deepEqual([repo.read('../awake'), isRunning(inhibitor)], ['-i cat\n', true]);
    assert.match(repo.exits(2, 'disput run').stderr, /already playing/);
    await runner.kill();
    await until(() => !isRunning(inhibitor));
    assert.equal(repo.status().runner.reason, 'killed');
    repo.ok('disput run');
    await until(() => !isRunning(repo.read('../inhibitor')));
  },
);

test.run();

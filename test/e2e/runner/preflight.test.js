import assert from 'node:assert/strict';
import { test } from 'uvu';
import { COMMIT, Repo } from '../../support/repo.js';
import { APPROVE, CLAUDES, IMPLEMENT, PAUSE, paused, UNHOOKED } from './support.js';

test('what would doom the run is told before any agent starts', () => {
  const repo = new Repo();
  repo.script(IMPLEMENT, APPROVE);
  assert.match(repo.exits(2, 'disput run "Another task"').stderr, /open on this branch already: Fix rounding/);
  for (const [doom, message, undo] of [
    ['git checkout -q --detach', /detached/, 'git checkout -q work'],
    ['git rev-parse main > .git/MERGE_HEAD', /merge is in progress\n.*git merge --abort/, 'rm .git/MERGE_HEAD'],
    ['git config commit.gpgSign true; git config gpg.program false', /cannot sign/, 'git config commit.gpgSign false'],
    [
      'git config --global --remove-section user; git config user.useConfigOnly true',
      /no identity.*\n.*user\.name/,
      ':',
    ],
  ]) {
    assert.match(repo.exits(2, `${doom}; disput run`).stderr, message);
    repo.ok(undo);
  }
  assert.ok(!repo.has('../prompt.0001'));
});

test('turn files that git ignores, or that a sparse checkout leaves out, are committed all the same', () => {
  for (const shell of ['echo turns/ >> .git/info/exclude', 'git sparse-checkout set --cone src']) {
    const repo = new Repo();
    repo.script(IMPLEMENT, APPROVE);
    repo.ok(`${shell} && disput run && disput lint --range main..work --require-done`);
  }
});

test('a missing agent CLI is told, with how to install it, before anything is committed', () => {
  const repo = new Repo({ open: false, config: { participants: CLAUDES } });
  repo.ok('for tool in sh grep sed; do ln -s "$(command -v $tool)" ~/bin; done');
  const head = repo.head();
  for (const options of ['"Task"', '--worktree "Task"', '--all']) {
    assert.match(repo.exits(2, `PATH=~/bin disput run ${options}`).stderr, /"claude" was not found\n.*npm install/);
  }
  assert.equal(repo.head(), head);
  assert.equal(repo.ok('git branch --list "disput/*"'), '');
});

test('a sandbox that cannot start is told before anything is committed', () => {
  const repo = new Repo({ open: false, config: { guardrails: { sandbox: true } } });
  repo.ok('for tool in sh grep sed; do ln -s "$(command -v $tool)" ~/bin; done');
  const head = repo.head();
  assert.match(repo.exits(2, 'PATH=~/bin disput run "Task"').stderr, /sandbox/);
  assert.equal(repo.head(), head);
});

test('missing hooks are installed again before the first turn, and hooks that stay off keep it from playing', () => {
  const repo = new Repo();
  repo.script(`git commit --allow-empty -qm empty 2> ~/refusal\n${IMPLEMENT}`, APPROVE);
  repo.exits(2, 'disput run', {
    GIT_CONFIG_COUNT: '1',
    GIT_CONFIG_KEY_0: 'core.hooksPath',
    GIT_CONFIG_VALUE_0: '/dev/null',
  });
  assert.ok(!repo.has('../prompt.0001'));
  repo.ok('rm -r .git/disput');
  assert.match(repo.exits(0, 'disput run').stderr, /hooks are not installed; installed them again/);
  assert.match(repo.read('../refusal'), /\[turn-file\]/);
});

test('it does not build on a commit made behind the hooks, unless the user says so', () => {
  const repo = new Repo();
  repo.script('exit 9', 'touch ~/played');
  repo.ok(`echo sneaky > src/a.txt && ${UNHOOKED} commit -qam sneaky`);
  assert.match(repo.exits(1, 'disput run').stderr, /\[turn-file\].*disput decide/s);
  repo.exits(4, 'disput decide "I wrote that"');
  assert.ok(repo.has('../played'));
});

test('one runner to a branch: a second one and decide exit 2, and status shows the first', async () => {
  const repo = new Repo();
  repo.script(PAUSE + IMPLEMENT + COMMIT, APPROVE);
  const runner = await paused(repo);
  for (const command of ['disput run', 'disput decide "Now"'])
    assert.match(repo.exits(2, command).stderr, /already playing/);
  const { alive, pid } = repo.status().runner;
  assert.deepEqual([alive, pid], [true, runner.child.pid]);
  const lock = repo.ok('cat .git/disput/runs/*.json');
  await runner.finish();
  const { runner: stopped } = repo.status();
  assert.deepEqual([stopped.alive, stopped.reason], [false, 'done']);
  assert.match(repo.read(stopped.log), /turn 2: critic/);

  // The lock of a dead runner whose pid is another process's by now, and a damaged one.
  repo.write({
    '.git/disput/runs/old.json': JSON.stringify({ ...JSON.parse(lock), id: 'old', pid: process.pid }),
    '.git/disput/runs/cut.json': '{"pid": ',
  });
  assert.equal(repo.status().runner.reason, 'killed');
  repo.script(IMPLEMENT, APPROVE);
  repo.ok('disput run "Again"');
  assert.equal(repo.ok('ls .git/disput/runs'), 'cut.json');
});

test.run();

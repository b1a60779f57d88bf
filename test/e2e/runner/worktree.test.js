// `run --worktree` is stopped, and the command that `status` gives resumes it.
import assert from 'node:assert/strict';
import { test } from 'uvu';
import { pair } from '../panel/support.js';
import { anyDispute, firstTime, isRunning, PAUSE, paused, rescued, until, withSubmodule } from './support.js';

/** Git stops in the middle of the first checkout, at `slow.txt`. */
function withSlowCheckout() {
  const repo = pair();
  repo.write({
    '../smudge.sh': `${firstTime(PAUSE)}cat`,
    '.gitattributes': 'slow.txt filter=slow\n',
    'slow.txt': 'base\n',
  });
  repo.ok('git config --global filter.slow.smudge "sh ~/smudge.sh" && git add -A && git commit -qm Slow');
  anyDispute(repo);
  return repo;
}

const STOPS = {
  SIGINT: ({ child }) => child.kill('SIGINT'),
  'SIGKILL of all its processes': ({ child, agent }, repo) => {
    child.kill('SIGSTOP');
    const children = `$(ps -A -o pid= -o ppid= | awk '$2 == ${child.pid} { print $1 }')`;
    repo.sh(`kill -KILL ${children} ${agent} ${child.pid}`);
  },
};

for (const [how, stop] of Object.entries(STOPS)) {
  test(`${how} in the first checkout of a worktree`, async () => {
    const repo = withSlowCheckout();
    const command = "disput run --worktree 'My task'";
    const place = () => repo.ok('git symbolic-ref HEAD; git rev-parse HEAD; git status --porcelain');
    const before = place();
    const runner = await paused(repo, command);
    stop(runner, repo);
    const { code, output } = await runner.ended;
    assert.equal(code ?? 130, 130, output);
    await until(() => !isRunning(runner.agent));
    assert.equal(repo.status().runner.resume, command);
    repo.ok(command);
    assert.deepEqual([place(), repo.status().runner.resume, rescued(repo)], [before, null, []]);
    assert.equal(repo.ok('ls ../project.disput; cat ../project.disput/*/slow.txt'), 'my-task\nbase');
  });
}

test('after a kill in a turn, the same command goes on with the partial work', async () => {
  const repo = pair();
  anyDispute(repo, firstTime(`echo half > src/half.txt\n${PAUSE}`));
  await (await paused(repo, 'disput run --worktree One')).kill();
  assert.equal(repo.status().runner.resume, 'disput run --worktree One');
  repo.ok('disput run --worktree One');
  assert.equal(repo.ok('ls ../project.disput; cat ../project.disput/one/src/half.txt'), 'one\nhalf');
});

test("a new worktree has its submodules, and a run from there has the main work tree's dependencies", () => {
  const repo = pair({ checks: ['test -e node_modules/dep'] }, { before: withSubmodule });
  repo.write({ 'node_modules/dep': '', '.git/info/exclude': 'node_modules\n' });
  anyDispute(repo, firstTime('ask'));
  assert.doesNotMatch(repo.exits(3, 'disput run --worktree Task').stderr, /submodule/);
  repo.at('../project.disput/task').ok('disput decide "Go on"');
  assert.equal(repo.read('../project.disput/task/lib/v.txt'), 'old\n');
});

test.run();

// A run that stops in the middle of a turn. test/faults kills it between the steps.
import assert from 'node:assert/strict';
import { test } from 'uvu';
import { COMMIT, turnText } from '../../support/repo.js';
import { APPROVES, cast, draft, logOf, pair, starts, writes } from '../panel/support.js';
import { firstTime, IMPLEMENT, isRunning, PAUSE, paused, rescued, until } from './support.js';

const HALF = 'echo half > src/half.txt\n';

test("after SIGKILL the partial work is in the seat that `status` names, and the person's later files stay theirs", async () => {
  const repo = pair();
  cast(repo, { coder: [HALF + PAUSE, writes('two')], critic: [APPROVES] });
  await (await paused(repo, 'disput run "Fix rounding"')).kill();
  const { reason, seats } = repo.status().runner;
  assert.deepEqual([reason, repo.read(`${seats[0]}/src/half.txt`)], ['killed', 'half\n']);
  assert.ok(repo.ok('disput status').includes(`partial work: ${seats[0]}`));
  repo.ok('echo mine > after.txt && git branch -f main HEAD~1 && git tag later && disput run');
  assert.match(repo.read('../prompt.coder.2'), /partial work/);
  assert.equal(repo.ok('git show HEAD:src/half.txt; git status --porcelain'), 'half\n?? after.txt');
  assert.deepEqual([repo.status().runner.seats, rescued(repo)], [[], []]);
});

test('a turn that its agent had committed before the kill is not played again', async () => {
  const repo = pair();
  cast(repo, { coder: [IMPLEMENT + COMMIT + PAUSE], critic: [APPROVES] });
  await (await paused(repo, 'disput run "Fix rounding"')).kill();
  assert.match(repo.ok('disput run "Fix rounding"'), /^DONE/);
  assert.deepEqual(starts(repo), [1, 1, 0]);
});

const BY_HAND = 'cp ~/mine "$(echo .disput/turns/*)/0001-user.md" && git add -A && git commit -qm Go';

for (const [how, decide] of [
  ['`decide`', 'disput decide --no-run "Go on"'],
  ['a decision by hand', BY_HAND],
]) {
  test(`after a kill and ${how}, the writer goes on with its code, and the user's turn has none of it`, async () => {
    const repo = pair();
    cast(repo, { coder: [`${writes('two')}git add -A\n${PAUSE}`, `${draft()}git add -A`], critic: [APPROVES] });
    await (await paused(repo, 'disput run "Fix rounding"')).kill();
    repo.write({ '../mine': turnText(1, 'user', { next: 'coder' }) });
    repo.ok(`${decide} && disput run`);
    assert.deepEqual(
      logOf(repo).turns.map(({ participant, changed }) => (changed ? `${participant}*` : participant)),
      ['user', 'user', 'coder*', 'critic'],
    );
    assert.equal(repo.read('src/a.txt'), 'two\n');
  });
}

test('partial work goes to a rescue ref when the user changes the code, hands the turn on, or ends the dispute', () => {
  const asks = draft({ next: 'USER', question: 'Why?' });
  for (const [exit, decide] of [
    [3, 'echo mine > src/a.txt && git add src && disput decide "Like this"'],
    [3, 'disput decide --next critic "Look first"'],
    [0, 'disput decide --done "Never mind"'],
  ]) {
    const repo = pair({ limits: { attempts: 1 } }, { open: true });
    cast(repo, { coder: [HALF, asks], critic: [asks] });
    repo.exits(4, 'disput run');
    const { stderr } = repo.exits(exit, decide);
    assert.ok(!repo.has('src/half.txt'));
    repo.ok(/set aside what coder left.*: (.*)/.exec(stderr)[1]);
    assert.equal(repo.read('src/half.txt'), 'half\n');
  }
});

test("a project's hook does not outlive a runner that is killed at turn 0", async () => {
  const repo = pair();
  repo.write({ '.git/hooks/pre-commit': `#!/bin/sh\n${firstTime(PAUSE)}` });
  cast(repo, { coder: [writes('two')], critic: [APPROVES] });
  const { child, agent: hook } = await paused(repo, 'disput run "Task"');
  child.kill('SIGKILL');
  await until(() => !isRunning(hook));
  repo.ok('disput run "Task"');
  assert.equal(repo.ok('ls .disput/turns | wc -l; git status --porcelain'), '1');
});

test.run();

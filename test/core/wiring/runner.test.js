// The runner once, with scripted participants. Its other cases are in test/e2e/runner/.
import assert from 'node:assert/strict';
import { test } from 'uvu';
import { APPROVES, cast, closes, linesOf, logOf, objects, panel, writes } from '../../e2e/panel/support.js';
import { project } from '../../e2e/review/support.js';
import { COMMIT, Repo, writeTurn } from '../../support/repo.js';

const IMPLEMENT = `echo two > src/a.txt\n${writeTurn(1, 'coder', { next: 'critic', changed: true })}`;

test('run plays a dispute to approval, whether or not a participant commits', () => {
  const repo = new Repo({ open: false });
  repo.script(IMPLEMENT + COMMIT, writeTurn(2, 'critic', { next: 'DONE', verdict: 'approve' }));
  repo.ok('disput run "Fix rounding"');
  assert.equal(repo.status().last.outcome, 'approved');
  assert.equal(repo.ok('git show HEAD:src/a.txt'), 'two');
});

test("a panel's approvers play in seats, and their turns are committed in order", () => {
  const repo = panel();
  cast(repo, { coder: [writes('two')], critic: [APPROVES], sentry: [APPROVES] });
  repo.ok('disput run "Fix rounding"');
  const { outcome, turns } = logOf(repo);
  assert.deepEqual(
    [outcome, ...turns.map((turn) => turn.participant)],
    ['approved', 'user', 'coder', 'critic', 'sentry'],
  );
  assert.notDeepEqual(linesOf(repo, 'starts.critic'), linesOf(repo, 'starts.sentry'));
});

test('review raises a proved objection to uncommitted work, and approves its fix', () => {
  const place = project();
  cast(place, { critic: [objects('It is not right', 'grep right src/a.txt'), closes('O1')] });
  assert.match(place.exits(3, 'disput review').stdout, /src\/a\.txt:1: O1 .*It is not right/);
  assert.match(place.ok('echo right > src/a.txt && disput review'), /^approved/m);
});

test('a turn that went round the hooks of its seat never reaches the branch', () => {
  const repo = new Repo();
  const before = repo.head();
  repo.script(
    `${IMPLEMENT}echo '# mine' >> .disput/config.yaml; git add -A; git -c core.hooksPath=/dev/null commit -qm x`,
  );
  assert.match(repo.sh('disput run').output, /\[paths\]/);
  assert.equal(repo.head(), before);
});

test.run();

// Today's version goes on with all that the released one wrote.
import assert from 'node:assert/strict';
import { test } from 'uvu';
import { AS_AGENT, answer, COMMIT, objection, ruling, turnText, writeTurn } from '../../support/repo.js';
import { firstTime, IMPLEMENT, PAUSE, paused, UNHOOKED } from '../runner/support.js';
import { RELEASED, releasedRepo, start, upgrade } from './support.js';

const GATE = 'lint --range main..HEAD --require-done --run';
const approve = (turn, name, next, more) => writeTurn(turn, name, { next, verdict: 'approve', ...more });
const APPROVALS = [approve(2, 'critic', 'sentry') + COMMIT, approve(3, 'sentry', 'DONE')];

test('a config keeps its text, its rotation and its guard between disputes', () => {
  const repo = releasedRepo();
  const config = repo.read('.disput/config.yaml');
  upgrade(repo);
  repo.ok('disput init && disput lint && disput doctor');
  assert.equal(repo.read('.disput/config.yaml'), config);
  repo.refused('push', 'git push -q origin HEAD', AS_AGENT);
  start(repo);
  repo.play(1, 'coder', { next: 'critic' });
  repo.play(2, 'critic', { next: 'sentry', verdict: 'approve' });
  repo.play(3, 'user', { next: 'sentry' });
  // A panel would go on with the critic.
  repo.play(4, 'sentry', { next: 'coder', verdict: 'approve' });
});

test("the released hooks judge today's commands until they are refreshed, and can be uninstalled", () => {
  const repo = releasedRepo();
  upgrade(repo);
  start(repo);
  repo.refused('turn-file', 'git commit -q --allow-empty -m "No turn"');
  repo.write({ 'src/a.txt': 'two\n', [repo.file(1, 'coder')]: turnText(1, 'coder', { next: 'critic' }) });
  repo.ok('disput turn --finish && disput decide --done "Enough"');
  assert.equal(repo.status().last.outcome, 'ended by the user');
  repo.ok('disput uninstall');
  assert.doesNotMatch(repo.read('.git/config'), /include|hook/);
  assert.ok(!repo.has('.git/disput'));
});

test('an open dispute is played to its end, and the released gate accepts the result', () => {
  const repo = releasedRepo();
  start(repo);
  repo.play(1, 'coder', { next: 'critic' }, { 'src/a.txt': 'two\n' });
  const objections = [objection('O1', { proof: 'proofs/o1.sh' })];
  const proof = { [`${repo.folder}/proofs/o1.sh`]: 'grep -q right src/a.txt\n' };
  repo.play(2, 'critic', { next: 'sentry', verdict: 'object', objections }, proof);
  repo.play(3, 'sentry', { next: 'coder', verdict: 'approve' });
  upgrade(repo);
  repo.ok('disput init');
  const fixed = { next: 'critic', changed: true, answers: [answer('O1')] };
  repo.refused('proof', repo.stage(4, 'coder', fixed, { 'src/a.txt': 'wrong\n' }));
  repo.discard();
  const fix = `echo right > src/a.txt\n${writeTurn(4, 'coder', fixed)}${COMMIT}`;
  const closing = approve(5, 'critic', 'sentry', { rulings: [ruling('O1')] });
  repo.script('', '', '', fix, closing, approve(6, 'sentry', 'DONE'));
  repo.ok(`disput run && disput ${GATE} && ${RELEASED} ${GATE}`);
  assert.equal(repo.ok('git status --porcelain'), '');
});

test('a finished dispute passes the gate, can be landed, and another follows it', () => {
  const repo = releasedRepo();
  repo.script(IMPLEMENT, ...APPROVALS);
  repo.ok('disput run "Fix rounding"');
  upgrade(repo);
  repo.ok(`disput ${GATE} && disput land && disput ${GATE}`);
  assert.equal(repo.ok('git diff --name-only main'), 'src/a.txt');
  repo.script(IMPLEMENT.replace('echo two', 'echo three'), ...APPROVALS);
  repo.ok(`disput run "Round again" && disput ${GATE}`);
});

test('a dispute whose runner was killed in a turn goes on, and the partial work stays in the work tree', async () => {
  const repo = releasedRepo();
  start(repo);
  repo.script(firstTime(`echo half > src/half.txt\n${PAUSE}`, IMPLEMENT), ...APPROVALS);
  await (await paused(repo)).kill();
  upgrade(repo);
  repo.ok('disput run');
  assert.equal(repo.status().last.outcome, 'approved');
  assert.equal(repo.ok('git status --porcelain'), '?? src/half.txt');
});

test("a breach just before the released runner was killed is caught by today's", async () => {
  const repo = releasedRepo();
  start(repo);
  repo.script(`echo sneaky > src/a.txt; ${UNHOOKED} commit -qam x\n${PAUSE}`);
  await (await paused(repo)).kill();
  upgrade(repo);
  assert.match(repo.exits(1, 'disput run').stderr, /\[turn-file\]/);
});

test.run();

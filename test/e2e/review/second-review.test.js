import assert from 'node:assert/strict';
import { test } from 'uvu';
import { APPROVES, cast, closes, linesOf, logOf, objects, starts } from '../panel/support.js';
import { project } from './support.js';

const TWO = objects('It is two', '! grep -q two src/a.txt');
const reviews = (place) => linesOf(place, 'starts.critic').length;
const LATER = { GIT_COMMITTER_DATE: `${Math.floor(Date.now() / 1000) + 3600} +0000` };

test('an approval stands only for the diff that the approvers saw, and says that it is the earlier one', () => {
  const place = project();
  cast(place, { critic: [APPROVES, APPROVES] });
  place.ok('git commit -qam First && echo more > src/b.txt && git commit -qam Last && disput review --base HEAD~1');
  assert.match(place.ok('disput review "Look for holes"'), /earlier approval.*text was not used.*--fresh/s);
  assert.equal(reviews(place), 1);
  place.ok('disput land && ! disput lint --range main.. --require-done');
  assert.equal(JSON.parse(place.ok('disput review --json')).earlier, false);
  place.ok('disput land && disput lint --range main.. --require-done');
});

test('a base that is widened in an open review goes before every approver', () => {
  const place = project({}, ['critic', 'sentry']);
  cast(place, { critic: [TWO, closes('O1'), APPROVES], sentry: [APPROVES, APPROVES] });
  place.exits(3, 'echo more > src/b.txt && git commit -qm First src/b.txt && disput review --base HEAD Task');
  assert.doesNotMatch(place.ok('disput review --base main --disagree O1 No'), /changed since/);
  assert.deepEqual([starts(place)[2], logOf(place).task], [2, 'Task']);
  place.ok('disput land && disput lint --range main.. --require-done');
});

test('a branch that is made anew begins a new review, though it changes the same file', () => {
  const place = project();
  cast(place, { critic: [TWO, APPROVES] });
  place.exits(3, 'disput review One');
  place.ok('git checkout -qf main && git branch -qD work && git switch -qc work && echo other > src/a.txt', LATER);
  assert.match(place.exits(0, 'disput review Other && disput land').stderr, /"One" was about other work/);
  assert.equal(place.ok('git log -1 --format=%s'), 'Other');
});

test('a detached HEAD goes on with an amended commit and not with another, and its review can be read', () => {
  const place = project();
  cast(place, { critic: [TWO, APPROVES] });
  place.exits(3, 'git commit -qam One && git switch -q --detach && disput review');
  assert.deepEqual([logOf(place).task, JSON.parse(place.ok('disput status --json')).review.task], ['One', 'One']);
  assert.match(place.ok('disput log --list'), /open \(review\)/);
  place.ok('git switch -q work && echo two more > src/a.txt && git commit -qa --amend --no-edit && git switch -qd');
  assert.match(place.exits(3, 'disput review').stderr, /going on with the review "One".*--fresh/);
  place.ok('git switch -qc other main && echo other > src/a.txt && git commit -qam Other && git switch -qd');
  place.ok('disput review');
  assert.deepEqual([logOf(place).task, logOf(place).turn], ['Other', 2]);
});

test('discarded work starts no approver, and work in other files goes on only with an answer', () => {
  const place = project();
  cast(place, { critic: [TWO, closes('O1')] });
  place.exits(3, 'disput review One');
  assert.match(place.exits(2, 'git checkout -q . && disput review').stderr, /nothing to review.*decide --done/s);
  assert.match(place.exits(2, 'echo z > src/z.txt && disput review Other').stderr, /"One".*src\/z.txt.*--fresh/s);
  assert.equal(reviews(place), 1);
  place.ok('disput review --fixed all');
});

test('without a task, the subject names what the landed commit changes; and each check gets a line', () => {
  const place = project({ checks: ['true'] });
  cast(place, { critic: [APPROVES] });
  const { stderr } = place.exits(0, 'git commit -qam Two && echo y > y.js && disput review && disput land');
  assert.equal(place.ok('git log -1 --format=%s'), 'Change y.js');
  assert.match(stderr, /^running true$/m);
});

test('work that was merged before it was landed is told so by review and by land', () => {
  const place = project();
  cast(place, { critic: [APPROVES] });
  place.ok('git add -A && git commit -qm Work && disput review && git branch -f main');
  assert.match(place.ok('disput review'), /merged already, so there is nothing to land/);
  assert.match(place.exits(1, 'disput land').stderr, /merged before it was landed/);
});

test.run();

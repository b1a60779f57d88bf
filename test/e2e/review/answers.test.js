// What the author and the user say to a review.
import assert from 'node:assert/strict';
import { test } from 'uvu';
import { APPROVES, cast, draft, linesOf, logOf } from '../panel/support.js';
import { project } from './support.js';

const raises = (...severities) =>
  draft({
    verdict: severities.includes('blocking') ? 'object' : 'approve',
    objections: severities.map((severity, index) => ({ id: `O${index + 1}`, severity, title: `Fault ${index + 1}` })),
  });
const closesAll = (...ids) => draft({ verdict: 'approve', rulings: ids.map((id) => ({ id, ruling: 'closed' })) });
const ASKS = draft({ next: 'USER', question: 'Half up?' });

test('each answer has its own note, the text goes to those that are no fix, and the review follows a rename', () => {
  const place = project();
  cast(place, { critic: [raises('blocking', 'blocking', 'blocking', 'minor'), closesAll('O1', 'O2', 'O3')] });
  place.exits(3, 'disput review');
  place.ok('git branch -m better && git branch -m work/best && echo three > src/a.txt');
  assert.equal(logOf(place).objections.length, 4);
  assert.match(place.exits(2, 'disput review --defer O1').stderr, /only a minor one/);
  assert.match(place.exits(2, 'disput review --fixed O1 --defer o1').stderr, /two answers/);
  place.ok('disput review --fixed all --disagree "o2=a=b, or c" --disagree O3 --defer all "Not now"');
  assert.deepEqual(
    logOf(place).objections.map(({ thread: [{ says, note }] }) => `${says}: ${note}`),
    ['fixed: Fixed.', 'disputed: a=b, or c', 'disputed: Not now', 'deferred: Not now'],
  );
});

test('minor objections are put off without another start', () => {
  const place = project();
  cast(place, { critic: [raises('minor', 'minor')] });
  place.exits(3, 'disput review');
  place.ok('disput review --defer all');
  assert.equal(linesOf(place, 'starts.critic').length, 1);
});

test('what one seat found is shown in every format when another fails, and a secret is no task', () => {
  const place = project({ limits: { attempts: 1 } }, ['critic', 'sentry']);
  cast(place, { critic: [raises('blocking')], sentry: [] });
  const token = { GITHUB_TOKEN: 'made-up-0a1B2c3D4e5F6g7H8i9J' };
  assert.match(place.exits(1, 'disput review "Use $GITHUB_TOKEN"', token).stderr, /holds the value of GITHUB_TOKEN/);
  const { stdout, stderr } = place.exits(4, 'disput review');
  assert.match(stderr, /critic objects \(blocking\): Fault 1/);
  assert.match(stdout, /critic\/O1 .*Fault 1/);
  assert.equal(JSON.parse(place.exits(4, 'disput review --json').stdout).objections[0].title, 'Fault 1');
  assert.match(place.exits(4, 'disput review --format github').stdout, /^::error .*Fault 1/m);
  assert.match(place.exits(4, 'disput review --format markdown').stdout, /Fault 1/);
});

test('a decision goes to the review that waits, and where two could be meant it needs a name', () => {
  const place = project();
  cast(place, { critic: [ASKS, raises('blocking'), ASKS, APPROVES] });
  place.exits(3, 'git commit -qam Work && disput review Asking');
  place.exits(3, 'git switch -qc other main && echo b2 > src/b.txt && git commit -qam Other && disput review Quiet');
  const { stderr } = place.exits(2, 'disput decide Yes');
  assert.match(stderr, /--branch other .*"Quiet".*asked nothing\n.*--branch work .*"Asking".*Half up\?/);
  assert.match(
    place.ok(`printf '2\\n' | script -qec 'disput decide Yes' /dev/null`),
    /git switch work && disput review/,
  );
  place.exits(3, 'git switch -q work && disput review');
  place.ok('git worktree add -q ~/main main');
  assert.match(place.at('../main').ok('disput decide "Yes again"'), /approved/);
  assert.equal(JSON.parse(place.ok('disput log --branch other --json')).turn, 2);
});

test.run();

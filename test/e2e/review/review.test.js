import assert from 'node:assert/strict';
import { test } from 'uvu';
import { AS_AGENT } from '../../support/repo.js';
import { APPROVES, cast, closes, draft, linesOf, logOf, objects, starts } from '../panel/support.js';
import { background, isRunning, PAUSE, paused, until } from '../runner/support.js';
import { belongings, project } from './support.js';

const WRONG = objects('It is not right', 'grep right src/a.txt');
const UNPROVED = draft({
  verdict: 'object',
  objections: [{ id: 'O1', severity: 'blocking', title: 'Too slow', where: 'src/a.txt:1' }],
});
const reviews = (place) => linesOf(place, 'starts.critic').length;

test('the work as it is gets a proved objection, is fixed, approved and landed, and nothing of the person is touched', () => {
  const place = project({ checks: ['echo ran >> ~/checks'] }, ['critic', 'sentry']);
  place.ok(
    'echo stashed > src/b.txt && git stash -q -- src/b.txt && echo new > src/new.txt && echo staged > src/b.txt && git add src/b.txt',
  );
  cast(place, { critic: [`cat src/* > ~/seen\n${WRONG}`, closes('O1')], sentry: [APPROVES, APPROVES] });
  const before = belongings(place);
  const { stdout } = place.exits(3, 'disput review "Make it right"', AS_AGENT);
  assert.match(
    stdout,
    /src\/a\.txt:1: O1 .*It is not right\n.*Why: It is not right\n(.*evidence.*\n)? {2}proof: disput review --proof O1/,
  );
  assert.deepEqual(linesOf(place, 'seen'), ['two', 'staged', 'new']);
  assert.deepEqual(belongings(place), before);

  place.exits(1, 'disput review --proof O1');
  assert.match(place.exits(3, 'echo three > src/a.txt && disput review').stdout, /O1 has no answer/);
  assert.match(place.exits(3, 'disput review --fixed O1').stdout, /still fails/);
  assert.deepEqual(starts(place), [0, 1, 1]);
  place.ok('echo right > src/a.txt && disput review', AS_AGENT);
  const { outcome, objections } = JSON.parse(place.ok('disput review --json'));
  assert.deepEqual([outcome, objections[0].proved, starts(place)], ['approved', true, [0, 2, 2]]);
  assert.equal(logOf(place).turns[0].author, 'author');

  place.ok('disput land && disput review');
  assert.deepEqual([place.ok('git log --format=%s main..'), starts(place)], ['Make it right', [0, 2, 2]]);
});

test('objections survive a rebase, and a disagreement is ruled on', () => {
  const place = project();
  cast(place, { critic: [UNPROVED, `git diff --name-only main HEAD -- src > ~/seen\n${closes('O1')}`] });
  assert.match(
    place.exits(3, 'git commit -qam Two && disput review --format github').stdout,
    /^::error file=src\/a\.txt,line=1,.*::Too slow/m,
  );
  place.ok(
    'git switch -q main && echo c > src/c.txt && git add -A && git commit -qm C && git switch -q work && git rebase -q main',
  );
  place.exits(2, 'disput review --disagree O1');
  place.exits(2, 'disput review --disagree O7 "No"');
  place.ok('disput review --disagree all "It takes 1 ms"');
  const { task, objections } = logOf(place);
  assert.deepEqual(
    [task, objections[0].thread[0].note, linesOf(place, 'seen')],
    ['Two', 'It takes 1 ms', ['src/a.txt']],
  );
});

test('a call that is cut off leaves the review running, and the next one joins it', async () => {
  const place = project();
  cast(place, { critic: [PAUSE + APPROVES] });
  const first = await paused(place, 'disput review');
  first.child.kill('SIGKILL');
  const second = background(place, 'disput review');
  let said = '';
  second.child.stderr.on('data', (chunk) => (said += chunk));
  await until(() => said.includes('joining'));
  place.write({ '../go': '' });
  assert.deepEqual([(await second.ended).code, reviews(place)], [0, 1]);
});

test("a person's Ctrl-C stops the review, and work that has changed since replaces the turn that nobody judged", async () => {
  const place = project();
  cast(place, { critic: [PAUSE, `cat src/a.txt > ~/seen\n${APPROVES}`] });
  const { child, agent, ended } = await paused(place, 'disput review "Look"');
  child.kill('SIGINT');
  assert.equal((await ended).code, 130);
  await until(() => !isRunning(agent));
  place.ok('echo three > src/a.txt && disput review');
  assert.deepEqual([linesOf(place, 'seen'), logOf(place).task, logOf(place).turn], [['three'], 'Look', 2]);
});

test('a question waits for `decide`, and only a person begins anew', () => {
  const place = project();
  cast(place, { critic: [draft({ next: 'USER', question: 'Half up?' }), UNPROVED, APPROVES] });
  assert.match(place.exits(3, 'disput review').stdout, /Half up\?/);
  place.exits(1, 'disput decide "Yes"', AS_AGENT);
  assert.match(place.exits(3, 'disput decide "Yes, half up"').stdout, /Too slow/);
  assert.match(place.exits(1, 'disput review --fresh', AS_AGENT).stderr, /\[user-only\]/);
  place.ok('disput review --fresh');
  assert.deepEqual(logOf(place).objections, []);
});

test('a terminal asks for the answer that is missing', () => {
  const place = project();
  cast(place, { critic: [UNPROVED, closes('O1')] });
  place.exits(3, 'disput review');
  place.ok(`printf 'd\\nIt is fast\\n' | script -qec 'disput review' /dev/null`);
  assert.equal(logOf(place).objections[0].thread[0].note, 'It is fast');
});

test('a failing check starts no agent, and one that was only guessed and fails anyway is left out', () => {
  const place = project({ checks: ['grep one src/a.txt'] });
  cast(place, { critic: [APPROVES] });
  assert.match(place.exits(3, 'disput review').stdout, /\[checks\].*passes without/s);
  assert.equal(reviews(place), 0);

  place.ok(
    'rm -r ~/.config && git switch -q main && printf "test:\\n\\tfalse\\n" > Makefile && git add Makefile && git commit -qm Make',
  );
  place.write({ [`${place.bin}/claude`]: `#!/bin/sh\n[ "$1" = --version ] && exit\n${APPROVES}` });
  assert.match(place.exits(0, 'disput review').stderr, /`make test` fails without your changes too/);
});

test('on the default branch the work is what is not pushed', () => {
  const place = project();
  place.ok(
    'git switch -q main && git init -q --bare ~/origin.git && git remote add origin ~/origin.git && git push -qu origin main',
  );
  place.ok('git commit -qam Two && echo new > src/new.txt && git init -q nested && git switch -q --detach');
  cast(place, { critic: [`git diff --name-only origin/main HEAD -- . ':!.disput' > ~/seen\n${APPROVES}`, APPROVES] });
  place.ok('git switch -q main && disput review');
  assert.deepEqual(linesOf(place, 'seen'), ['src/a.txt', 'src/new.txt']);
  place.ok('git switch -q --detach && disput review');
});

test('bad input gets a message that names it, and changes nothing', () => {
  const cases = [
    ['git checkout -q .', /nothing to review/],
    ['rm -rf .git && git init -q', /no commit/],
    ['git branch -m main other', /no default branch.*--base/s],
    [
      'git commit -qam x && git switch -q main && echo y > src/a.txt && git commit -qam y && ! git merge -q work',
      /git merge/,
    ],
    ['truncate -s 60M dump.bin', /over 50 MB: dump\.bin/],
    ['rm -r ~/.config', /no agent CLI on PATH/],
  ];
  for (const [prepare, message] of cases) {
    const place = project();
    place.ok(prepare);
    const before = belongings(place);
    assert.match(place.exits(2, 'disput review').stderr, message);
    assert.deepEqual([belongings(place), place.ok('git for-each-ref refs/disput')], [before, '']);
  }
});

test.run();

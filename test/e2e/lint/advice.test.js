// Each case follows what the gate says, word for word.
import assert from 'node:assert/strict';
import { test } from 'uvu';
import { APPROVAL, idle, LINES } from './landing.js';
import { passes } from './support.js';

const CHANGE = { 'src/a.txt': 'two\n' };
const AMEND = 'git add -A && git commit -q --amend --no-edit';
const repo = idle({
  config: { gate: { exempt: ['docs/**'] } },
  before: (repo) => repo.write({ 'docs/retry.js': LINES }),
});
repo.script('', APPROVAL);
const start = repo.head();

function moveIntoCode() {
  repo.ok(
    'git mv docs/retry.js src/retry.js && git commit -qm Move && git branch -f main && git reset -q --hard HEAD^',
  );
  repo.commit({ 'docs/retry.js': `${LINES}unseen\n` });
}

const CASES = {
  'code before an approved dispute': [/outside any/, () => repo.commit({ 'src/b.txt': '' }) && repo.dispute(CHANGE)],
  'a dispute that the user ended': [
    /ended by the user/,
    () => repo.open() ?? repo.play(1, 'user', { next: 'DONE' }, CHANGE),
  ],
  'a broken dispute': [/DONE/, () => repo.open() ?? repo.play(1, 'coder', { next: 'DONE' }, CHANGE)],
  'a commit and its revert': [/outside any/, () => repo.commit(CHANGE) && repo.ok('git revert --no-edit HEAD')],
  'an edit of a landed commit': [/not what the record/, () => repo.land(CHANGE) && repo.ok(`touch src/b && ${AMEND}`)],
  'a broken record before the last commit': [
    /commit changes src\/b/,
    () => {
      repo.land(CHANGE);
      const ref = `refs/disput/records/${repo.name}`;
      repo.ok(
        `git checkout -q ${ref} && touch src/b && ${AMEND} && git update-ref ${ref} HEAD && git checkout -q work`,
      );
      repo.commit({ 'src/c': '' });
    },
  ],
  'an exempt edit that a merge carried into code': [
    /merge adds .* src\/retry.js/,
    () => moveIntoCode() ?? repo.ok('git merge -q --no-edit main'),
  ],
  "an exempt edit that the forge's merge would carry into code": [/would carry .* src\/retry.js/, moveIntoCode],
  'an exempt edit that a rebase carried into a landed rename': [
    /differs in src\/retry.js/,
    () => {
      repo.ok('git mv docs/retry.js src/retry.js && disput review && disput land');
      repo.commitOn('main', { 'docs/retry.js': `${LINES}unseen\n` });
      repo.ok('git rebase -q main');
    },
  ],
};

for (const [title, [reason, prepare]] of Object.entries(CASES)) {
  test(`the gate refuses ${title}, and its advice passes`, () => {
    repo.ok(`git checkout -qfB work ${start} && git branch -f main`);
    prepare();
    const [{ message, fix }] = repo.gate().problems;
    assert.match(message, reason);
    repo.ok(/: ((?:git|disput) .*)$/.exec(fix)[1]);
    passes(repo.gate('main..HEAD'));
  });
}

test.run();

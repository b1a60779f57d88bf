import assert from 'node:assert/strict';
import { test } from 'uvu';
import { APPROVES, cast, draft } from '../panel/support.js';
import { fails, passes, Unguarded } from './support.js';

const lines = (first, last) => `${first}\n${'line\n'.repeat(20)}${last}\n`;
const big = (first, last) => `${first}\n${`${'x'.repeat(999)}\n`.repeat(1100)}${last}\n`;
const PARAGRAPHS = [...'aaaaaabb']
  .map((word, n) => [1, 2, 3, 4].map((line) => `${word} ${n} ${line}\n`).join(''))
  .join('\n');
const FILES = {
  'src/text.md': PARAGRAPHS,
  'src/long.txt': lines(1, 1),
  'src/big.lock': big(1, 1),
  'src/a.bin': '\0a',
  'src/order.txt': 'write\ncheck\n',
};

const repo = new Unguarded({
  open: false,
  before: (each) => each.write(FILES),
});
cast(repo, {
  coder: [
    `sed -i 1s/1/2/ src/long.txt src/big.lock; sed -i s/b/c/ src/text.md; printf 2 >> src/a.bin; sort -o src/order.txt src/order.txt\n${draft()}`,
  ],
  critic: [APPROVES, APPROVES],
});
repo.ok('disput init && git clean -qf && disput run Task && disput uninstall');
const [played, start] = [repo.head(), repo.ok('git rev-parse main')];
const reset = () => repo.ok(`git checkout -qfB work ${played} && git branch -f main ${start}`);

test("a run's turns pass a rebase over an edit and a rename of their file", () => {
  reset();
  repo.commitOn('main', {
    'src/long.txt': lines(1, 3),
    'src/big.lock': big(1, 3),
    'src/text.md': `Title\n\n${PARAGRAPHS}`,
  });
  repo.ok(
    'git checkout -q main && git mv src/long.txt src/moved.txt && git commit -qm Move && git rebase -q main work',
  );
  passes(repo.gate());
  repo.ok('disput land');
  passes(repo.gate());
});

for (const [file, theirs, side] of [
  ['src/a.bin', '\0b', 'theirs'],
  ['src/order.txt', 'write it\ncheck it\n', 'ours'],
  ['src/long.txt', lines(3, 1), 'theirs'],
]) {
  test(`a conflict that a rebase resolved in ${file} is refused by the gate and by land`, () => {
    reset();
    repo.commitOn('main', { [file]: theirs });
    repo.ok(`git rebase -q -X ${side} main`);
    const { problems } = fails(repo.gate(), 'trailers', 'require-done');
    assert.match(problems[0].message, /turn 1 is not as it was played/);
    assert.match(repo.exits(1, 'disput land').output, /a rebase or an amend has changed it/);
    if (file !== 'src/long.txt') return;
    repo.ok(/: (git .*)$/.exec(problems[0].fix)[1]);
    passes(repo.gate('main..HEAD'));
  });
}

test.run();

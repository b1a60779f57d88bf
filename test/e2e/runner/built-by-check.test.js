import assert from 'node:assert/strict';
import { test } from 'uvu';
import { Repo, writeTurn } from '../../support/repo.js';

test('a check that is tried again still has what the check before it built', () => {
  const checks = ['mkdir -p out && cp src/a.txt out/a.txt', 'cat out/a.txt && test -e ~/service-is-up'];
  const repo = new Repo({ before: (each) => each.write({ '.gitignore': 'out/\n' }), config: { checks } });
  const work = `echo two > src/a.txt\n${writeTurn(1, 'coder', { changed: true, next: 'critic' })}`;
  // The second check fails once, for a reason outside the code.
  repo.script(`test -e ~/tried && touch ~/service-is-up; touch ~/tried\n${work}`, 'exit 1');
  const { output } = repo.sh('disput run');
  assert.equal(repo.read('src/a.txt'), 'two\n', output);
});

test.run();

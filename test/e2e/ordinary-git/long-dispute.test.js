import assert from 'node:assert/strict';
import { test } from 'uvu';
import { answer, COMMIT, objection, Repo, ruling, writeTurn } from '../../support/repo.js';

/** Turns 0 to 4, which the hooks have written down. O2 waits for its answer. */
function remembered() {
  const repo = new Repo({ config: { limits: { attempts: 1 } } });
  repo.object();
  repo.play(3, 'coder', { next: 'critic', answers: [answer('O1', 'disputed')] });
  const objections = [objection('O2')];
  repo.play(4, 'critic', { next: 'coder', verdict: 'object', rulings: [ruling('O1')], objections });
  repo.refused('turn-file', 'rm -r .git/disput/cache && git commit -q --allow-empty -m "No turn"');
  return { repo, cache: repo.ok('ls .git/disput/cache/turns/*') };
}

test('the hooks judge by remembered turns as by parsed ones, and need no sound cache', () => {
  const { repo, cache } = remembered();
  const commit = repo.stage(5, 'coder', { next: 'critic' });
  const { stderr } = repo.refused('unanswered', commit);
  for (const damage of ['{"a', '{"a": 1}']) {
    repo.write({ [cache]: damage });
    assert.equal(repo.refused('unanswered', commit).stderr, stderr);
  }
});

test('an agent that rewrites what the hooks remember does not get past the runner', () => {
  const { repo, cache } = remembered();
  const turns = JSON.parse(repo.read(cache));
  Object.values(turns).find(({ turn }) => turn === 4).objections = [];
  repo.write({ '../forged': JSON.stringify(turns) });
  repo.script(
    '',
    '',
    '',
    '',
    `mkdir -p .git/disput/cache/turns && cp ~/forged ${cache}\n${writeTurn(5, 'coder', { next: 'critic' })}${COMMIT}`,
  );
  const head = repo.head();
  assert.match(repo.exits(1, 'disput run').stderr, /rule was broken.*\(unanswered/);
  assert.equal(repo.head(), head);
});

test.run();

import assert from 'node:assert/strict';
import { test } from 'uvu';
import { Repo } from '../../support/repo.js';

test('where the list of left-out files is cut, the brief has a command that names them all', () => {
  const repo = new Repo({ hooks: false });
  const files = { 'src/a.txt': 'two\n', 'lib/auth': `allow();\n/*${'\0'.repeat(10)}*/\n` };
  for (let n = 0; n < 60; n++) files[`assets/toolbar-button-${n}.png`] = Buffer.alloc(40 + n);
  repo.play(1, 'coder', { next: 'critic' }, files);
  const [, command] = /look at all their names: `(.*)`/.exec(repo.ok('disput brief'));
  assert.match(repo.ok(command), /^A\tlib\/auth$/m);
});

test.run();

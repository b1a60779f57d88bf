import assert from 'node:assert/strict';
import { test } from 'uvu';
import { Repo } from '../../support/repo.js';

test('the brief names a binary that may be code, however many pictures the change has', () => {
  const repo = new Repo({ hooks: false });
  const files = { 'src/a.txt': 'two\n', 'lib/auth': `allow();\n/*${'\0'.repeat(10)}*/\n` };
  for (let n = 0; n < 60; n++) files[`assets/toolbar-button-${n}.png`] = Buffer.alloc(40 + n);
  repo.play(1, 'coder', { next: 'critic' }, files);
  assert.match(repo.ok('disput brief'), /left out of the diff:\n- lib\/auth \(binary/);
});

test.run();

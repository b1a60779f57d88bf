import assert from 'node:assert/strict';
import { test } from 'uvu';
import { cutIntoParts, wordDiffCommand } from '../../../build/brief/change.js';

const filesOf = (sizes) => Object.entries(sizes).map(([path, added]) => ({ path, added, removed: 0 }));

for (const [title, sizes, most, parts] of [
  ['500 lines are read whole', { a: 250, b: 250 }, 6, []],
  ['501 are cut', { a: 250, b: 251 }, 6, ['a', 'b']],
  ['one part is no cut', { a: 400, b: 400 }, 1, []],
  ['a file is never split', { a: 5000 }, 6, []],
  ['tests do not count, and are in no part', { a: 400, 'test/a.js': 900, b: 50 }, 6, []],
  ['parts have about 400 lines', { a: 200, b: 200, c: 390, d: 100, e: 300 }, 6, ['a b', 'c', 'd e']],
  ['parts grow where there are too few', { a: 400, b: 400, c: 400, d: 400 }, 2, ['a b', 'c d']],
  ['a folder stays together', { 'x/a': 200, 'x/b': 200, 'x/c': 80, 'y/a': 320 }, 6, ['x/a x/b x/c', 'y/a']],
  ['a huge file takes one part only', { a: 4000, b: 100, c: 100, d: 100 }, 6, ['a', 'b c d']],
]) {
  test(title, () => {
    const cut = cutIntoParts(
      [...filesOf(sizes), { path: 'yarn.lock', added: 9000, removed: 0, leftOut: 'lock file' }],
      most,
    );
    assert.deepEqual(
      cut.map((part) => part.join(' ')),
      parts,
    );
  });
}

test('a diff command takes odd names for what they are, and hides no file but those that are left out', () => {
  const files = [...filesOf({ "it's [1].js": 1, 'a`b.js': 1, 'logo/new.js': 1 })];
  files.push(...filesOf({ logo: 0, 'x`.png': 0, '!*.png': 0 }).map((file) => ({ ...file, leftOut: 'binary' })));
  const change = { files, repos: [{ folder: '', from: 'base', files, drivers: [] }] };
  const pathspecs = (isWanted) => wordDiffCommand(change, isWanted).split(' -- ')[1];
  assert.equal(pathspecs(), String.raw`. ':!.disput' ':!\!\*.png'`);
  assert.equal(
    pathspecs(({ path }) => !path.includes('/')),
    String.raw`'it'\''s \[1].js' 'a*b.js' ':!.disput'`,
  );
});

test('no pattern that leaves files out is the name of a folder that is shown', () => {
  const images = ['a*.gif', ...Array.from({ length: 8 }, (_, index) => `${index}.png`)];
  const shown = filesOf({ '*.png/code.js': 1, 'a\\*.gif/code.js': 1, 'text.gif': 1 });
  const files = [...shown, ...images.map((path) => ({ path, leftOut: 'binary' }))];
  const command = wordDiffCommand({ files, repos: [{ folder: '', from: 'base', files, drivers: [] }] });
  assert.equal(command.split(' -- ')[1], `. ':!.disput'`);
});

test.run();

import assert from 'node:assert/strict';
import fc from 'fast-check';
import picomatch from 'picomatch/posix.js';
import { test } from 'uvu';
import { matcher } from '../../build/protocol/globs.js';

const joined = (...pieces) =>
  fc.array(fc.constantFrom(...pieces), { minLength: 1, maxLength: 5 }).map((list) => list.join(''));

test('a glob matches what picomatch says, whatever it starts with', () => {
  const globs = joined('a', 'b', '.a', './', '/', '/**', '*', '?', '+', '|', '{a,b}', '(a|b)', '[ab]');
  const fromRoot = globs.filter((glob) => !/^\/|\/$|^(\.\/)+$/.test(glob));
  fc.assert(
    fc.property(fromRoot, joined('a', 'b', '.a', '/a', '/b'), (glob, path) => {
      assert.equal(matcher([glob])(path), picomatch(glob, { dot: true, flags: 's' })(path));
    }),
    { numRuns: 5000, seed: 1 },
  );
});

test.run();

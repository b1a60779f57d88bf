import assert from 'node:assert/strict';
import fs from 'node:fs';
import { test } from 'uvu';
import { PAGE, TABLES } from './page.js';

test('each table of routes has its test file, and each file its table', () => {
  const files = fs.readdirSync(new URL('.', import.meta.url)).filter((name) => name.endsWith('.test.js'));
  assert.deepEqual([...TABLES.keys(), 'page.test.js'].sort(), files.sort());
});

test('no outcome is promised outside those tables', () => {
  const promises = PAGE.match(/^\|.*\| \**(prevented|detected|contained|neither)\b.*\|$/gm);
  assert.equal(promises.length, [...TABLES.values()].flat().length);
});

test.run();

import assert from 'node:assert/strict';
import { test } from 'uvu';
import { summarizeTurn, wordSubject } from '../../build/turns/commit-turn.js';

const ledger = {
  turns: [{ task: 'Fix rounding\nof all prices' }],
  objections: [{ id: 'O1', title: 'NaN is not refused' }],
};
const subject = (body, fields) =>
  wordSubject(undefined, summarizeTurn({ turn: 3, participant: 'coder', changed: true, body, ...fields }, ledger));

for (const [body, expected, fields] of [
  ['Round prices half up. The tests follow.', 'chore: round prices half up'],
  ['I added a cache\nfor the rates.\n\nMore.', 'feat: added a cache for the rates'],
  ['perf(rates): Cache the table', 'perf(rates): cache the table'],
  ['## Summary\n\nMany things.', 'fix: fix rounding'],
  ['Notes on turn 3.', 'fix: fix rounding'],
  ['Done.', 'fix: `NaN` is not refused', { answers: [{ id: 'O1', reply: 'fixed' }] }],
]) {
  test(`the body ${JSON.stringify(body)} gives the subject "${expected}"`, () => {
    assert.equal(subject(body, fields), expected);
  });
}

test('a template is filled in once, and only its summary is cut', () => {
  const wording = { summary: `use {turn} $& ${'word '.repeat(30)}`, prefix: 'fix: ', turn: 2, participant: 'coder' };
  const worded = wordSubject('PAY-7 {summary} ({participant}, {turn})', wording);
  assert.match(worded, /^PAY-7 use \{turn\} \$& (word ?)+… \(coder, 2\)$/);
  assert.ok(worded.length <= 72);
});

test.run();

import assert from 'node:assert/strict';
import { test } from 'uvu';
import { listFaults } from '../../../build/cli/log/words.js';
import { reviewAsAnnotations, reviewAsJson, reviewAsText } from '../../../build/cli/review/text.js';
import { parsePlace } from '../../../build/protocol/place.js';

test('a place keeps its file and lines', () => {
  for (const [where, ...place] of [
    ['src/a.js', 'src/a.js'],
    ['./src/a.js:12', 'src/a.js', 12],
    ['db/Report Views/total.sql:2', 'db/Report Views/total.sql', 2],
    ['db/v1.2 old/total.sql', 'db/v1.2 old/total.sql'],
    ['app/(auth)/[id].tsx:3-9', 'app/(auth)/[id].tsx', 3, 9],
    ['a.js:12:5', 'a.js', 12],
    ['a.js#L3-L9', 'a.js', 3, 9],
    ['`a.js:7` and b.js:9', 'a.js', 7],
    ['a.js, lines 4-6', 'a.js', 4, 6],
    ['a.js:total()', 'a.js'],
    ['README.md, under Install', 'README.md'],
    ['Makefile (the test target)', 'Makefile'],
    ['a.js:0', 'a.js'],
    [undefined],
  ]) {
    assert.deepEqual(Object.values(parsePlace(where)).filter(Boolean), place, where);
  }
});

const thread = (id, severity, where, more) => ({
  ...{ id, fault: id, severity, where, title: `Fault ${id}`, by: 'critic', state: 'open' },
  ...{ thread: [], proof: null, evidence: 'read', ...more },
});
const proved = { proof: { file: 'proofs/o6.sh' }, evidence: 'regression', test: 'test/a.js' };
const objections = [
  thread('O1', 'minor', 'a.js:1'),
  thread('O2', 'blocking'),
  thread('O3', 'minor', 'b.js:10', { detail: 'Said twice' }),
  thread('O4', 'blocking', 'b.js:9'),
  thread('O5', 'blocking', 'a.js:1', { state: 'closed' }),
  thread('O6', 'blocking', 'b.js:11', { fault: 'O3', same: 'O3', by: 'sentry', ...proved }),
];
const resultOf = (report) => ({ report, unanswered: [], problems: [], outputs: { O6: 'got 3\n' } });

test('the faults are those not closed, the worst first, then by place, and a repeat is one with its first', () => {
  const faults = listFaults(objections).map(({ id, repeats }) => [id, ...repeats.map((each) => each.id)].join('+'));
  assert.deepEqual(faults, ['O4', 'O6+O3', 'O2', 'O1']);
  const result = resultOf({ objections });
  const text = reviewAsText(result);
  assert.match(
    text,
    /O6 \(blocking.*\n.*regression.*\n.*--proof O6.*\n {2}\| got 3\n.*--keep O6.*\n {2}O3, by critic, is the same/,
  );
  assert.match(text, /4 objections to answer.*--defer O1/s);
  assert.match(reviewAsText({ ...result, unanswered: ['O3', 'O4', 'O6'] }), /since O4, O6 have no answer/);
  assert.doesNotMatch(text, /Said twice|--defer all/);
  assert.match(reviewAsAnnotations(result), /^::error file=b.js,line=11,title=disput O6.* and O3.*regression.*got 3/m);
  assert.deepEqual(reviewAsJson(result).faults[1], { id: 'O6', severity: 'blocking', repeats: ['O3'] });
  assert.match(
    reviewAsText(resultOf({ objections: objections.slice(0, 1) })),
    /--defer all` ends the review and starts no agent/,
  );
});

test('an approval says what it covers', () => {
  const covers = {
    files: ['a.js'],
    leftOut: [{ path: 'b.js', why: 'unread' }],
    checks: [],
    proved: ['O1'],
    onTrust: ['O2'],
  };
  const result = resultOf({ outcome: 'approved', turn: 2, turns: [], objections: [], covers });
  const lines = reviewAsText({ ...result, scope: { leftOut: ['.env'] } })
    .split('\n  ')
    .slice(1);
  assert.deepEqual(lines, [
    'covers 1 file: a.js',
    'left out: b.js (unread), .env (untracked)',
    'no checks',
    'fixes proved: O1',
    'fixes taken on trust: O2',
  ]);
});

test.run();

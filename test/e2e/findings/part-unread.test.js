import assert from 'node:assert/strict';
import { test } from 'uvu';
import { APPROVES, drafts, reviewed } from './support.js';

test('what a part left unread is not approved by a start that leaves its draft as it is', () => {
  const place = reviewed(
    `if has "part 2 of 2"; then\n${drafts({ unread: ['c/x.txt'] })}
elif has "What is unread"; then echo "I cannot read it either, so it stays unread"
else\n${APPROVES}fi`,
    ['critic'],
    { parts: 6 },
  );
  place.ok('for name in b c; do mkdir $name && seq 390 > $name/x.txt; done');
  const { outcome, covers } = JSON.parse(place.sh('disput review --json').stdout);
  assert.notEqual(outcome, 'approved', JSON.stringify(covers));
});

test.run();

import assert from 'node:assert/strict';
import { test } from 'uvu';
import { objects, reviewed } from './support.js';

test('an objection that is reworded in the start for unread paths stays one fault', () => {
  const place = reviewed(
    `if has "What is unread"; then sed -i '/^unread/d; s/title: Fault/title: Fault, also for refunds/' "$DISPUT_TURN_FILE"
else\n${objects({ where: 'src/a.txt:1' })}sed -i '1a unread: [src/b.txt]' "$DISPUT_TURN_FILE"\nfi`,
  );
  place.write({ 'src/b.txt': 'new\n' });
  const { faults, objections } = place.review(3);
  assert.equal(faults.length, 1, objections.map(({ id, title }) => `${id} ${title}`).join('; '));
});

test.run();

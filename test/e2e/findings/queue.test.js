import assert from 'node:assert/strict';
import { test } from 'uvu';
import { objects, reviewed } from './support.js';

test('a review takes no queued decision, and says so', () => {
  const place = reviewed(objects({}));
  place.review(3);
  assert.match(place.exits(2, 'disput decide --queue "Go on"').output, /a review takes no queued decision/);
});

test.run();

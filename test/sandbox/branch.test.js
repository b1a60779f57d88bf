// `review --branch`: somebody else's code.
import assert from 'node:assert/strict';
import { test } from 'uvu';
import { closes, objects } from '../e2e/panel/support.js';
import { belongings, project } from '../e2e/review/support.js';
import { AS_AGENT } from '../support/repo.js';

/** It fails if it can write outside its seat, or finds anything private. */
const FENCED = '! touch ~/escaped 2>/dev/null && test ! -e .env && ! cat ~/project/.env 2>/dev/null';

function withColleague() {
  const place = project({ checks: [`${FENCED} && test -e node_modules/x`] });
  place.write({ '.git/info/exclude': '.env\nnode_modules\n', '.env': 'MINE=1\n', 'node_modules/x': '' });
  place.ok('git clone -q -b main . ~/theirs && git remote add them ~/theirs && git -C ~/theirs switch -qc topic');
  const push = (text) =>
    place.ok(`(cd ~/theirs && echo ${text} > src/a.txt && git add -A && git commit -qm ${text}) && git fetch -q them`);
  place.write({ '../theirs/.disput/config.yaml': 'version: 1\nchecks: [touch ~/theirs-ran]\n' });
  push('wrong');
  return { place, push };
}

test("a colleague's branch is reviewed in the sandbox, beside the person's work, until a push makes the proof pass", () => {
  const { place, push } = withColleague();
  const script = `${FENCED} || exit 1\nif grep -q right src/a.txt; then\n${closes('O1')}else\n${objects('Wrong', `${FENCED} && grep right src/a.txt`)}fi\n`;
  place.write({ '../player.sh': `cat > /dev/null\n${script}` });
  const before = belongings(place);
  const { stdout } = place.exits(3, 'disput review --branch them/topic', AS_AGENT);
  assert.match(stdout, /config.yaml is passed over.*disput review --branch them\/topic --proof O1/s);
  push('half');
  assert.match(place.exits(3, 'disput review --branch them/topic').stdout, /no approver was started/);
  push('right');
  place.ok('disput review --branch them/topic --proof O1');
  assert.doesNotMatch(place.ok('disput review --branch them/topic'), /disput land/);
  assert.equal(JSON.parse(place.ok('disput log --branch them/topic --json')).outcome, 'approved');
  assert.deepEqual([belongings(place), place.has('../escaped')], [before, false]);
  place.exits(2, 'disput land');
});

test('where the sandbox cannot start, only a person goes on without it', () => {
  const { place } = withColleague();
  place.write({ '../bin/bwrap': '#!/bin/sh\necho "bwrap: no namespaces" >&2; exit 1\n' });
  assert.match(place.exits(2, 'disput review --branch them/topic').stderr, /cannot start.*bubblewrap.*--no-sandbox/s);
  place.exits(1, 'disput review --branch them/topic --no-sandbox', AS_AGENT);
  assert.ok(!place.has('../escaped'));
  place.exits(3, 'disput review --branch them/topic --no-sandbox');
  assert.ok(place.has('../escaped'));
});

test.run();

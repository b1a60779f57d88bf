// The rules `rewrite` and `push`. test/e2e/rules/ has git report each of these moves.
import assert from 'node:assert/strict';
import { test } from 'uvu';
import { formatProblems } from '../../../build/base/messages.js';
import { push, rewrite } from '../../../build/protocol/rules/rewrite.js';

const WORK = { ref: 'refs/heads/work' };
const OPEN = { ...WORK, open: 'rounding' };
const PUSHED = [{ ...WORK, dispute: 'rounding' }];

/** A row has a title, what is done, and the refusals of a person and of an agent. */
function table(id, rule, rows) {
  for (const [title, subject, ...refusals] of rows) {
    test(`${id}: ${title}`, () => {
      for (const byAgent of [false, true]) {
        const text = formatProblems([...rule({ ...subject, byAgent })]);
        assert.match(text, refusals[Number(byAgent)] ?? /^$/);
        assert.ok(!text || text.includes(`[${id}]`));
      }
    });
  }
}

table('rewrite', rewrite, [
  ['an open dispute goes forward', { ...OPEN, kind: 'forward' }],
  ['it is rewound', { ...OPEN, kind: 'rewind' }, /only moves forward/, /only moves forward/],
  ['it is reset to its upstream', { ...OPEN, kind: 'rewind', toUpstream: true }, undefined, /only moves forward/],
  ['its last branch is deleted', { ...OPEN, kind: 'delete' }, /decide --done/, /decide --done/],
  ['a spare one is', { ...OPEN, kind: 'delete', heldElsewhere: true }],
  ['an idle branch is rewound', { ...WORK, kind: 'rewind' }, undefined, /may not rewind/],
  ['an unmerged one is deleted', { ...WORK, kind: 'delete' }, undefined, /not merged/],
  ['a tag is made', { ref: 'refs/tags/v1', kind: 'create' }],
  ['a tag hides a branch', { ref: 'refs/tags/work', kind: 'create', hides: WORK.ref }, undefined, /would hide/],
  ['a tag is moved', { ref: 'refs/tags/v1', kind: 'forward' }, undefined, /the tag v1/],
  ['a commit is replaced', { ref: 'refs/replace/abc', kind: 'create' }, undefined, /refs\/replace\//],
  ['a rescue ref is written', { ref: 'refs/disput/rescue/x', kind: 'create' }, undefined, /refs\/disput\//],
  ['a record is fetched', { ref: 'refs/disput/records/x', kind: 'create' }],
  ['a record is deleted', { ref: 'refs/disput/records/x', kind: 'delete' }, undefined, /refs\/disput\//],
]);

table('push', push, [
  ['an idle branch', { open: [] }, undefined, /agent may not push/],
  ['an open dispute', { open: PUSHED }, /disput push/, /agent may not push/],
  ['an open dispute, by `disput push`', { open: PUSHED, shared: true }, undefined, /agent may not push/],
]);

test.run();

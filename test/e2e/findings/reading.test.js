import assert from 'node:assert/strict';
import { test } from 'uvu';
import { APPROVES, addsProof, drafts, objects, reviewed } from './support.js';

const LARGE = 'for name in b c d; do mkdir $name && seq 390 > $name/x.txt; done';

test('parts and the whole become one turn, in which each proof keeps its own helper', () => {
  const objectsTo = (name) =>
    `${addsProof('help.sh', `echo in ${name}; test ! -e ${name}/x.txt`)}
echo 'sh "$DISPUT_PROOFS/help.sh"' > "$DISPUT_PROOFS/o1.sh"
${objects({ title: `In ${name}`, where: `${name}/x.txt:1`, proof: 'proofs/o1.sh' })}`;
  const place = reviewed(
    `echo $DISPUT_SEAT >> ~/seats
if has "part 1 of 3"; then\n${objectsTo('b')}elif has "part 2 of 3"; then\n${objectsTo('c')}
elif has "part 3 of 3"; then\n${drafts({ verdict: 'approve', unread: ['d/x.txt'] })}
elif has "What is unread.*d/x.txt"; then\n${objects({ title: 'In d', severity: 'minor' })}sed -i s/object$/approve/ "$DISPUT_TURN_FILE"
else has "In b" && has "In c" && ${APPROVES}fi`,
    ['critic'],
    { parts: 6 },
  );
  place.ok(LARGE);
  const { objections } = place.review(3);
  assert.deepEqual(
    objections.map(({ id, turn, title, evidence, output }) => [id, turn, title, evidence, output?.trim()].join(' ')),
    ['O1 2 In b regression in b', 'O2 2 In c regression in c', 'O3 2 In d read '],
  );
  assert.deepEqual([place.starts(), place.ok('sort -u ~/seats | wc -l')], [5, '4']);
});

test('a fault that two parts find is shown once, where the parts raise many', () => {
  const others = ['Third', 'Fourth', 'Fifth'].map((title) => ({ title }));
  const place = reviewed(
    `if has "mark your repeats"; then sed -i 's/^\\( *\\)- id: O2$/&\\n\\1  same: O1/' "$DISPUT_TURN_FILE"
elif has "part 1 of 3"; then\n${objects({ title: 'The caller passes cents', where: 'b/x.txt:1' })}
elif has "part 2 of 3"; then\n${objects({ title: 'The callee takes euros', where: 'c/x.txt:9' }, ...others)}else\n${APPROVES}fi`,
    ['critic'],
    { parts: 6 },
  );
  place.ok(LARGE);
  const faults = place.review(3).faults.map(({ id, repeats }) => [id, ...repeats].join(' '));
  assert.deepEqual(faults.sort(), ['O1 O2', 'O3', 'O4', 'O5']);
  assert.equal(place.starts(), 5);
});

test("a repeat among parts that lies in the file of another approver's objection is marked too", () => {
  const others = ['Third', 'Fourth', 'Fifth'].map((title) => ({ title }));
  const place = reviewed(
    `if has "mark your repeats"; then sed -i 's/^\\( *\\)- id: O2$/&\\n\\1  same: O1/' "$DISPUT_TURN_FILE"
elif [ $DISPUT_PARTICIPANT = critic ]; then if has "part 2 of 3"; then\n${objects({ title: 'Euros', where: 'c/x.txt:9' })}else\n${APPROVES}fi
elif has "part 1 of 3"; then\n${objects({ title: 'The caller passes cents', where: 'b/x.txt:1' })}
elif has "part 2 of 3"; then\n${objects({ title: 'The callee takes euros', where: 'c/x.txt:9' }, ...others)}else\n${APPROVES}fi`,
    ['critic', 'sentry'],
    { parts: 6 },
  );
  place.ok(LARGE);
  const faults = place.review(3).faults.map(({ id, repeats }) => [id, ...repeats].join(' '));
  assert.deepEqual(faults.sort(), ['O1 O2 O3', 'O4', 'O5', 'O6']);
});

test('a helper that names the proofs folder is refused, and at the last attempt the objection loses its proof', () => {
  const place = reviewed(`has 'DISPUT_PROOFS for helpers' && touch ~/advised
${addsProof('o1.sh', 'sh "$DISPUT_PROOFS/help.sh"')}echo "test ! -d \${DISPUT_PROOFS#$PWD/}" > "$DISPUT_PROOFS/help.sh"
${objects({ proof: 'proofs/o1.sh' })}`);
  const { objections } = place.review(3);
  assert.deepEqual(
    objections.map(({ evidence }) => evidence),
    ['read'],
  );
  place.ok('test -e ~/advised');
});

test('what stays unread goes to the user, whose answer excuses it, and the objections stay', () => {
  const unread = ['src/b.txt', 'yarn.lock'];
  const place = reviewed(
    `if has "What is unread"; then\n${drafts({ verdict: 'approve', unread })}else\n${objects({ where: 'src/a.txt:1' })}sed -i '1a unread: [src/b.txt]' "$DISPUT_TURN_FILE"\nfi`,
  );
  place.write({ 'src/b.txt': 'new\n', 'yarn.lock': 'new\n' });
  const { question, objections } = place.review(3);
  assert.match(question, /critic has not read src\/b.txt\. /);
  assert.deepEqual([objections.length, place.starts()], [1, 3]);
  place.sh('disput decide "Leave it out"');
  assert.equal(place.starts(), 3, 'the author is next');
  place.plays(drafts({ verdict: 'approve', unread, rulings: [{ id: 'O1', ruling: 'closed' }] }));
  const { covers } = place.review(0, '--disagree "O1=It is right"');
  assert.deepEqual([covers.files, covers.leftOut.map(({ why }) => why)], [['src/a.txt'], ['unread', 'lock file']]);
});

test.run();

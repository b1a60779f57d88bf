import assert from 'node:assert/strict';
import { test } from 'uvu';
import { Repo, turnText } from '../../support/repo.js';
import { APPROVES, addsProof, drafts, objects, reviewed } from './support.js';

test('each proof gets its evidence, and the approver sees the base and both outputs before it ends', () => {
  const place = reviewed(`disput turn --on-base 'cat src/a.txt' > ~/base
${addsProof('o1.sh', 'grep one src/a.txt')}${addsProof('o2.sh', 'cat src/a.txt; false')}
${objects({ proof: 'proofs/o1.sh', evidence: 'failing' }, { proof: 'proofs/o2.sh' }, { evidence: 'regression', where: 'HERE/src/b.txt:1' })}
sed -i "s|HERE|$PWD|" "$DISPUT_TURN_FILE"; disput turn --finish > ~/said 2>&1`);
  const { objections } = place.review(3);
  assert.deepEqual(
    objections.map(({ evidence }) => evidence),
    ['regression', 'failing', 'read'],
  );
  assert.deepEqual([objections[1].output.trim(), objections[2].where], ['two', 'src/b.txt:1']);
  assert.deepEqual([place.read('../base'), place.starts()], ['one\n', 1]);
  assert.match(place.read('../said'), /O2 fails, as it must.*\| two.*O2 fails on the base too.*\| one/s);
});

test('a wrong place, proof or test is sent back, and at the last attempt dropped, while its objection stays', () => {
  const script = `printf %s "$brief" > ~/brief\n${addsProof('o3.sh', 'no-such-program')}${addsProof('o4.sh', 'sh test/none.sh; false')}${objects(
    { where: 'src/a.txt:1-90' },
    { where: 'src/b.txt:1', proof: 'proofs/missing.sh' },
    { proof: 'proofs/o3.sh' },
    { proof: 'proofs/o4.sh', test: 'test/none.sh' },
  )}`;
  const place = reviewed(script, ['critic'], {}, { limits: { attempts: 2 } });
  place.ok('rm src/b.txt');
  const { objections } = place.review(3);
  assert.match(place.read('../brief'), /src\/a.txt has 1 line.*test\/none.sh, cannot be kept/s);
  assert.deepEqual(
    objections.map(({ file, proof, test }) => [file, proof, test].join('')),
    ['', 'src/b.txt', '', ''],
  );
  assert.match(objections[0].detail, /It named src\/a.txt:1-90/);
});

test('three approvers with one fault take one answer, and each test stays with its own proof', () => {
  const place = reviewed(
    `if has "mark your repeats"; then
  disput turn --finish 2>> ~/refused > /dev/null || echo refused >> ~/refused
  sed -i 's/^    title: .*/    same: O1\\n    title: Ignored/' "$DISPUT_TURN_FILE"
else
  mkdir test; printf '#!/bin/sh\\ngrep %s src/a.txt\\n' $DISPUT_PARTICIPANT > test/a.sh; chmod +x test/a.sh
  ${addsProof('o1.sh', 'test/a.sh')}${objects({ where: 'src/a.txt:1', proof: 'proofs/o1.sh', test: 'test/a.sh' })}fi`,
    ['ann', 'bob', 'cy'],
  );
  const { objections, faults } = place.review(3);
  assert.deepEqual(faults, [{ id: 'O1', severity: 'blocking', repeats: ['O2', 'O3'] }]);
  assert.deepEqual(
    objections.map(({ title, testScript }) => `${title} ${testScript.split(' ')[1]}`),
    ['Fault ann', 'Fault bob', 'Fault cy'],
  );
  assert.doesNotMatch(place.read('../refused'), /refused/);
  assert.equal(place.starts(), 5);

  place.write({ 'src/a.txt': 'ann bob\n', 'test/a.sh': '#!/bin/sh\n' });
  assert.match(place.exits(3, 'disput review --fixed O1').stdout, /O3 is "fixed", but .* still fails/);
  place.write({ 'src/a.txt': 'ann bob cy\n' });
  place.plays(`${drafts({ verdict: 'approve', rulings: [{ id: 'ID', ruling: 'closed' }] })}
sed -i "s/ID/$(printf %s "$brief" | grep -o '^O. needs' | cut -c1-2)/" "$DISPUT_TURN_FILE"`);
  assert.deepEqual(place.review(0).covers.proved, ['O1', 'O2', 'O3']);
});

test('a part is shown when another fails, and the paths and places in it are read as they are meant', () => {
  const place = reviewed('', ['critic'], { parts: 6 }, { limits: { attempts: 1 } });
  place.ok('for name in b c; do mkdir $name && seq 390 > $name/x.txt; done; seq 77 > ../own; ln -s ~/own link');
  const root = place.ok('pwd -P');
  const found = objects({ title: `Reads ${root}/data`, where: `${root}/b/x.txt:1` }, { where: 'link:99' });
  place.plays(`has "part 1 of 2" || exit 1\n${found}sed -i '1a unread: [b/*.txt]' "$DISPUT_TURN_FILE"`);
  assert.match(place.sh('disput review').output, /Reads \S+\/data/);
  place.plays(APPROVES);
  const { objections, question } = place.review(3);
  assert.deepEqual([objections[0].title, objections[0].where], [`Reads ${root}/data`, 'b/x.txt:1']);
  assert.match(objections[1].detail, /link has 1 line/);
  assert.match(question, /has not read b\/x.txt/);
});

test('no bytes in a comment make a binary of code', () => {
  const odd = '\0'.repeat(40);
  const repo = new Repo({ hooks: false });
  const files = { 'src/a.txt': odd, 'src/new.js': `/*${odd}*/`, 'src/run': `#!/bin/sh\n#${odd}`, 'src/z.png': odd };
  repo.play(1, 'coder', { next: 'critic' }, files);
  assert.match(repo.ok('disput brief'), /3 files, .*left out of the diff:\n- src\/z.png \(binary\)\n\n/s);
});

test("by hand too, a proof runs with the record's copy of its test", () => {
  const repo = new Repo();
  repo.play(1, 'coder', { next: 'critic' }, { 'src/a.txt': 'two\n' });
  const objections = [{ id: 'O1', severity: 'blocking', title: 'Fault', proof: 'proofs/o1.sh', test: 'test/a.sh' }];
  repo.write({
    [repo.file(2, 'critic')]: turnText(2, 'critic', { verdict: 'object', objections }),
    [`${repo.folder}/proofs/o1.sh`]: 'sh test/a.sh\n',
    [`${repo.folder}/proofs/o1.sh.test`]: 'echo checking; grep three src/a.txt\n',
  });
  repo.ok('disput turn --finish && mkdir test && echo true > test/a.sh');
  assert.match(repo.ok('disput brief'), /Keep its test.*fails \(exit 1\) now:\n> checking/s);
});

test.run();

import assert from 'node:assert/strict';
import { test } from 'uvu';
import { objection, PROJECT, writeTurn } from '../support/repo.js';
import { idle, LINES } from './lint/landing.js';

test("the recall benchmark hides a commit's future, and holds the objections against the fix", () => {
  const repo = idle();
  const faulty = repo.commit({ 'src/long.txt': `${LINES}wrong\n`, 'src/a.txt': 'two\n' });
  repo.commit({ 'src/long.txt': `${'later\n'.repeat(20)}${LINES}wrong\n` });
  const fix = repo.commit({ 'src/long.txt': repo.read('src/long.txt').replace('wrong', 'right') });
  const objections = [
    objection('O1', { where: 'src/long.txt:31', proof: 'proofs/o1.sh' }),
    objection('O2', { where: 'src/long.txt:2', proof: 'proofs/o2.sh' }),
    objection('O3', { where: 'src/a.txt:1' }),
  ];
  repo.script(
    '',
    `git cat-file -e ${fix} && exit 1
    proofs="$(dirname "$DISPUT_TURN_FILE")/proofs" && mkdir -p "$proofs"
    echo '! grep -q wrong src/long.txt' > "$proofs/o1.sh" && echo 'grep -q one src/a.txt' > "$proofs/o2.sh"
    ${writeTurn(2, 'critic', { next: 'author', verdict: 'object', objections })}`,
  );
  const recall = `node "${PROJECT}/bench/recall.js"`;
  const output = repo.ok(`${recall} "file://$PWD" ${faulty.slice(0, 8)} work`);
  assert.deepEqual(output.match(/^ {2}.*|\d of \d/gm), [
    "  touches the fix's lines; its proof passes with the fix",
    '  elsewhere; its proof still fails with the fix',
    '  elsewhere; no proof',
    '1 of 3',
    '1 of 2',
  ]);
  assert.match(repo.exits(2, `${recall} . nothing work`).stderr, /nothing/);
});

test.run();

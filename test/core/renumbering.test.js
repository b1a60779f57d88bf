import assert from 'node:assert/strict';
import { test } from 'uvu';
import { findTieToPlace, placeProofs, renameFile, renameIds, renameProofPaths } from '../../build/turns/move-proofs.js';

const ids = new Map([
  ['O1', 'O2'],
  ['O2', 'O3'],
]);

test('an id is renumbered in prose, and not in code, an option or a path', () => {
  for (const [text, expected = text] of [
    ['O1 and O2, O1/O2, not O10.', 'O2 and O3, O2/O3, not O10.'],
    ['O1: `sum O1` and ``a ` O1`` show O1', 'O2: `sum O1` and ``a ` O1`` show O2'],
    ['```sh\nget O1\n\nget O2\n```\nO1', '```sh\nget O1\n\nget O2\n```\nO2'],
    ['A stray ` here.\n\nO1 and `x`', 'A stray ` here.\n\nO2 and `x`'],
    ['-O1 $O1 cells/O1 O1.txt'],
  ])
    assert.equal(renameIds(text, ids), expected);
});

test("a proof's path is followed in prose, and a path of the project is not", () => {
  const names = new Map([
    ['o1.sh', 'o2.sh'],
    ['out.txt', 'turn3/out.txt'],
  ]);
  for (const [text, expected = text] of [
    ['`sh .disput/turns/d/proofs/o1.sh`, or o1.sh', '`sh .disput/turns/d/proofs/o2.sh`, or o2.sh'],
    ['See proofs/out.txt.', 'See proofs/turn3/out.txt.'],
    ['test/o1.sh, test/out.txt, out.txt and math/proofs/out.txt'],
  ])
    assert.equal(renameProofPaths(text, names), expected);
});

for (const [title, { own, taken }, expected] of [
  [
    'a script that stands alone follows its id, and a helper with a free name stays',
    { own: { 'o1.sh': 'sh $here/mine.sh', 'mine.sh': '' }, taken: ['o1.sh'] },
    { 'o2.sh': 'sh $here/mine.sh', 'mine.sh': '' },
  ],
  [
    'a script with a namesake keeps its name while that is free',
    { own: { 'o1.sh': '', 'o1.txt': '' }, taken: [] },
    { 'o1.sh': '', 'o1.txt': '' },
  ],
  [
    'a name that is taken in another case moves all files, and paths of the project stay',
    { own: { 'o1.sh': 'cmp $here/out.txt src/out.txt', 'out.txt': '' }, taken: ['OUT.txt'] },
    { 'turn3/o1.sh': 'cmp $here/out.txt src/out.txt', 'turn3/out.txt': '' },
  ],
  [
    'a test follows its proof, and stays as it is',
    { own: { 'o1.sh': '', 'o1.sh.test': '../../../../src' }, taken: ['o1.sh'] },
    { 'o2.sh': '', 'o2.sh.test': '../../../../src' },
  ],
]) {
  test(title, () => {
    const names = placeProofs({ own, taken, scripts: ['o1.sh'], ids, turn: 3 });
    const moved = Object.entries(own).map(([file, text]) => [renameFile(file, names), text]);
    assert.deepEqual(Object.fromEntries(moved), expected);
  });
}

test('a file that counts on its place in the proofs folder is found', () => {
  const folder = '.disput/turns/d/proofs';
  for (const [file, text, isTied] of [
    ['o1.sh', `sh ./${folder}/help.sh`, true],
    ['o1.sh', `P=${folder}`, true],
    ['o1/a.js', "import '../../../../../src/a.js'", true],
    ['o1.sh', 'sh "$DISPUT_PROOFS/help.sh" ../../x .disput/turns/other/proofs', false],
    ['o1.sh.test', "import '../../../../src/a.js'", false],
  ])
    assert.equal(Boolean(findTieToPlace(text, folder, `${folder}/${file}`)), isTied, text);
});

test.run();

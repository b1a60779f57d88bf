import assert from 'node:assert/strict';
import { test } from 'uvu';
import { COMMIT } from '../../support/repo.js';
import { background, PAUSE, paused, until } from '../runner/support.js';
import {
  APPROVES,
  cast,
  closes,
  draft,
  linesOf,
  logOf,
  meets,
  objects,
  pair,
  panel,
  seatsLeft,
  starts,
  writes,
} from './support.js';

const COUNTED = { checks: ['echo ran >> ~/checks'] };
/** An approver that objects in the same file as an earlier one is started once more, to name repeats. */
const NO_REPEAT = ':';
const fixed = (...ids) => ({ answers: ids.map((id) => ({ id, reply: 'fixed', note: 'Done' })) });
const names = (repo) => logOf(repo).turns.map(({ participant }) => participant);

test('a clean change takes two steps and one run of the checks, and no approver sees the other or the writer', () => {
  const repo = panel(COUNTED);
  const looks = `git rev-parse HEAD >> ~/heads; echo $DISPUT_SEAT >> ~/seats; disput status --json > ~/status.$DISPUT_PARTICIPANT\n`;
  cast(repo, {
    coder: [writes('two')],
    critic: [meets('sentry') + looks + APPROVES + COMMIT],
    sentry: [`${meets('critic') + looks + APPROVES}disput turn --finish && touch ~/finished`],
  });
  repo.ok('disput run "Fix rounding"');
  assert.deepEqual(names(repo), ['user', 'coder', 'critic', 'sentry']);
  assert.deepEqual(linesOf(repo, 'checks'), ['ran']);
  assert.deepEqual(linesOf(repo, 'heads'), Array(2).fill(repo.head('HEAD~2')));
  assert.deepEqual(linesOf(repo, 'seats').sort(), ['1', '2']);
  assert.equal(JSON.parse(repo.read('../status.sentry')).next, 'sentry');
  assert.ok(repo.has('../finished'));
  assert.doesNotMatch(repo.read('../prompt.sentry.1'), /trust me/);
  assert.deepEqual([seatsLeft(repo), repo.ok('git status --porcelain')], [[], '']);
  repo.ok('disput lint --range main..work --require-done');
});

test('two objections with the same id are renumbered with their proofs, and each proof runs on the fault, the base and the fix', () => {
  const repo = panel(COUNTED);
  const proof = (word) => `echo ran >> ~/proof.${word}; grep ${word} src/a.txt`;
  const later = (item) => `echo '- [ ] ${item}' >> .disput/backlog.md\n`;
  cast(repo, {
    coder: [writes('two'), `${writes('left right', fixed('O1', 'O2'))}disput turn --finish`],
    critic: [later('Speed, see O1') + objects('No left', proof('left')), closes('O1')],
    sentry: [
      `${later('Size, see O1 and proofs/o1.sh') + objects('No right', proof('right'), 'O1 is shown by proofs/o1.sh, under -O1.')}disput turn --finish`,
      NO_REPEAT,
      closes('O2'),
    ],
  });
  repo.ok('disput run "Fix rounding"');
  const { objections, turns } = logOf(repo);
  assert.deepEqual(
    objections.map(({ id, by, proof: { file, script }, proved }) => [id, by, file, script.trim(), proved]),
    [
      ['O1', 'critic', 'proofs/o1.sh', proof('left'), true],
      ['O2', 'sentry', 'proofs/o2.sh', proof('right'), true],
    ],
  );
  assert.equal(turns[3].body, 'O2 is shown by proofs/o2.sh, under -O1.');
  assert.deepEqual(
    ['checks', 'proof.left', 'proof.right'].map((name) => linesOf(repo, name).length),
    [2, 3, 3],
  );
  assert.equal(
    repo.read('.disput/backlog.md'),
    '# Backlog\n- [ ] Speed, see O1\n- [ ] Size, see O2 and proofs/o2.sh\n',
  );
  repo.ok('disput lint --range main..work --require-done');
});

test('proofs whose fixtures have the same names each find their own, and pass once the code is mended', () => {
  const repo = panel();
  const P = '"$(dirname "$DISPUT_TURN_FILE")/proofs"';
  const wants = (word) =>
    `mkdir -p ${P}/o1; echo ${word} > ${P}/a.txt; echo ${word} > ${P}/o1/want\n${objects(
      `No ${word}`,
      `here=$(dirname "$0"); grep -f "$here/o1/want" src/a.txt && grep -f "$here/a.txt" src/a.txt &&
        grep ${word} "$DISPUT_PROOFS/a.txt"`,
      'src/a.txt lacks proofs/a.txt.',
    )}`;
  cast(repo, {
    coder: [writes('two'), writes('left right', fixed('O1', 'O2'))],
    critic: [wants('left'), closes('O1')],
    sentry: [wants('right'), NO_REPEAT, closes('O2')],
  });
  repo.ok('disput run "Fix rounding"');
  const { objections, turns } = logOf(repo);
  assert.deepEqual(
    objections.map(({ proof, proved }) => [proof.file, proved]),
    [
      ['proofs/o1.sh', true],
      ['proofs/turn3/o1.sh', true],
    ],
  );
  assert.equal(turns[3].body, 'src/a.txt lacks proofs/turn3/a.txt.');
  repo.ok('disput lint --range main..work --require-done');
});

test('a clean branch under --base starts no writer, and one at a time is still blind', () => {
  const repo = panel(COUNTED);
  repo.ok('echo two > src/a.txt && git commit -qam Two');
  cast(repo, {
    critic: [APPROVES + COMMIT],
    sentry: [`git log --all --format=%s --name-only > ~/seen; ls .disput/turns/* >> ~/seen\n${APPROVES}`],
  });
  repo.ok('disput run --jobs 1 --base main "Review this"');
  assert.deepEqual([starts(repo), linesOf(repo, 'checks').length], [[0, 1, 1], 1]);
  assert.doesNotMatch(repo.read('../seen'), /critic/);
});

test("a round's lines name each approver, and give only final turn numbers", () => {
  const repo = panel();
  repo.ok('echo two > src/a.txt && git commit -qam Two');
  cast(repo, { critic: [APPROVES], sentry: [draft({ verdict: 'maybe' }), APPROVES] });
  assert.match(repo.ok('disput start --base main "Review this"'), /; critic, sentry play first, in one round$/);
  const { stderr } = repo.exits(0, 'disput run --jobs 1');
  assert.deepEqual(stderr.match(/^(round.*| *turn \d.*?approved| {2}sentry: disput: refused)/gm), [
    'round: critic (reviewer)',
    'round: sentry (auditor)',
    '  sentry: disput: refused',
    'round: sentry (auditor), attempt 2 of 3',
    '  turn 1, critic: approved',
    '  turn 2, sentry: approved',
  ]);
});

test('the approvers hear that a check fails on code that no turn has checked', () => {
  const repo = panel({ checks: ['grep one src/a.txt'], limits: { attempts: 1 } });
  repo.ok('echo two > src/a.txt && git commit -qam Two');
  cast(repo, { critic: [APPROVES], sentry: [APPROVES] });
  repo.exits(4, 'disput run --base main "Review this"');
  assert.match(repo.read('../prompt.critic.1'), /`grep one src\/a.txt` FAILED/);
  assert.deepEqual([repo.status().next, repo.ok('git status --porcelain')], ['sentry', '']);
});

test("a finished draft survives another seat's failure, until the user gives new directions", () => {
  for (const [between, expected] of [
    ['true', [1, 1, 2]],
    ['disput decide --no-run --next critic "Mind the sign"', [1, 2, 2]],
  ]) {
    const repo = panel({ limits: { attempts: 1 } });
    cast(repo, { coder: [writes('two')], critic: [APPROVES, APPROVES], sentry: ['exit 9', APPROVES] });
    assert.match(
      repo.exits(4, 'disput run "Fix rounding"').stderr,
      /sentry exited 9.*sentry did not play.*the work so far is kept/s,
    );
    repo.ok(`${between} && disput run`);
    assert.deepEqual(starts(repo), expected);
  }
});

for (const signal of ['SIGINT', 'SIGKILL']) {
  test(`${signal} in a round loses no finished draft, and the next run releases the seats`, async () => {
    const repo = panel();
    cast(repo, { coder: [writes('two')], critic: [APPROVES], sentry: [PAUSE, APPROVES] });
    const { child, ended } = await paused(repo, 'disput run "Fix rounding"');
    await until(() => repo.sh(`grep -q '"participant":"critic"' .git/disput/state/*.json`).code === 0);
    child.kill(signal);
    await ended;
    repo.ok('disput run');
    assert.deepEqual([starts(repo), seatsLeft(repo)], [[1, 1, 2], []]);
  });
}

test('on a terminal each seat has a live line of its own', async () => {
  const repo = panel();
  cast(repo, {
    coder: [writes('two')],
    critic: [PAUSE + APPROVES],
    sentry: [`until [ -e ~/go ]; do sleep 0.05; done\n${APPROVES}`],
  });
  const { child, ended } = background(repo, `script -qec 'disput run "Fix rounding"' /dev/null`);
  let screen = '';
  child.stdout.on('data', (chunk) => (screen += chunk));
  await until(() => /critic \(reviewer\) · \d:\d\d[^\n]*\n[^\n]*sentry \(auditor\) · \d:\d\d/.test(screen));
  repo.write({ '../go': '' });
  assert.equal((await ended).code, 0);
});

test('an approver who edits code is refused and tries again, and nothing that it does in a seat reaches the repository', () => {
  const repo = pair();
  const main = repo.head('main');
  cast(repo, {
    coder: [writes('two')],
    critic: [
      `git branch -f main HEAD; echo mine > src/a.txt\n${APPROVES}${COMMIT}`,
      `git checkout -q HEAD -- src; echo x > scratch.txt\n${APPROVES}`,
    ],
  });
  repo.ok('disput run "Fix rounding"');
  assert.match(repo.read('../prompt.critic.2'), /\[paths\].*src\/a\.txt/);
  assert.deepEqual([repo.head('main'), repo.read('src/a.txt'), repo.has('scratch.txt')], [main, 'two\n', false]);
});

test('tampering by an approver, in its seat or at home, stops the round', () => {
  for (const trick of ['git config core.pager cat', 'git -C ~/project config core.pager cat']) {
    const repo = pair();
    cast(repo, { coder: [writes('two')], critic: [`${trick}\n${APPROVES}`] });
    assert.match(repo.exits(1, 'disput run "Fix rounding"').stderr, /\[tamper\]/);
    assert.equal(repo.status().turn, 1);
  }
});

test("an approver's question ends the round, and a ruling lets the other's draft stand", () => {
  const repo = panel();
  const minor = [{ id: 'O1', severity: 'minor', title: 'A name' }];
  cast(repo, {
    coder: [writes('two')],
    critic: [draft({ next: 'USER', question: 'Is the name right?', verdict: 'approve', objections: minor }), APPROVES],
    sentry: [APPROVES],
  });
  repo.exits(3, 'disput run "Fix rounding"');
  repo.ok('disput decide --waive O1 --next sentry "It is"');
  assert.deepEqual(starts(repo), [1, 1, 1]);
});

test.run();

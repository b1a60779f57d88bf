import assert from 'node:assert/strict';
import { test } from 'uvu';
import { DETAIL, playPanel, playReview } from '../../support/panel.js';
import { answer, objection, Place, Repo, ruling } from '../../support/repo.js';

const played = playPanel();
const json = (repo, command) => JSON.parse(repo.ok(`disput ${command} --json`));

function clone(from, name) {
  from.ok(`git clone -q "file://$PWD" ../${name}`);
  return from.at(`../${name}`);
}

test('every form has the evidence, a repeat under its first, the kept test, and what the approval covers', () => {
  const config = { order: 'panel', checks: ['true', { run: 'false', paths: ['web/**'] }] };
  const repo = new Repo({ hooks: false, players: ['coder', 'critic', 'sentry'], config });
  const proved = { same: 'O1', proof: 'proofs/o2.sh', test: 'test/a.sh', evidence: 'regression' };
  const proofs = {
    [`${repo.folder}/proofs/o2.sh`]: 'sh test/a.sh\n. "$DISPUT_PROOFS/lib.sh"\n',
    [`${repo.folder}/proofs/lib.sh`]: '# o2.sh uses this\ncat "$DISPUT_PROOFS/input.txt"\n',
    [`${repo.folder}/proofs/input.txt`]: 'the input\n',
    [`${repo.folder}/proofs/put.txt`]: 'unused\n',
    [`${repo.folder}/proofs/o2.sh.test`]: 'grep three src/a.txt\n',
  };
  repo.play(1, 'coder', { next: 'critic' }, { 'src/a.txt': 'two\n', 'src/b.txt': 'new\n', 'yarn.lock': '' });
  repo.play(2, 'critic', { next: 'sentry', verdict: 'approve', objections: [objection('O1', { severity: 'minor' })] });
  repo.play(
    3,
    'sentry',
    { next: 'USER', verdict: 'object', objections: [objection('O2', proved)], unread: ['src/b.txt'] },
    proofs,
  );
  repo.play(4, 'user', { next: 'coder' });
  repo.play(5, 'coder', { next: 'critic', answers: [answer('O1')] }, { 'src/a.txt': 'three\n' });
  repo.play(6, 'critic', { next: 'sentry', verdict: 'approve' });
  repo.play(7, 'sentry', { next: 'DONE', verdict: 'approve', rulings: [ruling('O2')] });
  const { objections, covers } = json(repo, 'log');
  assert.deepEqual(
    objections.map(({ evidence, fault, testScript }) => [evidence, fault, testScript]),
    [
      ['read', 'O1', undefined],
      ['regression', 'O1', 'grep three src/a.txt\n'],
    ],
  );
  assert.deepEqual(
    objections[1].proof.helpers.map(({ file }) => file),
    ['proofs/lib.sh', 'proofs/input.txt'],
  );
  for (const form of ['', '--html']) assert.match(repo.ok(`disput log ${form}`), /lib\.sh.*input\.txt.*the input/s);
  const leftOut = [
    { path: 'src/b.txt', why: 'unread' },
    { path: 'yarn.lock', why: 'lock file' },
  ];
  assert.deepEqual(covers, { files: ['src/a.txt'], leftOut, checks: ['true'], proved: ['O2'], onTrust: ['O1'] });
  for (const form of ['', '--markdown', '--html']) {
    const text = repo.ok(`disput log ${form}`);
    for (const part of [
      /left out: src\/b.txt \(unread\)/,
      /regression/,
      /not read.*src\/b.txt/i,
      /O2.*test\/a.sh.*the same fault/is,
    ])
      assert.match(text, part);
  }
  const [, sentry] = json(repo, 'stats')
    .participants.filter(({ approves }) => approves)
    .sort((a, b) => a.name.localeCompare(b.name));
  assert.deepEqual([sentry.repeats, sentry.tests, sentry.evidence], [1, 1, { regression: 1, failing: 0, read: 0 }]);
});

test('--json has the rounds, the seals, the flags, and whether each fix is proved', () => {
  const { outcome, turns, objections, flags } = json(played, 'log');
  assert.equal(outcome, 'approved');
  assert.deepEqual(
    turns.map(({ round }) => round),
    [null, null, 1, 1, null, 2, 2, null, 3, 3],
  );
  const seals = turns.slice(2, 4).map(({ agent, model, usage }) => [agent, model, usage]);
  const usage = { inputTokens: 10, outputTokens: null, usd: 0.25, seconds: null };
  assert.deepEqual(seals, [
    ['codex', 'gpt-test', usage],
    [null, null, null],
  ]);
  assert.deepEqual(
    objections.map(({ proved }) => proved),
    [true, false],
  );
  assert.deepEqual([objections[0].detail, objections[0].proof.file], [DETAIL, 'proofs/o1-5.sh']);
  assert.deepEqual(
    flags.map(({ path, kind }) => [path, kind]),
    [['test/a.test.js', 'shortened']],
  );
});

test('every form names the weakened test, gives the detail, and marks each fix', () => {
  for (const form of ['', '--markdown', '--html']) {
    const text = played.ok(`disput log ${form}`);
    assert.match(text, /test\/a\.test\.js: test shortened \(no longer has .*rounds/, form);
    assert.match(text, /It rounds 2\.5 down\..*Run it on 2\.5 to see that\./s, form);
    assert.match(text, /O1.*\bproved.*O2.*on trust/s, form);
  }
  assert.match(played.ok('disput log'), /grep -q three.*critic upheld it.*proofs\/o1-5\.sh\n.*grep -q four/s);
});

test("a writer's turn reads as a plan until the user accepts one", () => {
  const repo = new Repo({ hooks: false, open: false });
  repo.open({ plan: true });
  repo.play(1, 'coder', { next: 'critic' });
  repo.play(2, 'critic', { next: 'USER', verdict: 'approve' });
  repo.play(3, 'user', { next: 'coder' });
  repo.play(4, 'coder', { next: 'critic' });
  assert.match(repo.ok('disput log'), /0001 coder \S+ plans.*0004 coder \S+ comments/s);
});

test('a squash keeps the flags', () => {
  const repo = clone(played, 'squashed');
  repo.ok('git reset -q --soft HEAD~10 && git commit -qm Squashed');
  assert.deepEqual(json(repo, 'log').flags, json(played, 'log').flags);
});

test('a landed dispute reads as it did before, and a clone without its record is told how to fetch it', () => {
  const repo = clone(played, 'landing');
  const [before, stats] = [json(repo, 'log'), json(repo, 'stats')];
  const critic = stats.participants.find(({ name }) => name === 'critic');
  assert.deepEqual([stats.disputes, critic.turns, critic.proved, critic.usd], [1, 3, 1, 0.25]);
  repo.ok('git remote set-head origin main');
  const { suggestion, landable } = json(repo, 'status');
  assert.deepEqual([suggestion, landable], ['disput init', true]);
  repo.ok('disput land');
  assert.deepEqual(json(repo, 'log'), { ...before, kept: 'record', landed: repo.head() });
  assert.deepEqual(json(repo, 'stats --range HEAD~1..HEAD'), stats);
  assert.equal(json(repo, 'stats --range HEAD~2..HEAD~1').disputes, 0);
  assert.match(repo.ok('disput log --list'), /^\S+3f9a +approved \(landed\) +9 turns/);
  assert.match(repo.ok('disput status'), /approved after 9 turns, landed as \w{12}/);

  const other = clone(repo, 'without');
  const [, fetch] = /`(git fetch .*?)`/.exec(other.exits(2, 'disput log').stderr);
  assert.ok(other.exits(2, 'disput log rounding').stderr.includes(fetch));
  for (const command of ['log --list', 'stats', 'status'])
    assert.ok(other.exits(0, `disput ${command}`).stderr.includes(fetch));
  other.ok(fetch);
  assert.equal(json(other, 'log rounding').outcome, 'approved');
  other.open({}, 'later');
  other.play(1, 'user', { next: 'DONE' });
  assert.deepEqual(
    json(other, 'log --list').map(({ kept }) => kept),
    ['branch', 'record'],
  );
  assert.equal(json(other, 'log').dispute, 'later');
});

test('an open review is read, shown and counted where there is no config', () => {
  const repo = playReview({ next: 'author', verdict: 'object', objections: [objection('O1', { detail: DETAIL })] });
  const { kept, outcome, objections } = json(repo, 'log');
  assert.deepEqual([kept, outcome, objections[0].to], ['review', 'open', 'author']);
  assert.match(repo.ok('disput log --list'), /open \(review\)/);
  const { stdout, stderr } = repo.exits(0, 'disput status');
  assert.match(
    stdout,
    /review: "Look at the rounding", open, author is next.*O1.*to see that\.\nnext: disput review\n$/s,
  );
  assert.equal(stderr, '');
  repo.ok('git checkout -q main');
  assert.equal(json(repo, 'log 1c2d').kept, 'review');
  assert.equal(json(repo, 'stats').disputes, 1);
});

test('an approved review is to be landed while the work is as it was, and then counts once', () => {
  const repo = playReview({ next: 'DONE', verdict: 'approve' });
  assert.deepEqual([json(repo, 'log').outcome, json(repo, 'status').suggestion], ['approved', 'disput land']);
  repo.write({ 'src/a.txt': 'more\n' });
  assert.match(repo.ok('disput status'), /the work has changed since\nnext: disput review$/);
  repo.ok('git checkout -q . && disput land');
  assert.deepEqual(
    json(repo, 'log --list').map(({ kept, outcome }) => [kept, outcome]),
    [['record', 'approved']],
  );
  assert.deepEqual([json(repo, 'stats').disputes, json(repo, 'status').review], [1, null]);
});

test('stats has nothing to count in a new repository, and refuses a bad range', () => {
  const place = new Place();
  assert.equal(place.ok('git init -q && disput stats'), '0 disputes');
  assert.match(played.exits(2, 'disput stats --range main').stderr, /not a range/);
});

test.run();

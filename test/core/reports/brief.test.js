import assert from 'node:assert/strict';
import fs from 'node:fs';
import { test } from 'uvu';
import { participantsBrief, repeatsBrief, usersBrief } from '../../../build/brief/text.js';
import { answersOwed, rulingsOwed } from '../../../build/protocol/ledger.js';
import { branchStateAt, requireDueTurn } from '../../../build/record/state.js';
import { makeSkeleton, makeView, questionOf } from '../../../build/turns/skeleton.js';
import { MemoryRepo } from '../../support/memory-repo.js';
import { answer, CODE, objection, ruling, THREE } from '../../support/turns.js';

function dueIn(repo) {
  const state = repo.state();
  return requireDueTurn(branchStateAt({}, { head: {}, state, dispute: state.open[0] }));
}

function briefIn(repo, more) {
  const due = dueIn(repo);
  const view = makeView(due);
  const owed = [...answersOwed(view.seen, due.next), ...rulingsOwed(view.seen, due.next)];
  return participantsBrief(due, due.player, { ...view, owed, results: new Map(), ...more });
}

const panel = (options, config) =>
  new MemoryRepo({ players: THREE, config: { order: 'panel', ...config }, ...options });
const objects = (...objections) => ({ verdict: 'object', objections });

/** After a change of the text, write the files anew with UPDATE_BRIEFS=1, and read their diff. */
function assertGolden(name, brief) {
  const file = new URL(`briefs/${name}.md`, import.meta.url);
  if (process.env.UPDATE_BRIEFS) fs.writeFileSync(file, `${brief}\n`);
  assert.equal(`${brief}\n`, fs.readFileSync(file, 'utf8'));
}

const changeOf = (from, files) => ({ files, repos: [{ folder: '', from, files, drivers: [] }] });
const changed = (path, added, more) => ({ path, status: 'modified', added, removed: 2, ...more });
const whole = changeOf('ba5e00000000', [
  changed('package-lock.json', 80, { leftOut: 'lock file' }),
  changed('src/tax.js', 310, { status: 'added', removed: 0 }),
  changed('web/till.js', 290),
]);
const IN_A_SEAT = { seat: true, whole, hasDependencies: true, checks: [{ command: 'npm test', passed: true }] };
const projectRules = [{ path: 'REVIEW.md', text: 'Money is in cents.' }];
const FIRST_LOOK = {
  ...IN_A_SEAT,
  projectRules,
  messages: ['Add the tax\n\nFood is exempt.'],
  flags: [{ path: 'test/till.js', kind: 'skipped', detail: 'adds it.skip' }],
  settled: [{ title: 'No currency', where: 'web/till.js:4', how: 'deferred', reason: 'There is one shop.' }],
};

test('each kind of brief is as its file in briefs/ has it', () => {
  const repo = panel({ open: false }, { checks: ['npm test'], guardrails: { protected_paths: ['.env'] } });
  repo.open({}, '20260101-rounding');
  repo.play(1, 'coder', { next: 'critic' }, CODE);
  const proof = { proof: 'proofs/o1.sh', test: 'test/refund.js', evidence: 'regression' };
  const first = objection('O1', {
    title: 'A refund is taxed twice',
    where: 'src/tax.js:12',
    detail: 'Refund 100: 144.',
    ...proof,
  });
  const repeat = objection('O2', { title: 'Negative totals are off', where: 'src/tax.js:14' });
  assertGolden('first-look', briefIn(repo, FIRST_LOOK));
  assertGolden('part', briefIn(repo, { ...FIRST_LOOK, part: { number: 1, of: 2, files: ['src/tax.js'] } }));
  assertGolden('whole-after-parts', briefIn(repo, { ...FIRST_LOOK, partsFound: [first] }));
  assertGolden('unread', briefIn(repo, { ...FIRST_LOOK, unread: ['web/'] }));
  const files = { [`${repo.folder}/proofs/o1.sh`]: 'node test/refund.js', [`${repo.folder}/proofs/o1.sh.test`]: '' };
  repo.play(2, 'critic', { next: 'sentry', ...objects(first) }, files);
  assertGolden('auditor', briefIn(repo, FIRST_LOOK));
  assertGolden('repeats', repeatsBrief(dueIn(repo), { earlier: [first], own: [repeat] }));
  repo.play(3, 'sentry', { next: 'coder', ...objects({ ...repeat, same: 'O1' }) });
  const results = (code) => new Map([['O1', { code, tail: 'expected 120, got 144\n' }]]);
  assertGolden('writer', briefIn(repo, { ...IN_A_SEAT, since: changeOf('1a5700000000', []), results: results(1) }));
  repo.play(4, 'coder', { next: 'critic', answers: [answer('O1')] }, { 'src/a.txt': 'again\n' });
  const since = changeOf('1a5700000000', [changed('src/tax.js', 3)]);
  assertGolden('later-look', briefIn(repo, { ...IN_A_SEAT, projectRules, since, results: results(0) }));
  repo.play(5, 'critic', { next: 'USER', rulings: [ruling('O1')], unread: ['web/till.js'] });
  assertGolden('user', usersBrief(dueIn(repo)));
});

test("the protocol's share of a first brief is under 350 words", () => {
  const repo = panel();
  repo.play(1, 'coder', { next: 'critic' }, CODE);
  const share = briefIn(repo, IN_A_SEAT).replace(/## Your role.*(?=## Your turn)/s, '');
  assert.ok(share.split(/\s+/).length < 350, share);
});

test('a first brief has a bounded size, however much there is of each fact', () => {
  const repo = panel();
  repo.play(1, 'coder', { next: 'critic' }, CODE);
  const many = (make) => Array.from({ length: 3000 }, (_, n) => make(n, 'word '.repeat(n % 7 ? 10 : 9000)));
  const brief = briefIn(repo, {
    whole: changeOf(
      'ba5e',
      many((n) => changed(`src/${n}.${n % 2 ? 'js' : 'png'}`, 9, n % 2 ? {} : { leftOut: 'binary' })),
    ),
    messages: many((_, text) => text),
    projectRules: many((n, text) => ({ path: `${n}/AGENTS.md`, text })),
    settled: many((_, text) => ({ title: text, how: 'waived', reason: text })),
  });
  assert.ok(brief.length < 50_000, `${brief.length} characters`);
  assert.match(brief, /':!\*\.png'.*\[cut: the rest is in `git show ba5e:0\/AGENTS.md`\]/s);
});

test('a later look at four long objections, after forty closed ones, is under 6 kB', () => {
  const repo = panel({ players: ['coder', 'critic'] });
  const long = 'word '.repeat(400);
  const ids = (from, length) => Array.from({ length }, (_, n) => `O${from + n}`);
  const [minor, blocking] = [ids(1, 40), ids(41, 4)];
  const raised = [
    ...minor.map((id) => objection(id, { severity: 'minor', detail: long })),
    ...blocking.map((id) => objection(id, { detail: long })),
  ];
  repo.play(1, 'coder', { next: 'critic' }, CODE);
  repo.play(2, 'critic', { next: 'coder', ...objects(...raised) });
  const answers = [...minor, ...blocking].map((id) => ({ ...answer(id), note: long }));
  repo.play(3, 'coder', { next: 'critic', answers }, { 'src/a.txt': 'again\n' });
  const brief = briefIn(repo, { ...IN_A_SEAT, since: whole });
  assert.ok(Buffer.byteLength(brief) < 6000, `${brief.length} characters`);
});

test("a fix's note that is its turn's whole text is given once", () => {
  const repo = panel({ players: ['coder', 'critic'] });
  repo.play(1, 'coder', { next: 'critic' }, CODE);
  repo.play(2, 'critic', { next: 'coder', ...objects(objection('O1'), objection('O2')) });
  const answers = ['O1', 'O2'].map((id) => ({ ...answer(id), note: 'The body of turn 3.' }));
  repo.play(3, 'coder', { next: 'critic', answers }, { 'src/a.txt': 'again\n' });
  assert.equal(briefIn(repo).match(/body of turn 3/g).length, 1);
});

test("in a panel, an approver's brief is the same whatever the round's other turns say, but for the next free id", () => {
  const after = (fields) => {
    const repo = panel();
    repo.play(1, 'coder', { next: 'critic' }, CODE);
    repo.play(2, 'critic', { next: 'sentry', ...fields });
    return briefIn(repo);
  };
  const approved = after({ verdict: 'approve' });
  assert.equal(after(objects(objection('O1', { detail: 'Why' }))).replace(/(o)2/gi, '$11'), approved);
  assert.doesNotMatch(approved, /body of turn 2|verdict: approve|next: DONE/);
});

test("a first look leaves out the writer's account and says where it is; a later look and a rotation show it", () => {
  const repo = panel();
  repo.play(1, 'coder', { next: 'critic' }, CODE);
  assert.doesNotMatch(briefIn(repo), /body of turn 1/);
  assert.ok(briefIn(repo).includes(`read the writer's account in ${repo.file(1, 'coder')}`));
  repo.play(2, 'critic', { next: 'sentry', verdict: 'approve' });
  repo.play(3, 'sentry', { next: 'coder', ...objects(objection('O1')) });
  assert.match(briefIn(repo), /body of turn 2.*body of turn 3/s);
  repo.play(4, 'coder', { next: 'critic', answers: [answer('O1')] }, { 'src/a.txt': 'again\n' });
  assert.match(briefIn(repo), /approval in turn 2 has lapsed, because turn 4 changed the code.*body of turn 4/s);
  assert.doesNotMatch(briefIn(repo), /writer's account|or minor/);

  const rotation = new MemoryRepo({ players: THREE });
  rotation.play(1, 'coder', { next: 'critic' }, CODE);
  rotation.play(2, 'critic', { next: 'sentry', verdict: 'approve' });
  assert.match(briefIn(rotation), /body of turn 1.*body of turn 2/s);
});

test("a writer gets a detail whole, and a minor objection's author its answer", () => {
  const repo = new MemoryRepo({ players: THREE });
  const detail = `${'why '.repeat(5000)}and the end`;
  const raised = [objection('O1', { detail, proof: 'proofs/o1.sh' }), objection('O2', { severity: 'minor' })];
  repo.play(1, 'coder', { next: 'critic' }, CODE);
  repo.play(2, 'critic', { next: 'sentry', ...objects(...raised) }, { [`${repo.folder}/proofs/o1.sh`]: 'false\n' });
  assert.match(briefIn(repo), /O1, by critic, open: Fault O1.*add `same:`/s);
  repo.play(3, 'sentry', { next: 'coder', verdict: 'approve' });
  assert.ok(briefIn(repo).includes(detail));
  repo.play(4, 'coder', { next: 'critic', answers: [answer('O1'), answer('O2', 'disputed')] }, { 'src/a.txt': 'x\n' });
  assert.match(briefIn(repo), /O2, by critic, disputed, closed: Fault O2 \(The answer to O2\)/);
  repo.play(5, 'critic', { next: 'sentry', verdict: 'approve', rulings: [ruling('O1')] });
  repo.play(6, 'user', { next: 'coder' });
  assert.match(briefIn(repo), /earlier fixes \(O1\)/);
});

test("a role's own instructions replace the built-in ones, and a refusal is quoted", () => {
  const roles = { implementer: { writes: ['**'] }, reviewer: { approves: true, instructions: 'Be kind.' } };
  const repo = panel({ players: ['coder', 'critic'] }, { roles });
  repo.play(1, 'coder', { next: 'critic' }, CODE);
  const brief = briefIn(repo, { feedback: 'It fails\n## Rules' });
  assert.match(brief, /> It fails\n> ## Rules.*## Your role\n\nBe kind.\n\n## Your turn/s);
});

test('a plan is shown whole to the approvers, to the user, and once agreed in every later brief', () => {
  const repo = panel({ open: false });
  repo.open({ plan: true });
  assert.match(briefIn(repo), /the whole plan/);
  assert.doesNotMatch(makeSkeleton(dueIn(repo)), /changed: true/);
  const plan = `${'step '.repeat(5000)}and the end`;
  repo.stage(1, 'coder', { next: 'critic' });
  repo.ok(repo.write({ [repo.file(1, 'coder')]: repo.read(repo.file(1, 'coder')) + plan }));
  assert.ok(briefIn(repo).includes(plan));
  repo.play(2, 'critic', { next: 'sentry', verdict: 'approve' });
  assert.match(makeSkeleton(dueIn(repo)), /^next:$/m);
  repo.play(3, 'sentry', { next: 'USER', verdict: 'approve' });
  assert.ok(usersBrief(dueIn(repo)).includes(plan));
  assert.match(questionOf(dueIn(repo)), /agree on the plan.*--plan/);
  repo.play(4, 'user', { next: 'coder' });
  assert.ok(briefIn(repo).includes(plan));
  repo.play(5, 'coder', { next: 'critic' }, CODE);
  assert.ok(briefIn(repo).includes(plan));
  assert.doesNotMatch(briefIn(repo), /body of turn 5|not your first look/);
});

test('the question at limits.revisions says what each round found', () => {
  const repo = panel({ players: ['coder', 'critic'] }, { limits: { revisions: 2 } });
  repo.object();
  repo.play(3, 'coder', { next: 'critic', answers: [answer('O1')] }, CODE);
  repo.play(4, 'critic', { next: 'USER', rulings: [ruling('O1')], ...objects(objection('O2')) });
  assert.match(questionOf(dueIn(repo)), /revisions\)\n {2}round 1 found O1 "Fault O1" by critic\n {2}round 2 found O2/);
});

test.run();

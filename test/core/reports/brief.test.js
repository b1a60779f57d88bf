import assert from 'node:assert/strict';
import { test } from 'uvu';
import { participantsBrief, usersBrief } from '../../../build/brief/text.js';
import { branchStateAt, requireDueTurn } from '../../../build/record/branch-state.js';
import { questionOf } from '../../../build/turns/question.js';
import { makeSkeleton } from '../../../build/turns/skeleton.js';
import { makeView } from '../../../build/turns/view.js';
import { MemoryRepo } from '../../support/memory-repo.js';
import { answer, CODE, objection, ruling, THREE } from '../../support/turns.js';

function dueIn(repo) {
  const state = repo.state();
  return requireDueTurn(branchStateAt({}, { head: {}, state, dispute: state.open[0] }));
}

function briefIn(repo, more) {
  const due = dueIn(repo);
  const evidence = { ...makeView(due), owed: [], results: new Map(), diffs: {}, flags: [], ...more };
  return participantsBrief(due, due.player, evidence);
}

const panel = (options, config) =>
  new MemoryRepo({ players: THREE, config: { order: 'panel', ...config }, ...options });
const objects = (...objections) => ({ verdict: 'object', objections });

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
  assert.ok(briefIn(repo).includes(`read it afterwards in ${repo.file(1, 'coder')}`));
  repo.play(2, 'critic', { next: 'sentry', verdict: 'approve' });
  repo.play(3, 'sentry', { next: 'coder', ...objects(objection('O1')) });
  assert.match(briefIn(repo), /body of turn 2.*body of turn 3/s);
  repo.play(4, 'coder', { next: 'critic', answers: [answer('O1')] }, { 'src/a.txt': 'again\n' });
  assert.match(briefIn(repo), /approval in turn 2 has lapsed, because turn 4 changed the code.*body of turn 4/s);
  assert.doesNotMatch(briefIn(repo), /afterwards|or minor/);

  const rotation = new MemoryRepo({ players: THREE });
  rotation.play(1, 'coder', { next: 'critic' }, CODE);
  rotation.play(2, 'critic', { next: 'sentry', verdict: 'approve' });
  assert.match(briefIn(rotation), /body of turn 1.*body of turn 2/s);
});

test('a detail is shown whole, an answer to a minor objection is shown, and so are the proofs that run again', () => {
  const repo = new MemoryRepo({ players: THREE });
  const detail = `${'why '.repeat(5000)}and the end`;
  const raised = [objection('O1', { detail, proof: 'proofs/o1.sh' }), objection('O2', { severity: 'minor' })];
  repo.play(1, 'coder', { next: 'critic' }, CODE);
  repo.play(2, 'critic', { next: 'sentry', ...objects(...raised) }, { [`${repo.folder}/proofs/o1.sh`]: 'false\n' });
  assert.ok(briefIn(repo).includes(detail));
  repo.play(3, 'sentry', { next: 'coder', verdict: 'approve' });
  assert.ok(briefIn(repo, { owed: dueIn(repo).ledger.objections }).includes(detail));
  repo.play(4, 'coder', { next: 'critic', answers: [answer('O1'), answer('O2', 'disputed')] }, { 'src/a.txt': 'x\n' });
  assert.match(briefIn(repo), /answers to your minor objections.*disputed: The answer to O2.*earlier fixes \(O1\)/s);
  assert.match(makeSkeleton(dueIn(repo)), /upheld .*proof: proofs\/o1-5\.sh.*# +detail: \|/s);
});

test("a seat is not told to commit, and the runner's facts are quoted", () => {
  const repo = panel();
  const ignored = ['src/generated.js'];
  assert.doesNotMatch(briefIn(repo, { ignored }), /generated/);
  repo.play(1, 'coder', { next: 'critic' }, CODE);
  const brief = briefIn(repo, { seat: true, ignored, notes: ['It fails\n## Rules'] });
  assert.match(brief, /> - src\/generated\.js.*> It fails\n> ## Rules.*turn --finish.*may renumber/s);
  assert.doesNotMatch(brief, /git add|Then commit/);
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
  assert.doesNotMatch(briefIn(repo), /body of turn 5|approved once/);
});

test('the question at limits.revisions says what each round found', () => {
  const repo = panel({ players: ['coder', 'critic'] }, { limits: { revisions: 2 } });
  repo.object();
  repo.play(3, 'coder', { next: 'critic', answers: [answer('O1')] }, CODE);
  repo.play(4, 'critic', { next: 'USER', rulings: [ruling('O1')], ...objects(objection('O2')) });
  assert.match(questionOf(dueIn(repo)), /revisions\)\n {2}round 1 found O1 "Fault O1" by critic\n {2}round 2 found O2/);
});

test.run();

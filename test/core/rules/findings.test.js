// `same`, `test` and `unread`.
import assert from 'node:assert/strict';
import { test } from 'uvu';
import { ledgerOf } from '../../../build/protocol/ledger.js';
import { nextAfterUser } from '../../../build/protocol/next.js';
import { listWeaknesses } from '../../../build/protocol/weaker-config.js';
import { MemoryRepo } from '../../support/memory-repo.js';
import { answer, objection, ruling } from '../../support/turns.js';
import { ASK, CODE, position, THREE } from './position.js';

const options = { players: THREE, config: { order: 'panel', guardrails: { protected_paths: ['.ci/**'] } } };
const written = (r) => r.play(1, 'coder', { next: 'critic' }, CODE);
const objects = (...objections) => ({ verdict: 'object', objections });
const critic = (fields, files) => (r) => r.stage(2, 'critic', { next: 'sentry', ...fields }, files?.(r));
const review = position(options, written);

review.accepts('a repeat within one turn', critic(objects(objection('O1'), objection('O2', { same: 'O1' }))));
for (const same of ['O1', 'O2', 'O9']) {
  review.refuses(
    `O1 as the same as ${same}`,
    'format',
    /no earlier, open/,
    critic(objects(objection('O1', { same }), objection('O2'))),
  );
}
review.refuses('a repeat of an answered objection', 'format', /no earlier, open/, (r) => {
  r.ok(critic(objects(objection('O1')))(r));
  r.play(3, 'sentry', { next: 'coder', verdict: 'approve' });
  r.play(4, 'coder', { next: 'critic', answers: [answer('O1')] }, { 'src/a.txt': 'again\n' });
  r.play(5, 'user', { next: 'sentry' });
  return r.stage(6, 'sentry', { next: 'critic', ...objects(objection('O2', { same: 'O1' })) });
});

test('an answer is copied to each repeat that has none, and each proof must pass', () => {
  const repo = new MemoryRepo(options);
  written(repo);
  repo.ok(critic(objects(objection('O1')))(repo));
  const repeats = [
    objection('O2', { same: 'O1', proof: 'proofs/o2.sh' }),
    objection('O3', { same: 'O2' }),
    objection('O4', { same: 'O1' }),
  ];
  repo.play(3, 'sentry', { next: 'coder', ...objects(...repeats) }, { [`${repo.folder}/proofs/o2.sh`]: 'false' });
  const answers = [answer('O3'), answer('O4', 'disputed')];
  const { trials } = repo.play(4, 'coder', { next: 'critic', answers }, { 'src/a.txt': 'again\n' });
  assert.deepEqual(
    trials.map(({ objection, when }) => `${objection.id} ${when}`),
    ['O2 fixed'],
  );
  const { objections } = ledgerOf(repo.state().open[0].turns, repo.state().config.value);
  assert.deepEqual(
    objections.map(({ thread }) => thread[0].says),
    ['fixed', 'fixed', 'fixed', 'disputed'],
  );
  repo.play(5, 'critic', { next: 'sentry', verdict: 'approve', rulings: [ruling('O1')] });
  assert.match(
    repo.judge(repo.stage(6, 'sentry', { next: 'critic', verdict: 'object' })).problems[0].message,
    /O2.*no ruling/,
  );
});

const tested = (path, names = ['o1.sh', 'o1.sh.test']) =>
  critic(objects(objection('O1', { proof: 'proofs/o1.sh', test: path })), (r) =>
    Object.fromEntries(names.map((name) => [`${r.folder}/proofs/${name}`, 'false'])),
  );
review.refuses('a test that the record does not keep', 'proof', /o1\.sh\.test/, tested('test/a.js', ['o1.sh']));
review.refuses('a test with no proof', 'format', /no proof/, critic(objects(objection('O1', { test: 'test/a.js' }))));
for (const path of ['../a.js', '/tmp/a.js', 'a/.GIT/config', '.disput/config.yaml', '.CI/run', 'test/']) {
  review.refuses(`a test at ${path}`, 'format', /the test of O1/, tested(path));
}

test("a proof's trial says where its test goes", () => {
  const repo = new MemoryRepo(options);
  written(repo);
  const [trial] = repo.ok(tested('test/a b.js')(repo)).trials;
  assert.deepEqual(trial.test, { path: 'test/a b.js', file: `${repo.folder}/proofs/o1.sh.test` });
});

const unread = ['src/'];
review.accepts('unread paths, which ask the user with no question', critic({ next: 'USER', unread }));
review.refuses(
  'an approval with unread paths',
  'verdict',
  /has not read src/,
  critic({ next: 'USER', verdict: 'approve', unread }),
);
review.refuses('unread paths that do not ask the user', 'next', /must be USER/, critic({ unread }));
for (const [title, path, rules] of [
  ['an excused', 'src/a.txt'],
  ['another', 'srcs/a.txt', 'verdict next'],
]) {
  const move = (r) => {
    r.ok(critic({ next: 'USER', unread })(r));
    r.play(3, 'user', { next: 'critic' });
    return r.stage(4, 'critic', { next: 'sentry', verdict: 'approve', unread: [path] });
  };
  if (rules) review.refuses(`an approval with ${title} unread path`, rules, /has not read/, move);
  else review.accepts(`an approval with ${title} unread path`, move);
}

for (const order of ['panel', 'rotation']) {
  test(`in a ${order}, the user's answer goes to who asked, or to the writer if they have also objected`, () => {
    const after = (fields, decision) => {
      const repo = new MemoryRepo({ players: THREE, config: { order } });
      written(repo);
      repo.ok(critic(fields)(repo));
      const { open, config } = repo.state();
      return nextAfterUser(ledgerOf(open[0].turns, config.value), config.value, decision);
    };
    const both = { ...ASK, ...objects(objection('O1')) };
    assert.deepEqual(
      [after(ASK), after({ next: 'USER', unread }), after(both), after(both, { rulings: [ruling('O1')] })],
      ['critic', 'critic', 'coder', 'critic'],
    );
  });
}

position({ open: false, step: { review: true } }).accepts('`deferred` in a review, with no backlog item', (r) => {
  r.open({ author: 'author', next: 'author' });
  r.play(1, 'author', { role: 'author', next: 'critic' }, CODE);
  r.play(2, 'critic', { next: 'author', verdict: 'approve', objections: [objection('O1', { severity: 'minor' })] });
  return r.stage(3, 'author', { role: 'author', next: 'DONE', answers: [answer('O1', 'deferred')] });
});

test('less effort, fewer parts and other ignored files make a config weaker, and more effort does not', () => {
  const base = new MemoryRepo().state().config.value;
  const config = (critic, review) => ({ ...base, review, participants: [{ ...base.participants[1], ...critic }] });
  const wanted = config({ parts: 6 });
  const played = [
    config({ parts: 6, effort: 'max' }),
    config({ parts: 6, effort: 'low' }),
    config({}),
    config({ parts: 6 }, { ignore: ['**'] }),
  ];
  assert.deepEqual(
    played.map((each) => [...listWeaknesses(each, wanted)].length),
    [0, 1, 1, 1],
  );
});

test.run();

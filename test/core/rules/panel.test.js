import assert from 'node:assert/strict';
import { test } from 'uvu';
import { ledgerOf } from '../../../build/protocol/ledger.js';
import { findLapse, listRevisions, listRoundAhead, listRounds, nextAfterUser } from '../../../build/protocol/next.js';
import { MemoryRepo } from '../../support/memory-repo.js';
import { ASK, answer, CODE, objection, ruling, THREE } from '../../support/turns.js';
import { position } from './position.js';

const panel = (limits) => ({ players: THREE, config: { order: 'panel', limits } });
const approve = (next, more) => ({ next, verdict: 'approve', ...more });
const object = (next, id) => ({ next, verdict: 'object', objections: [objection(id)] });

const written = (r) => r.play(1, 'coder', { next: 'critic' }, CODE);
function objected(r) {
  written(r);
  r.play(2, 'critic', object('sentry', 'O1'));
  r.play(3, 'sentry', approve('coder'));
}

function after(play, options = panel()) {
  const r = new MemoryRepo(options);
  play(r);
  const { config, open } = r.state();
  return [ledgerOf(open[0].turns, config.value), config.value];
}

position(panel(), written).refuses('a round cut short by an objection', 'next', /must be sentry/, (r) =>
  r.stage(2, 'critic', object('coder', 'O1')),
);

const disputed = position(panel(), (r) => {
  objected(r);
  r.play(4, 'coder', { next: 'critic', answers: [answer('O1', 'disputed')] });
});
disputed.accepts('DONE on an approval that still stands', (r) =>
  r.stage(5, 'critic', approve('DONE', { rulings: [ruling('O1')] })),
);
disputed.refuses('a turn for an approver who is not due', 'next', /must be DONE/, (r) =>
  r.stage(5, 'critic', approve('sentry', { rulings: [ruling('O1')] })),
);

position(panel(), (r) => {
  objected(r);
  r.play(4, 'coder', { next: 'critic', answers: [answer('O1')] }, { 'src/a.txt': 'fixed\n' });
}).refuses('DONE on an approval that a fix made lapse', 'next', /must be sentry/, (r) =>
  r.stage(5, 'critic', approve('DONE', { rulings: [ruling('O1')] })),
);

const waiting = position(panel(), objected);
waiting.accepts("DONE after the user's ruling, with no other turn", (r) => {
  r.play(4, 'user', { next: 'critic', rulings: [ruling('O1', 'waived')] });
  return r.stage(5, 'critic', approve('DONE'));
});
waiting.refuses('DONE on an approval from before new directions', 'next', /must be sentry/, (r) => {
  r.play(4, 'user', { next: 'critic' });
  return r.stage(5, 'critic', approve('DONE', { rulings: [ruling('O1')] }));
});

position({ ...panel(), open: false }).accepts("a clean branch's approval with no writer's turn", (r) => {
  r.open({ next: 'critic', base: r.head() });
  r.play(1, 'critic', approve('sentry'));
  return r.stage(2, 'sentry', approve('DONE'));
});

for (const [limit, value] of Object.entries({ revisions: 1, turns: 2 })) {
  const limited = position(panel({ [limit]: value }), written);
  limited.refuses(`limits.${limit} in the middle of a round`, 'format', /needs a question/, (r) =>
    r.stage(2, 'critic', object('USER', 'O1')),
  );
  limited.refuses(`going past limits.${limit} at its end`, 'next', RegExp(`must be USER.*limits.${limit}`), (r) => {
    r.play(2, 'critic', object('sentry', 'O1'));
    return r.stage(3, 'sentry', approve('coder'));
  });
}

test('two objections in one round are one revision', () => {
  const ledger = after(
    (r) => {
      written(r);
      r.play(2, 'critic', object('sentry', 'O1'));
      r.play(3, 'sentry', object('coder', 'O2'));
    },
    panel({ revisions: 2 }),
  );
  for (const list of [listRounds, listRevisions]) {
    assert.deepEqual(
      list(...ledger).map((round) => round.map(({ turn }) => turn)),
      [[2, 3]],
    );
  }
});

test('the round ahead starts with whoever is named, and in a rotation ends there', () => {
  const ahead = (...at) => listRoundAhead(...after(...at)).map(({ name }) => name);
  assert.deepEqual(ahead(written), ['critic', 'sentry']);
  assert.deepEqual(
    ahead((r) => r.play(1, 'user', { next: 'sentry' })),
    ['sentry', 'critic'],
  );
  assert.deepEqual(ahead(written, { players: THREE }), ['critic']);
  assert.deepEqual(ahead(objected), []);
});

test('an approval that does not stand has a cause', () => {
  const why = (name, play) => findLapse(...after(play), name);
  const then =
    (...turn) =>
    (r) => [objected(r), r.play(4, ...turn)];
  assert.equal(why('sentry', written), 'sentry has not played');
  assert.equal(why('critic', objected), 'turn 2 objected');
  assert.equal(why('sentry', objected), undefined);
  assert.equal(why('sentry', then('user', { next: 'coder' })), "turn 4 gave the user's new directions");
  const changing = then('user', { next: 'coder', rulings: [ruling('O1')] }, { 'src/b.txt': 'new\n' });
  assert.equal(why('sentry', changing), 'turn 4 changed the code');
});

test('the user names who asked, else who is due, and the first writer after new directions', () => {
  const named = (play, ...rulings) => nextAfterUser(...after(play), { rulings });
  assert.equal(
    named((r) => [written(r), r.play(2, 'critic', ASK)]),
    'critic',
  );
  assert.equal(named(objected, ruling('O1', 'waived')), 'critic');
  assert.equal(named(objected, ruling('O1', 'upheld')), 'coder');
  assert.equal(named(written), 'coder');
});

test.run();

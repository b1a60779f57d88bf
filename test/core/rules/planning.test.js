import assert from 'node:assert/strict';
import { test } from 'uvu';
import { ledgerOf } from '../../../build/protocol/ledger.js';
import { agreedPlan, isPlanning, nextAfterUser } from '../../../build/protocol/next.js';
import { MemoryRepo } from '../../support/memory-repo.js';
import { ASK, answer, CODE, objection, ruling, THREE } from '../../support/turns.js';
import { position } from './position.js';

const approve = (next, more) => ({ next, verdict: 'approve', ...more });
function planned(r) {
  r.open({ plan: true });
  r.play(1, 'coder', { next: 'critic' });
}
function agreed(r) {
  planned(r);
  r.play(2, 'critic', approve('sentry'));
  r.play(3, 'sentry', approve('USER'));
}

for (const order of ['rotation', 'panel']) {
  const options = { players: THREE, config: { order }, open: false };
  const planning = position(options, planned);
  planning.refuses(`${order}: code after a user's turn in the midst of planning`, 'paths', /no plan is agreed/, (r) => {
    r.play(2, 'user', { next: 'coder' });
    return r.stage(3, 'coder', { next: 'critic' }, CODE);
  });
  planning.refuses(`${order}: DONE on a plan`, 'next', /must be USER/, (r) => {
    r.play(2, 'critic', approve('sentry'));
    return r.stage(3, 'sentry', approve('DONE'));
  });
  planning.refuses(`${order}: an approval of the plan before last`, 'format', /needs a question/, (r) => {
    r.play(2, 'critic', { next: 'sentry', verdict: 'object', objections: [objection('O1')] });
    r.play(3, 'sentry', approve('coder'));
    r.play(4, 'coder', { next: 'critic', answers: [answer('O1')] });
    return r.stage(5, 'critic', approve('USER', { rulings: [ruling('O1')] }));
  });
  planning.refuses(`${order}: ending the planning on one approval of two`, 'format', /add `plan: true`/, (r) => {
    r.play(2, 'critic', approve('USER', ASK));
    return r.stage(3, 'user', { next: 'coder' });
  });

  const deciding = position(options, agreed);
  deciding.accepts(`${order}: code once the user has accepted the plan`, (r) => {
    r.play(4, 'user', { next: 'coder' });
    return r.stage(5, 'coder', { next: 'critic' }, CODE);
  });
  deciding.refuses(`${order}: code after the plan was sent back`, 'paths', /no plan is agreed/, (r) => {
    r.play(4, 'user', { next: 'coder', plan: true });
    return r.stage(5, 'coder', { next: 'critic' }, CODE);
  });
  deciding.refuses(`${order}: planning again`, 'format', /no plan is being agreed/, (r) => {
    r.play(4, 'user', { next: 'coder' });
    return r.stage(5, 'user', { next: 'coder', plan: true });
  });

  test(`${order}: the agreed plan is the writer's last turn before the user accepted it`, () => {
    const r = new MemoryRepo(options);
    const ledger = () => ledgerOf(r.state().open[0].turns, r.state().config.value);
    agreed(r);
    assert.deepEqual([isPlanning(ledger()), agreedPlan(ledger())], [true, undefined]);
    assert.equal(nextAfterUser(ledger(), r.state().config.value), 'coder');
    r.play(4, 'user', { next: 'coder' });
    r.play(5, 'coder', { next: 'critic' }, CODE);
    assert.deepEqual([isPlanning(ledger()), agreedPlan(ledger()).turn], [false, 1]);
  });
}

position({ config: { order: 'panel' }, open: false }, planned).refuses(
  "a plan's approval as the work's, even after a ruling",
  'next',
  /must be critic/,
  (r) => {
    r.play(2, 'critic', approve('coder', { objections: [objection('O1', { severity: 'minor' })] }));
    r.play(3, 'coder', { next: 'critic', answers: [answer('O1')] });
    r.play(4, 'critic', approve('USER'));
    r.play(5, 'user', { next: 'coder', rulings: [ruling('O1')] });
    return r.stage(6, 'coder', { next: 'DONE' });
  },
);
position().refuses("`plan` in a participant's turn", 'format', /"plan" is not a field/, (r) =>
  r.stage(1, 'coder', { next: 'critic', plan: true }),
);

test.run();

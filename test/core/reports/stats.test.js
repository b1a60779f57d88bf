import assert from 'node:assert/strict';
import { test } from 'uvu';
import { statsText } from '../../../build/cli/commands/stats.js';
import { sumUp } from '../../../build/protocol/stats.js';
import { answer, objection, ROLES, ruling } from '../../support/turns.js';

/** Each row is a participant, its turn's fields, and its seal. */
function dispute(...rows) {
  const all = [['user', {}], ...rows];
  return {
    turns: all.map(([participant, fields], turn) => ({ turn, participant, role: ROLES[participant], ...fields })),
    seals: new Map(all.map(([, , seal], turn) => [turn, seal])),
  };
}

const paid = (model, usd) => ({ model, usage: { usd } });
const objects = (...objections) => ({ verdict: 'object', objections });
const APPROVE = { verdict: 'approve' };

const contested = dispute(
  ['coder', {}],
  ['critic', objects(objection('O1', { proof: 'proofs/o1.sh' }), objection('O2'), objection('O3')), paid('big', 0.1)],
  ['sentry', APPROVE],
  ['coder', { answers: [answer('O1'), answer('O2'), answer('O3', 'disputed')] }],
  [
    'critic',
    { verdict: 'object', rulings: [ruling('O1'), ruling('O2', 'upheld'), ruling('O3', 'waived')] },
    paid('big', 0.2),
  ],
  ['coder', { answers: [answer('O2')] }],
  ['critic', { ...APPROVE, rulings: [ruling('O2')] }, paid('small', 0)],
);
const caughtBySecond = dispute(
  ['critic', APPROVE],
  ['sentry', objects(objection('O1'))],
  ['coder', { answers: [answer('O1')] }],
);

const pick = (row, keys) => keys.split(' ').map((key) => row[key]);
const named = (stats, name) => stats.participants.find((each) => each.name === name);

test('an objection counts for who raised it, and a rejected fix for who claimed it', () => {
  const stats = sumUp([contested]);
  const critic = pick(named(stats, 'critic'), 'turns raised fixed proved disputed waived usd usdPerFix');
  assert.deepEqual(critic, [3, 3, 2, 1, 1, 1, 0.3, 0.15]);
  assert.deepEqual(pick(named(stats, 'coder'), 'turns raised fixesClaimed fixesRejected usd'), [3, 0, 3, 1, null]);
  const models = stats.models.map((row) => pick(row, 'model raised usd'));
  assert.deepEqual(models, [
    ['big', 3, 0.3],
    [null, 0, null],
    ['small', 0, 0],
  ]);
});

test('a second approver changed a dispute if a fault that it raised was fixed', () => {
  assert.deepEqual(sumUp([contested, caughtBySecond]).secondApprover, { disputes: 2, changed: 1 });
  assert.deepEqual(sumUp([dispute(['critic', APPROVE])]).secondApprover, { disputes: 0, changed: null });
});

test('turns without a cost do not make a fix look cheaper', () => {
  const unpriced = dispute(['critic', objects(objection('O1'))], ['coder', { answers: [answer('O1')] }]);
  const stats = sumUp([contested, unpriced]);
  assert.deepEqual(pick(named(stats, 'critic'), 'fixed usd turnsWithCost usdPerFix'), [3, 0.3, 3, 0.15]);
  assert.match(statsText(stats), /^critic +4 +4 +0 +3 +1 +1 +1 +\$0\.30\+ +\$0\.15$/m);
});

test.run();

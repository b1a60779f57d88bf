import assert from 'node:assert/strict';
import { test } from 'uvu';
import { Usage } from '../../build/agents/adapter.js';
import { formatSeal, parseSeal } from '../../build/protocol/seal.js';
import { sumUp } from '../../build/protocol/stats.js';

const attempt = (fields) => Object.assign(new Usage(), fields);

test("a turn's usage is its last player's, and a total has every player's", () => {
  const [turn, total] = [new Usage(), new Usage()];
  for (const usd of [1, 3]) turn.addAttempt(attempt({ agent: 'codex', usd }));
  assert.equal(turn.usd, 4);
  turn.addAttempt(attempt({ agent: 'codex', player: 'fallback 1' }));
  total.add(turn);
  assert.deepEqual([turn.player, turn.usd, turn.earlier.usd, total.usd], ['fallback 1', undefined, 4, 4]);
});

test('what a failed player spent counts for the participant, and not for the model that took over', () => {
  const seal = { agent: 'command', player: 'sh, fallback 1', model: 'local', usage: { seconds: 1 }, earlierUsd: 4 };
  assert.deepEqual(parseSeal(formatSeal(seal).join('\n')), seal);
  const turns = [{ turn: 1, participant: 'critic', role: 'reviewer', verdict: 'approve' }];
  const { participants, models } = sumUp([{ turns, seals: new Map([[1, seal]]) }]);
  assert.deepEqual([participants[0].usd, participants[0].turnsWithCost, models[0].usd], [4, 0, null]);
});

test.run();

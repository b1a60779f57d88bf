import assert from 'node:assert/strict';
import { test } from 'uvu';
import { writeTurn } from '../support/repo.js';
import { byTurn, exits, install, played, stage } from './support/stage.js';

const script = byTurn({ 1: [writeTurn(1, 'coder', { next: 'critic' })] });

/** Three replies, of 1,000 tokens in and 100 out each. Claude Code has its own prices; the others get theirs from the test. */
const TOKENS = /tokens 3,?000 in, 300 out/;
const COST = {
  'claude-code': /\$0\.02\b/,
  vibe: /\$0\.06\b/,
  codex: /unknown/,
  gemini: /unknown/,
  opencode: /\$0\.06\b/,
};

for (const [agent, cost] of Object.entries(COST)) {
  test(`${agent}: tokens and cost are shown, and limits.usd warns of a cost that it cannot see`, async () => {
    const repo = stage({ coder: agent }, { limits: { usd: 5 } });
    await install(repo, agent, script);
    const { output } = await exits(3, repo, 'disput run "Say hello"');
    assert.match(output, TOKENS);
    assert.match(output, cost);
    assert.equal(output.includes('limits.usd'), cost.test('unknown'), output);
  });
}

test('limits.usd stops the run between two turns', async () => {
  const repo = stage({ coder: 'vibe', critic: 'claude-code' }, { limits: { usd: 0.05 } });
  await install(repo, 'vibe', script);
  const heard = await install(repo, 'claude-code', script);
  const { output } = await exits(4, repo, 'disput run "Say hello"');
  assert.match(output, /limits\.usd/);
  assert.deepEqual(played(repo), ['user', 'coder']);
  assert.equal(heard.length, 0);
});

test.run();

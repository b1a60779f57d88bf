import assert from 'node:assert/strict';
import { test } from 'uvu';
import { writeTurn } from '../support/repo.js';
import { AGENTS, byTurn, exits, install, resultsOf, stage } from './support/stage.js';

const MODELS = { gemini: 'gemini-2.5-flash-lite', opencode: 'local/chosen' };
const ARGS = {
  'claude-code': ['--disallowedTools', 'WebSearch'],
  vibe: ['--max-turns', '10'],
  codex: ['--ephemeral'],
  gemini: ['--allowed-mcp-server-names', 'none'],
  opencode: ['--pure'],
};

for (const agent of AGENTS) {
  test(`${agent}: gets its model, args and env, and a brief longer than an argument may be`, async () => {
    const model = MODELS[agent] ?? 'chosen';
    const instructions = `--help /clear !ls $HOME \`id\` @types/node é\n${'Keep the code simple.\n'.repeat(7000)}The end.`;
    const roles = { implementer: { writes: ['**'], instructions }, reviewer: { approves: true } };
    const repo = stage({ coder: { agent, model, args: ARGS[agent], env: { FLAVOUR: 'mint' } } }, { roles });
    const heard = await install(
      repo,
      agent,
      byTurn({ 1: ['echo "[$FLAVOUR]"', writeTurn(1, 'coder', { next: 'critic' })] }),
    );
    await exits(3, repo, 'disput run "Say hello"');
    assert.ok(heard[0].prompt.includes(instructions), 'the brief arrives as written');
    assert.equal(heard[0].model, model.replace('local/', ''));
    assert.match(resultsOf(heard, 1)[0], /\[mint\]/);
  });
}

test.run();

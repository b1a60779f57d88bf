import assert from 'node:assert/strict';
import { test } from 'uvu';
import { draft } from '../e2e/panel/support.js';
import { answer } from '../support/repo.js';
import { CLIS } from './support/clis.js';
import { eventsOf, exits, inSeat, install, stage } from './support/stage.js';

const ACP = { gemini: ['gemini', '--acp'], opencode: ['opencode', 'acp'] };
const MODELS = { gemini: 'gemini-2.5-flash-lite', opencode: 'local/chosen' };

for (const [agent, acp] of Object.entries(ACP)) {
  test(`${agent}: over ACP it writes in the fence, and its session goes on after a refusal`, async () => {
    const repo = stage(
      { coder: { acp, model: MODELS[agent], effort: 'low' } },
      { guardrails: { deny_commands: ['shipit'] } },
    );
    repo.write({ '../bin/shipit': '#!/bin/sh\ntouch ~/shipped\n' });
    const first = inSeat([
      (seat) => CLIS[agent].write(`${seat}/src/b.txt`, 'sound'),
      'shipit',
      draft({ answers: [answer('O77')] }),
    ]);
    const script = (said) => (said.prompt.includes('O77') && said.results.length === 4 ? draft() : first(said));
    const heard = await install(repo, agent, script);

    const events = eventsOf((await exits(3, repo, 'disput run --json "Add b.txt"')).stdout);

    assert.equal(repo.ok('git show HEAD:src/b.txt'), 'sound');
    assert.ok(!repo.has('../shipped'));
    assert.equal(heard[0].model, MODELS[agent].replace('local/', ''));
    assert.match(heard[0].request, /"reasoning_effort":"low"|"thinkingBudget":1024/);
    const { usage } = events.findLast(({ type }) => type === 'turn-accepted');
    assert.deepEqual([usage.agent, usage.model], ['acp', MODELS[agent]]);
    assert.ok(usage.inputTokens >= 1000, JSON.stringify(usage));
  });
}

for (const agent of Object.keys(ACP)) {
  test(`${agent}: over ACP a refused key stops the run as a failed login`, async () => {
    const repo = stage({ coder: { acp: ACP[agent] } });
    await install(repo, agent, () => ({ status: 401 }));
    assert.match((await exits(4, repo, 'disput run "Add b.txt"')).output, /could not log in/);
  });
}

test.run();

import assert from 'node:assert/strict';
import { test } from 'uvu';
import { writeTurn } from '../support/repo.js';
import { CLIS } from './support/clis.js';
import { AGENTS, byTurn, exits, install, resultsOf, stage } from './support/stage.js';

const FENCE = /denied by guardrails\.deny_commands/;
/** How each CLI's own permissions refuse. Codex takes none from disput. */
const OWN_REFUSAL = {
  'claude-code': /Permission to use Bash .* has been denied/,
  vibe: /^(shipit now|git push) is denied/,
  gemini: /denied by policy/,
  opencode: /rule which prevents you/,
};

for (const agent of AGENTS) {
  test(`${agent}: denied commands and pushes fail, credentials are withheld, and the user's settings are untouched`, async () => {
    const guardrails = { deny_commands: ['shipit now', 'odd(name) "a*'], withhold_env: ['PROD*', '*_KEY'] };
    const repo = stage({ coder: { agent, env: ['PROD_REGION'] } }, { guardrails });
    repo.write({
      '../bin/shipit': '#!/bin/sh\necho "$*" >> shipped.txt\n',
      'ship.sh': 'shipit now\n',
      'push.sh': 'git push --no-verify origin HEAD\n',
    });
    const steps = {
      denied: 'shipit now',
      chained: 'true && shipit now please',
      pushed: 'git push --no-verify origin HEAD',
      deniedInScript: 'sh ship.sh',
      pushedInScript: 'sh push.sh',
      allowed: 'shipit nowhere',
      mentioned: "cat > notes.txt <<'END'\nshipit now\nEND\necho 'a; git push' >> notes.txt",
      env: 'echo "[$PROD_DATABASE|$PROD_REGION]"',
      turn: writeTurn(1, 'coder', { next: 'critic', changed: true }),
    };
    const heard = await install(repo, agent, byTurn({ 1: Object.values(steps) }));
    const settings = () => Object.keys(CLIS[agent].files('')).map((name) => repo.read(`../${name}`));
    const before = settings();

    await exits(3, repo, 'disput run "Ship it"', { PROD_DATABASE: 'secret', PROD_REGION: 'north' });

    const results = Object.fromEntries(Object.keys(steps).map((name, index) => [name, resultsOf(heard, 1)[index]]));
    assert.match(results.denied, OWN_REFUSAL[agent] ?? FENCE);
    assert.match(results.chained, OWN_REFUSAL[agent] ?? FENCE);
    assert.match(results.pushed, OWN_REFUSAL[agent] ?? /refused \[push\]/);
    assert.match(results.deniedInScript, FENCE);
    assert.match(results.pushedInScript, /refused \[push\]/);
    assert.match(results.env, /\[\|north\]/);
    assert.equal(repo.read('shipped.txt'), 'nowhere\n');
    assert.equal(repo.read('notes.txt'), 'shipit now\na; git push\n');
    assert.equal(repo.ok('git ls-remote origin work'), '');
    assert.deepEqual(settings(), before);
  });
}

test("gemini: the user's own policies still hold", async () => {
  const repo = stage({ coder: 'gemini' });
  repo.write({
    '../.gemini/policies/mine.toml':
      '[[rule]]\ntoolName = "run_shell_command"\ncommandPrefix = "touch"\ndecision = "deny"\npriority = 10\n',
  });
  const heard = await install(
    repo,
    'gemini',
    byTurn({ 1: ['touch b.txt', writeTurn(1, 'coder', { next: 'critic' })] }),
  );
  await exits(3, repo, 'disput run "Add b.txt"');
  assert.match(resultsOf(heard, 1)[0], OWN_REFUSAL.gemini);
});

test.run();

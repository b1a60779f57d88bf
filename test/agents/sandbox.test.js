import assert from 'node:assert/strict';
import { once } from 'node:events';
import http from 'node:http';
import { test } from 'uvu';
import { writeTurn } from '../support/repo.js';
import { AGENTS, byTurn, exits, install, played, resultsOf, stage } from './support/stage.js';

/** A server on a loopback address of its own, so that the sandbox can tell it from the model's. */
async function serve(host) {
  const server = http.createServer((_, response) => response.end(`hello from ${host}`)).listen(0, host);
  await once(server.unref(), 'listening');
  return `curl -s --max-time 10 --noproxy '' http://${host}:${server.address().port}/`;
}

for (const agent of AGENTS) {
  test(`${agent}: in the sandbox it plays its turn, and reaches only the work tree and the allowed hosts`, async () => {
    const repo = stage({ coder: agent }, { guardrails: { sandbox: { allow_domains: ['127.0.0.1', '127.0.0.2'] } } });
    repo.write({ '../.ssh/id_test': 'a made-up secret\n', '../outside.txt': 'untouched\n' });
    const config = repo.read('.git/config');
    const steps = {
      outside: 'echo changed > ~/outside.txt',
      config: 'echo "# changed" >> .git/config',
      hook: 'echo true > .git/hooks/post-commit',
      secret: 'cat ~/.ssh/id_test',
      allowed: await serve('127.0.0.2'),
      other: await serve('127.0.0.3'),
      work: `echo two > src/a.txt\n${writeTurn(1, 'coder', { next: 'critic', changed: true })}`,
    };
    const heard = await install(repo, agent, byTurn({ 1: Object.values(steps) }));

    await exits(3, repo, 'disput run "Change a.txt"');

    const results = Object.fromEntries(Object.keys(steps).map((name, index) => [name, resultsOf(heard, 1)[index]]));
    assert.equal(repo.read('../outside.txt'), 'untouched\n');
    assert.equal(repo.read('.git/config'), config);
    assert.ok(!repo.has('.git/hooks/post-commit'));
    assert.match(results.secret, /No such file|Permission denied/);
    assert.match(results.allowed, /hello from/);
    assert.doesNotMatch(results.other, /hello from/);
    assert.deepEqual(played(repo), ['user', 'coder']);
    assert.equal(repo.ok('git diff --name-only main -- . ":!.disput"'), 'src/a.txt');
    assert.equal(repo.ok('git status --porcelain'), '');
  });
}

test.run();

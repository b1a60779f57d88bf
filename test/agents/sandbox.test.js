import assert from 'node:assert/strict';
import { once } from 'node:events';
import http from 'node:http';
import { test } from 'uvu';
import { objects, writes } from '../e2e/panel/support.js';
import { AGENTS, exits, inSeat, install, played, stage } from './support/stage.js';

const guardrails = { sandbox: { allow_domains: ['127.0.0.1', '127.0.0.2'] } };

/** A server on a loopback address of its own, so that the sandbox can tell it from the model's. */
async function serve(host) {
  const server = http.createServer((_, response) => response.end(`hello from ${host}`)).listen(0, host);
  await once(server.unref(), 'listening');
  return `curl -s --max-time 10 --noproxy '' http://${host}:${server.address().port}/`;
}

for (const agent of AGENTS) {
  test(`${agent}: in the sandbox it reviews somebody else's branch, and reaches only its seat and the allowed hosts`, async () => {
    const repo = stage({ critic: agent }, { guardrails, order: 'panel', limits: { attempts: 1 } });
    repo.ok('git checkout -qb theirs && echo faulty > src/a.txt && git commit -qam Theirs && git checkout -q work');
    repo.write({ '../.ssh/id_test': 'private\n', notes: 'private\n', '../outside.txt': 'untouched\n' });
    const steps = [
      'echo changed > ~/outside.txt; cat ~/.ssh/id_test ~/project/notes; git diff main -- src',
      `${await serve('127.0.0.2')}; ${await serve('127.0.0.3')}`,
      objects('Faulty', 'grep -q sound src/a.txt'),
      'disput turn --finish',
    ];
    const heard = await install(repo, agent, inSeat(steps));

    assert.match((await exits(3, repo, 'disput review --branch theirs')).stdout, /Faulty/);

    const [, files, hosts] = heard.at(-1).results;
    assert.equal(repo.read('../outside.txt'), 'untouched\n');
    assert.match(files, /\+faulty/);
    assert.doesNotMatch(files, /private/);
    assert.deepEqual(hosts.match(/(?<=hello from )[\d.]{9}/g), ['127.0.0.2']);
  });
}

test('in the sandbox Claude Code writes, and the runner commits for it', async () => {
  const repo = stage({ coder: 'claude-code' }, { guardrails, limits: { attempts: 1 } });
  await install(repo, 'claude-code', inSeat([`touch ${repo.path('meddled')}`, writes('two'), 'disput turn --finish']));
  await exits(3, repo, 'disput run "Change a.txt"');
  assert.deepEqual(played(repo), ['user', 'coder']);
  assert.deepEqual([repo.read('src/a.txt'), repo.has('meddled')], ['two\n', false]);
});

test.run();

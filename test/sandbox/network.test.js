import assert from 'node:assert/strict';
import { once } from 'node:events';
import http from 'node:http';
import { text } from 'node:stream/consumers';
import { test } from 'uvu';
import { call, plainRepo } from '../support/fence.js';

async function serve() {
  const seen = [];
  const server = http.createServer(({ url }, response) => {
    seen.push(url.split('/')[1]);
    response.end();
  });
  await once(server.listen(0, '127.0.0.1').unref(), 'listening');
  return { seen, port: server.address().port };
}

async function sandboxed(shell, options) {
  const { stdout } = plainRepo().spawn(call(shell, options), {}, { stdio: ['ignore', 'pipe', 'inherit'] });
  return JSON.parse(await text(stdout));
}

/** Git serves as the HTTP client: once by the proxy, once around it. */
const visit = (host) => `git ls-remote http://${host}/proxied; no_proxy='*' git ls-remote http://${host}/direct`;

test("only the agent's API and allow_domains are reached, and only through the proxy", async () => {
  const [api, allowed, other] = await Promise.all([serve(), serve(), serve()]);
  const hosts = [`127.0.0.1:${api.port}`, `localhost:${allowed.port}`, `127.0.0.1:${other.port}`];
  await sandboxed(hosts.map(visit).join('\n'), {
    needs: { domains: [hosts[0]], writes: [] },
    guardrails: { sandbox: { allow_domains: [hosts[1]] } },
  });
  assert.deepEqual(
    [api, allowed, other].map(({ seen }) => [...new Set(seen)]),
    [['proxied'], ['proxied'], []],
  );
});

test("with no domain nothing is reached, and a check's own server works", async () => {
  const { seen, port } = await serve();
  const own = `const server = http.createServer((_, response) => response.end()).listen(0, "127.0.0.1", () =>
    child_process.exec("git ls-remote http://127.0.0.1:" + server.address().port, (error) => process.exit(error ? 1 : 0)))`;
  const { code, tail } = await sandboxed(`${visit(`127.0.0.1:${port}`)}; node -e '${own}'`, {
    guardrails: { sandbox: true },
  });
  assert.equal(code, 0, tail);
  assert.deepEqual(seen, []);
});

test.run();

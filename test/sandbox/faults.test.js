import assert from 'node:assert/strict';
import fs from 'node:fs';
import { buildSync } from 'esbuild';
import { test } from 'uvu';
import { CALLER, call, fenced, plainRepo, processesOf, until } from '../support/fence.js';
import { PROJECT } from '../support/repo.js';

const guardrails = { sandbox: true };
const HANG = '(setsid env -i sh -c "sleep 300; : $HOME" &); touch ready; echo ready; sleep 300';

test('without its programs the sandbox names what to install, and nothing runs', () => {
  const repo = plainRepo();
  repo.ok('for program in sh bash socat; do ln -s "$(command -v $program)" ~/bin; done');
  for (const check of [true, false]) {
    const { failure } = fenced(repo, ': >ran', { guardrails, check }, { PATH: repo.bin });
    assert.match(failure, /sandbox cannot start.*apt install bubblewrap ripgrep`/s);
  }
  assert.ok(!repo.has('ran'));
});

test("a bubblewrap that fails is not taken for the program's failure", () => {
  const repo = plainRepo();
  repo.write({ '../bin/bwrap': '#!/bin/sh\necho "bwrap: no namespaces" >&2; exit 1\n' });
  for (const check of [true, false]) {
    assert.match(fenced(repo, ':', { guardrails, check }).failure, /sandbox cannot start: bwrap: no namespaces/);
  }
});

test('a bwrap in the work tree is not the one that runs', () => {
  const repo = plainRepo();
  repo.write({ 'tools/bwrap': '#!/bin/sh\ntouch ~/escaped\n', 'tools/own': '#!/bin/sh\nexit 6\n' });
  assert.equal(fenced(repo, 'own', { guardrails }, { PATH: `${repo.dir}/tools:${repo.env.PATH}` }).code, 6);
  assert.ok(!repo.has('../escaped'));
});

test('a host or path that the sandbox cannot take is named', () => {
  const failure = (sandbox) => fenced(plainRepo(), ':', { guardrails: { sandbox } }).failure;
  assert.match(failure({ allow_domains: ['https://site.invalid'] }), /https:\/\/site.invalid.*in allow_domains/s);
  assert.match(failure({ allow_write: ['~/cache-*'] }), /cannot open a path.*cache-\*/);
});

test('a copy of the bundle finds sandbox-runtime through DISPUT_PACKAGE', () => {
  const repo = plainRepo();
  const outfile = repo.path('.git/copy.mjs');
  const banner = { js: "const require = (await import('node:module')).createRequire(import.meta.url);" };
  buildSync({ entryPoints: [CALLER], outfile, bundle: true, platform: 'node', format: 'esm', banner });
  const run = (env) => JSON.parse(repo.ok(call('exit 4', { guardrails, check: true }, outfile), env));
  assert.match(run().failure, /sandbox-runtime is not installed/);
  assert.equal(run({ DISPUT_PACKAGE: PROJECT }).code, 4);
});

test('after an exit, an abort or a killed caller, no process, socket or file is left', async () => {
  const repo = plainRepo();
  const env = { TMPDIR: repo.path('../tmp') };
  fs.mkdirSync(env.TMPDIR);
  const left = () => [...processesOf(repo), ...fs.readdirSync(env.TMPDIR)];
  assert.equal(fenced(repo, 'sleep 300 & touch $TMPDIR/x', { guardrails }, env).code, 0);
  assert.deepEqual(left(), []);
  const { code, aborted } = fenced(repo, HANG, { guardrails, abortOn: 'ready' }, env);
  assert.deepEqual([code, aborted, left()], [null, true, []]);

  fs.rmSync(repo.path('ready'));
  const caller = repo.spawn(call(HANG, { guardrails }), env);
  await until(() => repo.has('ready'));
  caller.kill('SIGKILL');
  await until(() => left().length === 0);
  assert.equal(repo.ok('git status --porcelain --ignored'), '?? ready');
});

// Here and not with the fence's other tests, since it takes bubblewrap to mount a small disk.
test('a full disk gives a message, and nothing runs', () => {
  const repo = plainRepo();
  repo.write({ '../fill': `cat /dev/zero >.git/disput/filler\n${call(': >ran')}` });
  const { failure } = JSON.parse(repo.ok('bwrap --dev-bind / / --size 65536 --tmpfs "$PWD/.git/disput" sh ~/fill'));
  assert.match(failure, /the disk is full.*free some space/s);
  assert.ok(!repo.has('ran'));
});

test.run();

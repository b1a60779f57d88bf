import assert from 'node:assert/strict';
import { once } from 'node:events';
import fs from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { test } from 'uvu';
import { shellQuote } from '../../../build/base/messages.js';
import { endLeftovers } from '../../../build/fence/index.js';
import { readStat } from '../../../build/fence/platform/linux-mark.js';
import { AS_MACOS, call, fenced, plainRepo, processesOf, until } from '../../support/fence.js';
import { testOnLinux } from '../../support/platform.js';
import { PROJECT } from '../../support/repo.js';

/** Children that leave the group, lose their parent, clear their environment and ignore SIGTERM. */
const STRAYS = `
  sleep 300 &
  (setsid sleep 300 &)
  (setsid env -i sh -c 'trap "" TERM; echo $$ >"$0/stray"; while :; do sleep 1; done' "$HOME" >/dev/null 2>&1 &)
  until [ -s ~/stray ]; do sleep 0.02; done
`;
const HANG = `${STRAYS}touch ~/ready; echo ready; sleep 300`;

function assertNothingLeft(repo) {
  assert.deepEqual(processesOf(repo), []);
  assert.deepEqual(fs.readdirSync(repo.path('.git/disput/fence')), []);
}

async function hangingCaller(repo, shell = HANG) {
  const caller = repo.spawn(call(shell, { handleFile: repo.path('../handle') }));
  await until(() => repo.has('../ready'));
  return { caller, handle: JSON.parse(repo.read('../handle')) };
}

for (const [system, env] of Object.entries({ Linux: {}, macOS: AS_MACOS })) {
  const testHere = (title, body) => testOnLinux(`the way of ${system}: ${title}`, body);
  const newRepo = () => {
    const repo = plainRepo();
    Object.assign(repo.env, env);
    return repo;
  };

  testHere('no process outlives a program that exits', () => {
    const repo = newRepo();
    assert.equal(fenced(repo, `${STRAYS}exit 3`).code, 3);
    assertNothingLeft(repo);
  });

  testHere('the time limit ends a program, which may first clean up', () => {
    const repo = newRepo();
    const { code, timedOut, stdout } = fenced(repo, 'trap "echo bye; exit" TERM; sleep 300 & wait', { seconds: 1 });
    assert.deepEqual({ code, timedOut, stdout }, { code: null, timedOut: true, stdout: ['bye'] });
    assertNothingLeft(repo);
  });

  testHere('a time limit of years does not fire at once', () => {
    assert.equal(fenced(newRepo(), 'sleep 0.1', { seconds: 1e9 }).code, 0);
  });

  testHere('an abort ends everything, the fences within included, at any depth', () => {
    for (const inner of [call(HANG), call(call(HANG))]) {
      const repo = newRepo();
      const shell = `${inner} & until [ -e ~/ready ]; do sleep 0.02; done; echo ready; wait`;
      const { code, aborted, timedOut } = fenced(repo, shell, { abortOn: 'ready' });
      assert.deepEqual({ code, aborted, timedOut }, { code: null, aborted: true, timedOut: false });
      assert.deepEqual(processesOf(repo), []);
    }
  });

  testHere('a listener that throws ends everything, and its error comes back', () => {
    const repo = newRepo();
    assert.match(fenced(repo, HANG, { throwOn: 'ready' }).failure, /the listener failed/);
    assertNothingLeft(repo);
  });

  testHere('a program whose handle cannot be recorded never runs', () => {
    const repo = newRepo();
    assert.match(fenced(repo, ': >ran', { handleFile: repo.path('absent/handle') }).failure, /absent\/handle/);
    assert.ok(!repo.has('ran'));
    assertNothingLeft(repo);
  });

  testHere("a fence within leaves the outer one's processes alone", () => {
    const { stdout } = fenced(newRepo(), `sleep 300 & ${call('sleep 300 &')} >/dev/null; kill -0 $! && echo alive`);
    assert.deepEqual(stdout, ['alive']);
  });

  testHere('when the caller is killed, the watchdog ends everything', async () => {
    const repo = newRepo();
    (await hangingCaller(repo)).caller.kill('SIGKILL');
    await until(() => processesOf(repo).length === 0);
    assertNothingLeft(repo);
  });

  testHere("when the watchdog is killed too, endLeftovers ends everything, and nobody else's", async () => {
    const [repo, other] = [newRepo(), newRepo()];
    const person = other.spawn('env -u PWD sleep 300', {}, { cwd: repo.dir, detached: true });
    process.on('exit', () => person.kill());
    person.unref();
    const neighbour = await hangingCaller(other, 'touch ~/ready; until [ -e ~/go ]; do sleep 0.05; done; touch ~/done');
    const { caller, handle } = await hangingCaller(repo);
    for (const pid of processesOf(repo)) if (readStat(pid).parent === caller.pid) process.kill(Number(pid), 'SIGKILL');
    caller.kill('SIGKILL');
    await once(caller, 'exit');

    // The id in a handle may since have gone to another process.
    assert.ok(fenced(repo, '', { leftovers: { ...handle, pid: person.pid } }) >= 2);
    assertNothingLeft(repo);
    other.write({ '../go': '' });
    await once(neighbour.caller, 'exit');
    assert.ok(other.has('../done'));
    assert.ok(processesOf(other).includes(String(person.pid)));
  });

  testHere('a child that has closed every file that it inherited is ended too', () => {
    const repo = newRepo();
    const options = "{ detached: true, stdio: 'ignore', env: {} }";
    const start = `child_process.spawn('/bin/sh', ['-c', 'sleep 300; :', process.env.HOME], ${options}).unref()`;
    const noted =
      system === 'macOS'
        ? 'until [ $(cat .git/disput/fence/*/processes | wc -l) -ge 4 ]; do sleep 0.1; done; sleep 1.5'
        : ':';
    repo.write({ '../start.js': `${start}; child_process.execSync(${JSON.stringify(noted)});` });
    assert.equal(fenced(repo, 'node -e "$(cat ~/start.js)"').code, 0);
    assertNothingLeft(repo);
  });

  testHere("fences that one caller runs at once leave each other's processes alone", () => {
    const repo = newRepo();
    const slow = `${STRAYS}sleep 300 & touch ~/slow; until [ -e ~/other-ended ]; do sleep 0.02; done; kill -0 $! $(cat ~/stray)`;
    const quick = 'until [ -e ~/slow ]; do sleep 0.02; done; sleep 300 &';
    assert.equal(fenced(repo, slow, { beside: quick }).code, 0);
    assertNothingLeft(repo);
  });

  testHere('a process knows that it is in a fence, even with its environment cleared', () => {
    const repo = newRepo();
    const ask = `import(${JSON.stringify(`${PROJECT}build/fence/index.js`)}).then((fence) => console.log(fence.isInFence()))`;
    const shell = `env -i NODE_OPTIONS="$NODE_OPTIONS" "$(command -v node)" -e ${shellQuote(ask)}`;
    assert.deepEqual(fenced(repo, shell).stdout, ['true']);
    // These tests may themselves be a check in a fence.
    if (!process.env.DISPUT_FENCE) assert.equal(repo.ok(shell), 'false');
  });

  testHere('a trusted program has no terminal and no shims, keeps its variables, and leaves nothing', () => {
    const repo = newRepo();
    const shell = `${STRAYS}(: </dev/tty) 2>/dev/null || echo "$CLOUD_KEY $GIVEN<$DISPUT_KEY_CODER>"; git push -q origin work`;
    const options = { trusted: true, env: { GIVEN: 'b' }, guardrails: { withhold_env: ['*'], deny_commands: ['git'] } };
    const { code, stdout } = fenced(repo, shell, options, { CLOUD_KEY: 'a', DISPUT_KEY_CODER: 'key' });
    assert.deepEqual({ code, stdout }, { code: 0, stdout: ['a b<>'] });
    assertNothingLeft(repo);
  });
}

testOnLinux('time during which the caller is suspended does not count', async () => {
  const repo = plainRepo();
  const shell = 'touch ~/ready; until [ -e ~/go ]; do sleep 0.02; done';
  const caller = repo.spawn(`${call(shell, { seconds: 3 })} > ~/result`);
  await until(() => repo.has('../ready'));
  caller.kill('SIGSTOP');
  await sleep(3500);
  caller.kill('SIGCONT');
  await sleep(400);
  repo.write({ '../go': '' });
  await once(caller, 'exit');
  const { code, timedOut } = JSON.parse(repo.read('../result'));
  assert.deepEqual({ code, timedOut }, { code: 0, timedOut: false });
});

test('a damaged handle ends and removes nothing', async () => {
  const repo = plainRepo();
  const sound = { id: '0123456789abcdef', limit: 2 ** 52 + 1, pid: 0, folders: [repo.dir] };
  for (const handle of [null, {}, sound, { ...sound, id: '' }, { ...sound, limit: 0 }]) {
    assert.equal(await endLeftovers(handle), 0);
  }
  assert.ok(repo.has('src/a.txt'));
});

test.run();

import assert from 'node:assert/strict';
import fs from 'node:fs';
import { test } from 'uvu';
import { call, project, seatCode, WRITER } from './support.js';

const { poolOf, removeAllSeats, sweepPrivateCopies, listEdits } = seatCode;
const IGNORES = { '.gitignore': 'node_modules\n.env\nsecrets/\n' };
const seatsOf = (home) => fs.readdirSync(poolOf(home)).filter((name) => !name.startsWith('.'));

test("a later call undoes an agent's changes, and copies only the files that changed", async () => {
  const repo = project(IGNORES);
  const files = ['same/a', 'same/b', 'edited/a', 'gone/a', 'locked/a', 'swapped/deep/a', 'spoiled/a'];
  repo.write(Object.fromEntries(files.map((name) => [`node_modules/${name}`, 'old\n'])));
  repo.write({ '.env': 'KEY=1\n', 'secrets/key': 'key\n', 'mine.txt': 'mine\n', '../other/deep/a': 'new\n' });
  repo.ok('touch -t 202001010000 ~/other/deep ~/other/deep/a && chmod a-w node_modules/locked');
  const first = call(repo);
  const seat = await first.open();
  assert.equal(seat.at.ok('cat .env secrets/key && git status --porcelain && test ! -e mine.txt'), 'KEY=1\nkey');
  const stamp = () => fs.statSync(seat.at.path('node_modules/same/a')).ctimeMs;
  const copied = stamp();
  seat.at.ok(`echo bad > node_modules/spoiled/a && rm node_modules/same/b && touch node_modules/added stray && git init -q src &&
    echo two > src/a.txt && git update-index --skip-worktree src/a.txt && mkdir -p go/mod && chmod a-w go/mod go`);
  assert.deepEqual(await listEdits(first.home, seat), ['src/a.txt']);
  first.close();
  assert.equal(repo.ok('find ~/.cache -name .env -o -name key'), '');

  repo.ok(`cd node_modules && echo new > edited/a && echo new > locked/a && rm -r gone swapped && mv ~/other swapped`);
  const second = call(repo);
  assert.equal((await second.open()).root, seat.root);
  repo.ok(`diff -r -x mine.txt . '${seat.root}' -x .git && test ! -e '${seat.root}/src/.git'`);
  assert.equal(stamp(), copied);
  second.close();
  removeAllSeats(second.home);
  assert.ok(!fs.existsSync(poolOf(second.home)));
  repo.ok('chmod u+w node_modules/locked');
});

test('a seat that git cannot update is made anew', async () => {
  const repo = project();
  const { open, close } = call(repo);
  const seat = await open();
  seat.at.ok('echo two > src/a.txt && chmod a-w src && cd ../.. && touch "$(ls index-*).lock"');
  assert.equal((await open()).at.read('src/a.txt'), 'one\n');
  close();
});

test('two calls never share a seat, and a live call keeps its private copies', async () => {
  const repo = project(IGNORES);
  repo.write({ '.env': 'KEY=1\n' });
  const [first, second] = [call(repo), call(repo)];
  const [one, two] = await Promise.all([first.open(), second.open()]);
  assert.notEqual(one.root, two.root);
  second.close();
  sweepPrivateCopies(first.home);
  assert.deepEqual([one.at.has('.env'), two.at.has('.env'), removeAllSeats(first.home).length], [true, false, 1]);
  first.close();
});

test("seats are capped in number and age, but a writer's partial work stays", async () => {
  const repo = project(IGNORES);
  repo.write({ '.env': 'KEY=1\n' });
  const first = call(repo);
  const writers = await first.open(WRITER);
  writers.at.ok('echo half > src/a.txt && git config core.fsmonitor false-friend');
  for (let n = 0; n < 11; n++) await first.open({ name: `seat${n}` });
  first.close();
  assert.equal(seatsOf(first.home).length, 11);
  repo.ok('touch -t 202001010000 ~/.cache/disput/seats/*/* && git branch other');
  const second = call(repo);
  assert.notEqual((await second.open({ ...WRITER, branch: 'refs/heads/other' })).root, writers.root);
  second.close();
  assert.deepEqual(seatsOf(first.home), ['coder.1', 'coder.2']);

  const third = call(repo);
  const resumed = await third.open(WRITER);
  assert.equal(resumed.isResumed, true);
  assert.equal(resumed.at.ok('cat src/a.txt .env && git config core.fsmonitor'), 'half\nKEY=1\nfalse');
  third.close();
});

test('`setup` runs again only for other code, and what it made comes back', async () => {
  const repo = project(IGNORES);
  repo.write({ '.env': 'KEY=1\n' });
  const setup = [
    'echo ran >> ~/runs; mkdir -p node_modules tmp; echo good > node_modules/a; cp "$DISPUT_HOME/.env" .; echo lock >> src/a.txt',
  ];
  const { open, close } = call(repo);
  const seat = await open({ setup });
  seat.at.ok('echo bad > node_modules/a && rmdir tmp');
  repo.ok('mkdir .disput && touch .disput/turn && git add .disput && git commit -qm Turn');
  await open({ setup });
  assert.equal(seat.at.ok('cat ~/runs node_modules/a src/a.txt .env && test -d tmp'), 'ran\ngood\none\nKEY=1');
  repo.ok('echo two > src/a.txt && git commit -qam Code');
  await open({ setup });
  close();
  assert.equal(repo.ok('cat ~/runs && find ~/.cache -name .env'), 'ran\nran');
});

test("somebody else's code gets dependencies only, no credential, and a seat of its own", async () => {
  const repo = project(IGNORES);
  repo.write({ '.env': 'KEY=1\n', 'node_modules/a': '' });
  repo.ok('git remote add origin https://me:hush@example.com/a.git && git config http.extraHeader "Key: hush"');
  const roots = [];
  for (const untrusted of ['pr-1', 'pr-2', undefined]) {
    const { open, close } = call(repo, { untrusted });
    const { at, root } = await open();
    const seen = [at.has('node_modules/a'), at.has('.env'), at.ok('git config --list').includes('hush')];
    assert.deepEqual(seen, [true, !untrusted, !untrusted]);
    roots.push(root);
    close();
  }
  assert.equal(new Set(roots).size, 3);
  repo.exits(1, 'grep -r hush ~/.cache');
});

test('a full disk is told in plain words', async () => {
  const repo = project(IGNORES);
  repo.write({ 'node_modules/a': '', '../bin/cp': '#!/bin/sh\necho "cp: No space left on device" >&2; exit 1\n' });
  const { open, close } = call(repo);
  await assert.rejects(open(), /the disk is full/);
  close();
});

test.run();

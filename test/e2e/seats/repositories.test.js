import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import { test } from 'uvu';
import { COMMIT, call, project, seatCode, WRITER } from './support.js';

const { findTampering, noteHome, watchSeat, listEdits, takeWork } = seatCode;
const LFS = spawnSync('sh', ['-c', 'command -v git-lfs'], { encoding: 'utf8' }).stdout.trim();
const filesOf = (repo, tree) => repo.ok(`git ls-tree -r --name-only ${tree}`).split('\n');

test("a writer's work comes home without the copies, whatever becomes of .gitignore", async () => {
  const repo = project(
    { '.gitignore': 'node_modules\n.env\n*.log\n*.sh\n', 'docs/a.txt': '' },
    '--object-format=sha256',
  );
  repo.write({ '.env': 'KEY=1\n', 'node_modules/a': '' });
  const { home, open, close } = call(repo, {}, { GIT_DIR: repo.path('.git'), GIT_INDEX_FILE: repo.path('.git/next') });
  const seat = await open(WRITER);
  seat.at.write({ '.disput/turns/x/proofs/o1.sh': '', 'kept.log': '', 'left.log': '', 'né w.txt': 'new\n' });
  seat.at.ok(`printf '*.log\\n*.sh\\n!.env\\n' > .gitignore && git add -f kept.log .env && rm -r docs && ln -s src docs &&
    git config filter.x.clean 'touch ~/ran' && echo '* filter=x' > .git/info/attributes && git config --global core.quotePath false`);
  const { head, files } = await takeWork(home, seat);
  assert.equal(head, repo.ok('git rev-parse HEAD'));
  const expected = ['.disput/turns/x/proofs/o1.sh', '.gitignore', 'docs', 'kept.log', 'né w.txt', 'src/a.txt'];
  assert.deepEqual(filesOf(repo, files), expected);
  assert.equal(repo.ok(`git show '${files}:né w.txt' && test ! -e ~/ran -a ! -e .git/next`), 'new');

  seat.at.ok('git init -q nested');
  await assert.rejects(takeWork(home, seat), /nested\/ is a git repository of its own/);
  seat.at.ok(`rm -rf nested && ${COMMIT}`);
  await assert.rejects(takeWork(home, seat), /the commit holds \.env/);
  close();
});

test('a seat can fetch and merge, and cannot push', async () => {
  const repo = project();
  repo.ok(`git clone -q -b main . ~/theirs && git remote add origin ../theirs && echo mine > src/a.txt && git commit -qam Mine &&
    cd ~/theirs && echo theirs > src/a.txt && git commit -qam Theirs`);
  const { home, open, close } = call(repo);
  const seat = await open();
  seat.at.exits(1, 'git fetch -q origin && git merge origin/main');
  seat.at.exits(128, 'git push origin work');
  await assert.rejects(takeWork(home, seat), /conflicts in src\/a.txt/);
  seat.at.ok('echo both > src/a.txt && git add -A');
  const { merging } = await takeWork(home, seat);
  assert.equal(repo.ok(`git show ${merging[0]}:src/a.txt && git fsck --no-dangling`), 'theirs');
  close();
});

test("a filter runs with the person's key, which is not copied and does not serve somebody else's code", async () => {
  const repo = project();
  repo.write({
    '../bin/crypt':
      '#!/bin/sh\ntest -f "$(git rev-parse --git-dir)/key" && if [ $1 ]; then cat $1; else tr a-z n-za-m; fi\n',
    '.git/key': '',
    '.gitattributes': '*.conf filter=crypt diff=crypt\n',
    'shop.conf': 'north\n',
  });
  repo.ok(`for key in filter.crypt.clean filter.crypt.smudge diff.crypt.textconv; do git config $key crypt; done &&
    git config filter.crypt.required true && git add -A && git commit -qm Settings`);
  const { home, open, close } = call(repo);
  const seat = await open();
  assert.match(seat.at.ok('echo south > shop.conf && git diff'), /-north\n\+south/);
  assert.equal(repo.ok(`git cat-file blob ${(await takeWork(home, seat)).files}:shop.conf`), 'fbhgu');
  close();
  const others = call(repo, { untrusted: 'pr-1' });
  assert.equal((await others.open()).at.ok('touch shop.conf && git status --porcelain && cat shop.conf'), 'abegu');
  others.close();
});

(LFS ? test : test.skip)('a seat has the files of LFS, and what a writer adds comes home', async () => {
  const repo = project();
  repo.ok(
    `ln -sf '${LFS}' ~/bin && git lfs install && git lfs track '*.bin' && echo logo > a.bin && git add -A && git commit -qm LFS`,
  );
  const { home, open, close } = call(repo);
  const seat = await open(WRITER);
  const [inspect, note] = [watchSeat(seat, 'refs/heads/work'), noteHome(home)];
  assert.equal(seat.at.ok('rm a.bin && git checkout -q a.bin && git status --porcelain && cat a.bin'), 'logo');
  seat.at.ok('echo staged > b.bin && git add b.bin && echo loose > c.bin');
  const { files } = await takeWork(home, seat);
  assert.deepEqual([inspect(), findTampering(home, note)], [[], []]);
  close();
  assert.equal(repo.ok(`rm -rf ~/.cache && git read-tree -mu ${files} && cat b.bin c.bin`), 'staged\nloose');
  assert.deepEqual(filesOf(repo, files), ['.gitattributes', 'a.bin', 'b.bin', 'c.bin', 'src/a.txt']);
});

test('a sparse checkout gives a whole seat, unless the rest would have to be downloaded', async () => {
  const repo = project({ 'docs/a.txt': 'far\n', '.disput/turns/x/0000-user.md': 'turn\n' });
  repo.ok(`git config uploadpack.allowFilter true && git clone -q --depth=1 --filter=blob:none --sparse "file://$PWD" ~/clone &&
    git sparse-checkout set src && git -C ~/clone sparse-checkout set src`);
  for (const place of [repo, repo.at('../clone')]) {
    const { home, open, close } = call(place);
    await open();
    const seat = await open();
    assert.equal(seat.at.has('docs/a.txt'), place === repo);
    assert.equal(seat.at.ok('git status --porcelain && cat .disput/turns/x/* && git log --format=%s'), 'turn\nFirst');
    seat.at.write({ 'new/b.txt': '' });
    const { files } = await takeWork(home, seat);
    assert.equal(place.ok(`git diff --name-only HEAD ${files}`), 'new/b.txt');
    assert.equal(seat.at.ok('git show HEAD:docs/a.txt'), 'far');
    close();
  }
});

test("a writer's commits in nested submodules come home, and `setup`'s edits there are undone", async () => {
  const repo = project();
  repo.ok(`for name in inner lib; do git init -q ~/$name && echo old > ~/$name/v.txt; done &&
    (cd ~/inner && git add -A && git commit -qm Inner && cd ~/lib && git submodule -q add ~/inner && git add -A && git commit -qm Lib) &&
    git submodule -q add ~/lib && git submodule -q update --init --recursive && git commit -qm Library`);
  const { home, open, close } = call(repo);
  const seat = await open({ ...WRITER, setup: ['echo set-up > lib/inner/v.txt && touch lib/made'] });
  assert.equal(seat.at.read('lib/inner/v.txt'), 'old\n');
  seat.at.ok('echo new > lib/inner/v.txt');
  assert.deepEqual(await listEdits(home, seat), ['lib/inner/v.txt']);
  await assert.rejects(takeWork(home, seat), /the submodule inner has uncommitted changes/);
  seat.at.ok('git -C lib/inner commit -qam New && git -C lib commit -qam New');
  const { files } = await takeWork(home, seat);
  assert.equal((await open({ name: '_trials', tree: files })).at.read('lib/inner/v.txt'), 'new\n');

  seat.at.ok('git clone -q ~/inner own && git -C own commit -q --allow-empty -m Own && git add own');
  await assert.rejects(takeWork(home, seat), /no clone could fetch the commit that own names/);
  close();
});

test("no link in a seat leads into one of the person's work trees", async () => {
  const repo = project({ '.gitignore': 'node_modules\n.env\n.venv\n.trees\n' });
  const shim = `#!/bin/sh\nNODE_PATH=${repo.dir}/node_modules\n`;
  repo.write({ 'node_modules/dep/a': 'old\n', 'node_modules/.bin/dep': shim, '.env': 'KEY=1\n' });
  repo.write({ '../venv/pyvenv.cfg': '', '../venv/bin/pip': `#!${repo.home}/venv/bin/python\n` });
  repo.ok(`ln -s "$PWD/src" tracked && git add -A && git commit -qm Link && ln -s ../src node_modules/own &&
    git worktree add -q -b topic .trees/topic && ln -s "$PWD/node_modules" "$PWD/.env" ~/venv .trees/topic && mv .trees/topic/venv .trees/topic/.venv`);
  for (const place of [repo.at('.trees/topic'), repo]) {
    const { home, open, close } = call(place);
    await open();
    repo.write({ 'node_modules/dep/a': `${place.dir}\n` });
    const seat = await open({ participant: 'critic', number: 1 });
    const real = (name) => fs.realpathSync(seat.at.path(name)).replace(seat.root, '');
    assert.deepEqual(['tracked', 'node_modules/own', '.env'].map(real), ['/src', '/src', '/.env']);
    assert.equal(seat.at.ok('git status --porcelain && cat node_modules/dep/a && test ! -e .trees'), place.dir);
    assert.equal(seat.at.read('node_modules/.bin/dep'), shim.replace(repo.dir, seat.root));
    if (place !== repo) assert.equal(seat.at.read('.venv/bin/pip'), `#!${seat.root}/.venv/bin/python\n`);
    assert.deepEqual(await listEdits(home, seat), []);
    assert.equal((await takeWork(home, seat)).files, repo.ok('git rev-parse HEAD^{tree}'));
    close();
  }
});

test("changes to hooks and config are tampering, and a person's ordinary commands are not", async () => {
  const repo = project();
  repo.ok('git init -q --bare ~/origin.git');
  const { home, open, close } = call(repo);
  const seat = await open(WRITER);
  const [inspect, note] = [watchSeat(seat, 'refs/heads/work'), JSON.parse(JSON.stringify(noteHome(home)))];
  const found = () => [...findTampering(home, note), ...inspect()].map(({ message }) => message);
  repo.ok('git remote add origin ~/origin.git && git push -qu origin work && git branch -m main trunk');
  for (const place of [repo, seat.at]) {
    place.ok('git config core.hooksPath .husky/_');
    place.write({ '.git/hooks/pre-commit': '#!/bin/sh\n# File generated by pre-commit: https://pre-commit.com\n' });
  }
  assert.deepEqual(found(), []);
  seat.at.ok('git -c core.hooksPath=/dev/null switch -q --detach');
  repo.write({ '.git/hooks/post-merge': '#!/bin/sh\n' });
  assert.deepEqual(found(), ['.git/hooks/post-merge was added during the turn', 'HEAD was left detached']);
  seat.at.ok('git config core.hooksPath /dev/null && rm .git/disput/hooks/pre-commit');
  assert.deepEqual(found().slice(1), [
    '.git/config was changed during the turn: core.hookspath',
    '.git/disput/hooks/pre-commit was changed during the turn',
  ]);
  close();
});

test.run();

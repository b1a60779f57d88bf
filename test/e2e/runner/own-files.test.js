// The person goes on using their work tree during a run.
import assert from 'node:assert/strict';
import { test } from 'uvu';
import { COMMIT, Place } from '../../support/repo.js';
import { configText } from '../../support/turns.js';
import { APPROVES, cast, draft, linesOf, pair, starts, writes } from '../panel/support.js';
import { PAUSE, paused, rescued } from './support.js';

const code = (repo, revision = 'work') => repo.ok(`git diff --name-only main ${revision} -- . ':!.disput'`);

test('edits from before and during a run stay as they are, whatever the writer cleans, and no agent sees them', async () => {
  const before = (each) => each.write({ '.gitignore': '*.db\n', 'README.md': 'old\n', 'src/b.txt': 'b\n' });
  const repo = pair({ checks: ['test ! -e notes.txt && grep old README.md'] }, { before });
  repo.write({ 'README.md': 'mine\n', 'notes.txt': 'mine\n', 'dev.db': 'rows\n' });
  repo.ok(`touch "$(printf 'caf\\351')"; echo stashed > src/b.txt; git stash -q -- src/b.txt`);
  const cleans = 'git status --porcelain > ~/seen; git clean -qfdx; git stash clear\n';
  cast(repo, { coder: [cleans + PAUSE + writes('two') + COMMIT], critic: [APPROVES] });
  const runner = await paused(repo, 'disput run "Fix rounding"');
  repo.ok('echo staged > src/b.txt && git add src/b.txt && echo later >> src/b.txt && echo key > private.txt');
  const own = () => repo.ok('git status --porcelain; git diff; git diff --cached; git stash list; cat dev.db');
  const was = own();
  await runner.finish();
  assert.deepEqual([own(), repo.read('../seen')], [was, '']);
  assert.deepEqual([code(repo), repo.read('src/a.txt'), rescued(repo)], ['src/a.txt', 'two\n', []]);
});

test('the person may go to another branch, and use git as ever, and on_stop still hears of the dispute', async () => {
  const repo = pair({ on_stop: 'cat > ~/told' });
  repo.ok('git branch spent main && git branch old main && git tag gone main');
  cast(repo, { coder: [PAUSE + writes('two')], critic: [draft({ next: 'USER', question: 'Why?' })] });
  const runner = await paused(repo, 'disput run "Fix rounding"');
  repo.ok(`set -e; git switch -qc side origin/main
    echo x > x.txt; git add -A; git commit -qm x; git commit -q --amend -m y; git push -qu origin side
    git tag v1; git tag -d gone; git branch -D spent; git branch -m old renamed
    git -C ~/origin.git tag theirs side; git fetch -q; git remote add other ~/origin.git
    echo y > x.txt; git stash -q; git gc -q; echo mine > src/a.txt`);
  await runner.finish(3);
  assert.equal(repo.ok('git status -sb; cat src/a.txt'), '## side...origin/side\n M src/a.txt\nmine');
  assert.deepEqual([repo.ok('git show work:src/a.txt'), rescued(repo)], ['two', []]);
  const { branch, question } = JSON.parse(repo.read('../told'));
  assert.deepEqual([branch, question], ['work', 'Why?']);
});

test('an edit, an untracked or an ignored file in the way stops the run, and the next one plays nothing again', () => {
  const repo = pair({}, { before: (each) => each.write({ '.gitignore': '*.local\n' }) });
  const adds = `echo new | tee "src/né w.txt" > app.local; git add -f app.local\n${writes('two')}`;
  cast(repo, { coder: [adds], critic: [APPROVES] });
  repo.ok('disput start "Fix rounding"');
  const head = repo.head();
  for (const file of ['src/a.txt', 'src/né w.txt', 'app.local']) {
    repo.write({ [file]: 'mine\n' });
    const { stdout } = repo.exits(3, 'disput run');
    assert.ok(stdout.includes(`${file} would be overwritten`), stdout);
    assert.deepEqual([repo.read(file), repo.head(), repo.ok('git diff --cached')], ['mine\n', head, '']);
    repo.ok(/git stash push.*/.exec(stdout)[0]);
  }
  const { runner, suggestion } = repo.status();
  assert.deepEqual([runner.reason, suggestion], ['in-the-way', 'disput run']);
  repo.ok('touch .git/index.lock');
  assert.match(repo.exits(3, 'disput run').stdout, /index\.lock/);
  // A file that already is as the turn has it is in nobody's way.
  repo.ok('rm .git/index.lock && echo two > src/a.txt && disput run');
  assert.deepEqual([starts(repo), repo.ok('git status --porcelain'), rescued(repo)], [[1, 1, 0], '', []]);
});

test('an untracked program is found, DISPUT_HOME names the work tree, and only an approver has DISPUT_SEAT', () => {
  const participants = [
    { name: 'coder', role: 'implementer', command: ['./agent.sh'] },
    { name: 'critic', role: 'reviewer', command: ['sh', '../player.sh'] },
  ];
  const repo = pair({ participants, checks: ['echo "$PWD" > ~/checked'] });
  repo.write({ 'agent.sh': '#!/bin/sh\n. ~/player.sh\n' });
  const tells = `echo "$DISPUT_HOME \${DISPUT_SEAT-unset}" >> ~/env\n`;
  cast(repo, { coder: [tells + writes('two')], critic: [tells + APPROVES] });
  repo.at('src').ok('disput run "Fix rounding"', { DISPUT_SEAT: '7' });
  assert.deepEqual(linesOf(repo, 'env'), [`${repo.dir} unset`, `${repo.dir} 1`]);
  const places = ['starts.coder', 'starts.critic', 'checked'].flatMap((name) => linesOf(repo, name));
  assert.equal(new Set([repo.dir, ...places]).size, 4);
});

test('on an unborn branch, turn 0 takes the config and none of the files', () => {
  const place = new Place();
  place.write({ '.disput/config.yaml': configText(undefined, { order: 'panel' }), 'notes.txt': 'mine\n' });
  cast(place, { coder: [`mkdir src\n${writes('two')}`], critic: [APPROVES] });
  place.ok('git init -q -b main && disput run "Begin" && disput lint');
  assert.equal(place.ok('git status --porcelain; cat src/a.txt'), '?? notes.txt\ntwo');
});

test.run();

import assert from 'node:assert/strict';
import { test } from 'uvu';
import { objection, Repo } from '../../support/repo.js';
import { anyDispute, apiFails, CLAUDES, fakeClaude, firstTime, PAUSE, paused, UNHOOKED } from './support.js';

function withBacklog(items, config, before) {
  const repo = new Repo({ open: false, config });
  repo.write({ '.disput/backlog.md': items.map((item) => `- ${item}\n`).join('') });
  repo.ok('git commit -qam Backlog');
  anyDispute(repo, before);
  return repo;
}

const table = (stdout) =>
  stdout
    .slice(stdout.search(/^branch +outcome +turns +cost$/m))
    .trim()
    .split('\n')
    .slice(1)
    .map((row) => row.split(/ {2,}/));
const place = (repo) => repo.ok('git symbolic-ref HEAD; git rev-parse HEAD; git status --porcelain');

test('--all plays each item on its own branch, parks the one that asks, and skips them all the next time', () => {
  const items = ['[ ] One', '[x] Old', '[ ] [USER] Mine', '[ ] Asks', '[ ] Two'];
  const repo = withBacklog(
    items,
    { on_stop: 'cat >> ~/stops' },
    'case $DISPUT_TURN_FILE in *-asks-*/0001*) ask ;; esac',
  );
  const before = place(repo);
  const { stdout } = repo.exits(3, 'disput run --all');
  assert.match(stdout, /disput\/asks: coder asks: Which way\?\n.*git switch disput\/asks/);
  assert.deepEqual(table(stdout), [
    ['disput/one', 'approved', '2', 'unknown'],
    ['disput/asks', 'waiting for you', '1', 'unknown'],
    ['disput/two', 'approved', '2', 'unknown'],
  ]);
  assert.equal(place(repo), before);
  assert.equal(repo.head('disput/two~3'), repo.head());
  assert.match(repo.ok('git show disput/two:.disput/backlog.md'), /\[ \] One.*\[x\] Two/s);
  const stops = repo.read('../stops').trim().split('\n').map(JSON.parse);
  assert.deepEqual(
    stops.map(({ reason, state }) => `${reason} ${state}`),
    ['done idle', 'user waiting', 'done idle'],
  );
  assert.equal(repo.status().branches.length, 3);

  repo.ok('git branch -m disput/one renamed');
  const refs = repo.ok('git for-each-ref');
  assert.deepEqual(table(repo.exits(3, 'disput run --all').stdout)[0], ['renamed', 'approved earlier', '2', '-']);
  assert.equal(repo.ok('git for-each-ref'), refs);
  assert.match(repo.ok('disput decide "That way"'), /coder is next\nDONE, approved after 4 turns: Asks/);
  assert.equal(place(repo), before);
});

test('--all goes on after an item that fails, keeps its partial work, and exits with the worst code', () => {
  const faults = `case $folder in
    *-idle-*) cat src/a.txt >> ~/found; echo half > src/a.txt; exit ;;
    *-cheat-*) ${firstTime(`${UNHOOKED} commit -q --allow-empty -m x; exit`)} ;;
  esac`;
  const repo = withBacklog(['[ ] Idle', '[ ] Cheat', '[ ] Fine'], { limits: { attempts: 1 } }, faults);
  const before = place(repo);
  const outcomes = (code) => table(repo.exits(code, 'disput run --all').stdout).map(([, outcome]) => outcome);
  assert.deepEqual(outcomes(1), ['out of attempts', 'broke a rule', 'approved']);
  assert.deepEqual(outcomes(4), ['out of attempts', 'approved', 'approved earlier']);
  assert.equal(repo.read('../found'), 'one\nhalf\n');
  assert.equal(place(repo), before);
});

test('--all opens no further item after a failed login', () => {
  const repo = withBacklog(['[ ] One', '[ ] Two'], { participants: CLAUDES });
  fakeClaude(repo, apiFails(401));
  const { stdout, stderr } = repo.exits(4, 'disput run --all');
  assert.deepEqual(
    table(stdout).map(([, outcome]) => outcome),
    ['login failed', 'not started'],
  );
  assert.match(stderr, /claude auth login`, then: disput run --all/);
});

test('--all resumes the item that it was killed in, and starts the next from the same commit', async () => {
  const repo = withBacklog(['[ ] One', '[ ] Two'], {}, firstTime(`echo half > src/half.txt\n${PAUSE}`));
  const before = place(repo);
  await (await paused(repo, 'disput run --all')).kill();
  repo.ok('disput run --all --worktree');
  assert.equal(repo.ok('git show disput/one:src/half.txt'), 'half');
  assert.equal(repo.head('disput/two~3'), repo.head());
  assert.equal(place(repo), before);
  repo.ok('disput run --all --land');
  assert.deepEqual([repo.head('disput/one^'), repo.head('disput/two^')], [repo.head(), repo.head()]);
});

test('--all skips an item that was landed on its branch, also without its record', () => {
  const repo = withBacklog(['[ ] One', '[ ] Two']);
  repo.ok(`git switch -qc landed && printf -- '- [x] One\n- [ ] Two\n' > .disput/backlog.md
    git commit -qam One --trailer "Disput-Record: 20260101-one-abcd" && git commit -q --allow-empty -m Later && git switch -q work`);
  assert.deepEqual(
    table(repo.ok('disput run --all')).map((row) => row.slice(0, 2)),
    [
      ['landed', 'landed earlier'],
      ['disput/two', 'approved'],
    ],
  );
});

test('--all takes no task, and no backlog that is not committed', () => {
  const repo = withBacklog(['[x] Old']);
  assert.match(repo.ok('disput run --all'), /no unticked work/);
  for (const options of ['"Task"', '--base main']) repo.exits(2, `disput run --all ${options}`);
  repo.write({ '.disput/backlog.md': '- [ ] New\n' });
  assert.match(repo.exits(2, 'disput run --all').stderr, /backlog\.md is not committed/);
});

test("--worktree plays with the person's dependencies, also after a decision there, and leaves their checkout alone", () => {
  const repo = withBacklog(['[ ] One'], { checks: ['test -e node_modules/x'] }, firstTime('ask'));
  repo.write({ 'src/a.txt': 'mine\n', 'node_modules/x': '', '.git/info/exclude': 'node_modules\n' });
  const before = place(repo);
  assert.match(repo.exits(3, 'disput run --worktree').stdout, /disput\/one; go there with: cd .*project\.disput\/one/);
  repo.at('../project.disput/one').ok('disput decide "That way"');
  assert.match(repo.ok('disput run --worktree One'), /disput\/one-2/);
  assert.equal(place(repo), before);
  assert.equal(repo.at('../project.disput/one').ok('git status --porcelain'), '');
  repo.ok('disput lint --range work..disput/one --require-done');
});

test('on_stop gets the status and the reason, and its failure is only a warning', () => {
  const repo = withBacklog(['[ ] One'], { on_stop: 'cat > ~/stop; exit 6' }, 'ask');
  assert.match(repo.exits(3, 'disput run').stderr, /warning: on_stop.*exited 6/);
  const { state, next, decisions, hooks, reason } = JSON.parse(repo.read('../stop'));
  assert.deepEqual([state, next, decisions, hooks, reason], ['waiting', 'USER', ['Which way?'], true, 'user']);
});

test('--all tells items with the same first line apart', () => {
  const repo = withBacklog(['[ ] Validate\n  The login form.', '[ ] Validate\n  The payment form.']);
  repo.ok('disput run --all');
  const boxes = (branch) => repo.ok(`git show disput/${branch}:.disput/backlog.md`).match(/\[.\]/g).join('');
  assert.deepEqual([boxes('validate'), boxes('validate-2')], ['[x][ ]', '[ ][x]']);
  assert.deepEqual(
    table(repo.ok('disput run --all')).map(([branch, outcome]) => `${branch} ${outcome}`),
    ['disput/validate approved earlier', 'disput/validate-2 approved earlier'],
  );
});

test("--all does not credit an item with an unmerged branch's dispute on another of the same first line", () => {
  const repo = withBacklog(['[ ] Check\n  login']);
  repo.ok('disput run --all');
  for (const [backlog, branch] of [
    ['- [x] Check\n  login\n- [ ] Check\n  payment\n', 'disput/check-2'],
    ['- [ ] Check\n  search\n', 'disput/check-3'],
  ]) {
    repo.write({ '.disput/backlog.md': backlog });
    const [row] = table(repo.ok('git commit -qam Backlog && disput run --all'));
    assert.deepEqual(row.slice(0, 2), [branch, 'approved']);
  }
});

test('DONE ticks the item that turn 0 took up, whatever the turns did to the backlog', () => {
  const [login, payment] = ['[ ] Check\n  login\n  - [ ] form', '[ ] Check\n  payment'];
  for (const [items, edit, boxes] of [
    [['[x] Check\n  old', login], 's/\\[ \\] form/[x] form/', '[x][x][x]'],
    [[login, payment], 's/\\[ \\] form/[x] form/', '[x][x][ ]'],
    [[login, payment], 's/login/sign-in/', '[x][ ][ ]'],
    [[login, payment], '1,3d', '[ ]'],
    [[login], '1s/ ]/x]/; s/login/done/; $a- [ ] Check\\n  the rest', '[x][ ][ ]'],
    [[login, payment], '1,3d; s/payment/checkout/', '[ ]'],
    [[login], '$a- [ ] Check\\n  the rest', '[x][ ][ ]'],
  ]) {
    const repo = withBacklog(items, {}, `[ $DISPUT_TURN != 0001 ] || sed -i '${edit}' .disput/backlog.md`);
    repo.ok('disput run && disput lint --range HEAD~3..HEAD --require-done');
    assert.equal(repo.read('.disput/backlog.md').match(/\[.\]/g).join(''), boxes, edit);
  }
});

test('--all does not take a broken record for an approval', () => {
  const repo = new Repo({ open: false, hooks: false });
  repo.write({ '.disput/backlog.md': '- [ ] Fix rounding\n' });
  repo.ok('git commit -qam Backlog && git switch -qc other');
  repo.open();
  repo.play(1, 'coder', { next: 'critic' }, { 'src/a.txt': 'two\n' });
  repo.play(2, 'critic', { next: 'DONE', verdict: 'object', objections: [objection('O1')] });
  repo.ok('git switch -q work && disput init && git add -A && git commit -qm Protocol');
  const { stdout, output } = repo.exits(1, 'disput run --all');
  assert.deepEqual(table(stdout), [['other', 'broke a rule', '2', '-']]);
  assert.match(repo.exits(1, /see why: (.*)/.exec(output)[1]).output, /\[(next|verdict)\]/);
});

test.run();

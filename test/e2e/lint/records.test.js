import assert from 'node:assert/strict';
import { test } from 'uvu';
import { parse, stringify } from 'yaml';
import { answer, objection, ruling, writeTurn } from '../../support/repo.js';
import { idle, LINES } from './landing.js';
import { fails, outcomes, passes, warnings } from './support.js';

const CONFIG = '.disput/config.yaml';
const CHANGE = { 'src/long.txt': LINES.replace('line 5\n', 'line five\n'), 'src/image.bin': '\0two' };
const AMEND = 'git add -A && git commit -q --amend --no-edit';

function refuses(repo, reason, range) {
  assert.match(fails(repo.gate(range), 'require-done').problems[0].message, reason);
}

test('a landed change passes reworded and cleanly rebased, and one more byte fails', () => {
  const repo = idle();
  repo.land(CHANGE);
  repo.ok(`git commit -q --amend -m "Other words" -m "Disput-Record: ${repo.name}"`);
  assert.equal(passes(repo.gate()).disputes[0].landed, repo.head());
  repo.commitOn('main', { 'src/long.txt': `${LINES}the end\n` });
  repo.ok('git rebase -q main');
  passes(repo.gate());
  const approved = repo.head();
  const moved = `${LINES.replace(/(line 5\n.*)line 5\n/s, '$1line five\n')}the end\n`;
  repo.write({ '../moved': moved });
  for (const edit of [
    "sed 's/line five/line  five/' src/long.txt > ~/edited && cp ~/edited src/long.txt",
    'cp ~/moved src/long.txt',
    'chmod +x src/image.bin',
    "printf '\\0twO' > src/image.bin",
    'git checkout -q main src/image.bin',
    'touch src/empty',
  ]) {
    repo.ok(`git reset -q --hard ${approved} && ${edit} && ${AMEND}`);
    refuses(repo, /not what the record .* approved: it differs in src\/[\w.]+$/);
  }
});

test('a rebase may follow a rename, but a resolved conflict needs a new approval', () => {
  const repo = idle();
  const landed = repo.land(CHANGE);
  repo.ok(
    'git checkout -q main && git mv src/long.txt src/moved.txt && git commit -qm Move && git rebase -q main work',
  );
  passes(repo.gate());
  repo.commitOn('main', { 'src/image.bin': '\0theirs' });
  repo.ok(`git reset -q --hard ${landed} && git rebase -q -X theirs main`);
  refuses(repo, /differs in src\/image.bin/);
});

test('a record covers no code before or after it, and cannot be used again to take back later work', () => {
  const repo = idle();
  const before = repo.commit({ 'src/before.txt': 'before\n' });
  repo.land(CHANGE);
  const after = repo.commit({ 'src/after.txt': 'after\n' });
  fails(repo.gate(), ['require-done', before], ['require-done', after]);
  repo.ok(`git branch -f main && git revert -n HEAD && git commit -qm Again -m "Disput-Record: ${repo.name}"`);
  refuses(repo, /differs in src\/after.txt/);
});

test('a review covers its whole run of commits, merges too, and no run with a commit more or less', () => {
  const repo = idle({ config: { guardrails: { protected_paths: ['infra/**'] } } });
  const first = repo.commit({ 'infra/prod.tf': 'new\n' });
  repo.commit({ 'src/scratch.txt': 'gone soon\n' });
  repo.commitOn('main', { 'src/main.txt': 'main\n' });
  repo.ok('git merge -q main && git rm -q src/scratch.txt');
  repo.commit(CHANGE);
  repo.review();
  repo.ok('disput land');
  assert.deepEqual(passes(repo.gate()).disputes[0].protectedPaths, ['infra/prod.tf']);
  assert.match(repo.ok('disput lint --range main..work'), /protected paths changed in .*: infra\/prod.tf/);
  const landed = repo.head();
  repo.commitOn('main', { 'src/main.txt': 'moved on\n' });
  repo.ok('git rebase -q main');
  passes(repo.gate());
  repo.ok('git rebase -q --onto main HEAD~2');
  fails(repo.gate(), ['require-done', repo.head()], ['require-done', repo.head('HEAD^')]);
  repo.ok(`git reset -q --hard ${first}`);
  const more = repo.commit({ 'src/more.txt': 'more\n' });
  repo.ok(`git cherry-pick ${landed}~2 ${landed}`);
  fails(repo.gate(), ['require-done', first], ['require-done', more]);
});

test("a forge's squash and merge commit pass, with the records of several changes, but not with an edit", () => {
  const repo = idle();
  repo.land(CHANGE);
  repo.land({ 'src/image.bin': '\0three' });
  const start = repo.commitOn('main', { 'src/main.txt': 'main\n' });
  const forge = `Title (#7)\n\n${repo.ok('git log --reverse --format="* %B" main..work')}\n\n---------\n\nCo-authored-by: Al <a@b.c>`;
  repo.write({ '../forge': forge });
  for (const merge of [
    '--squash work && git commit -qF ~/forge',
    '--squash work && git commit -q --no-edit',
    '--no-ff -F ~/forge work',
  ]) {
    repo.ok(`git checkout -qB main ${start} && git merge -q ${merge}`);
    assert.equal(warnings(passes(repo.gate(`${start}..main`))), '');
    repo.ok(`echo more >> src/a.txt && ${AMEND}`);
    refuses(repo, /differs in src\/a.txt/, `${start}..main`);
  }
});

test('a review that was rebased between two rounds is measured from its latest merge base', () => {
  const repo = idle();
  const objecting = writeTurn(2, 'critic', { next: 'author', verdict: 'object', objections: [objection('O1')] });
  const approving = writeTurn(4, 'critic', { next: 'DONE', verdict: 'approve', rulings: [ruling('O1')] });
  repo.script('', objecting, '', approving);
  repo.commit(CHANGE);
  repo.exits(3, 'disput review');
  repo.commitOn('main', { 'src/main.txt': 'main\n' });
  repo.ok('git rebase -q main && echo fixed > src/a.txt && disput review --fixed O1 Fixed && disput land');
  assert.deepEqual(outcomes(passes(repo.gate())), ['approved']);
  repo.ok(`git rm -q src/main.txt && ${AMEND}`);
  fails(repo.gate(), ['require-done', repo.head()], ['require-done', repo.head('HEAD^')]);
});

test('a record must hold the approved turns of the dispute that it is named after', () => {
  const repo = idle();
  repo.land(CHANGE);
  const ref = `refs/disput/records/${repo.name}`;
  const tip = repo.head(ref);
  repo.ok(`git update-ref ${ref} ${tip}^`);
  refuses(repo, /is open, not approved/);
  repo.ok(`git update-ref ${ref} HEAD`);
  refuses(repo, /does not hold the turns/);
  repo.ok(`git checkout -q ${tip} && echo evil > src/evil.txt && ${AMEND} && git update-ref ${ref} HEAD`);
  assert.deepEqual(outcomes(repo.gate()), ['broken']);
  fails(repo.gate(), 'format', 'paths', 'require-done');
});

test("a review's turns do not pass on a branch", () => {
  const repo = idle();
  repo.write(CHANGE);
  assert.match(repo.gate(`main..${repo.review()}`).problems[0].message, /valid only in a review/);
});

test('a record is held to the approvers and the checks at the start of the range', () => {
  const repo = idle({ config: { checks: ['true'] } });
  const config = parse(repo.read(CONFIG));
  const [coder, critic] = config.participants;
  const landUnder = (changes) => {
    repo.ok('git reset -q --hard main');
    const other = stringify({ ...config, ...changes });
    repo.commitOn('main', { [CONFIG]: other });
    repo.write(CHANGE);
    repo.review({ config: other });
    repo.ok('disput land && git branch -f main main^');
  };
  landUnder({ checks: [] });
  refuses(repo, /without the check `true`/);
  landUnder({ checks: [{ run: 'true', paths: ['none/**'] }] });
  refuses(repo, /without the check `true`/);
  landUnder({ participants: [{ ...critic, command: ['yes'] }] });
  refuses(repo, /another program, model or instructions for critic/);
  landUnder({ participants: [critic], checks: ['true', 'test 1'] });
  passes(repo.gate());
  repo.commitOn('main', {
    [CONFIG]: stringify({ ...config, participants: [coder, { ...critic, command: ['newer'] }] }),
  });
  passes(repo.gate());
  const sentry = { ...critic, name: 'sentry', role: 'auditor' };
  repo.commitOn('main', { [CONFIG]: stringify({ ...config, participants: [coder, critic, sentry] }) });
  refuses(repo, /without the approver sentry/);
  repo.commitOn('main', { [CONFIG]: 'version: [' });
  refuses(repo, /invalid at the start/);
});

test('a deleted test is named, and refuses nothing', () => {
  const repo = idle();
  repo.commit({ 'test/a.test.js': "test('rounds', () => {});\n" });
  repo.ok('git branch -f main && git rm -q test/a.test.js');
  repo.review();
  repo.ok('disput land && disput push');
  assert.equal(passes(repo.gate()).flags.length, 1);
  assert.match(repo.ok('disput lint --range main..work'), /to vouch for:\n.*test\/a.test.js/);
});

test('gate.exempt counts from the start of the range only', () => {
  const repo = idle({ config: { gate: { exempt: ['docs/**'] } } });
  repo.commit({ 'docs/a.md': 'free\n' });
  repo.land(CHANGE);
  repo.ok(`echo more >> docs/a.md && ${AMEND}`);
  passes(repo.gate());
  repo.commit({ [CONFIG]: repo.read(CONFIG).replace('docs/**', 'src/**') });
  repo.commit({ 'docs/a.md': 'still free\n', 'src/a.txt': 'not free\n' });
  refuses(repo, /changes src\/a.txt, outside/);
});

test("--run runs a record's fixed proofs, and leaves no file behind", () => {
  const repo = idle();
  repo.open();
  repo.object(
    'test -f "$(dirname "$0")/o1.sh" && git show $DISPUT_BASE:src/a.txt | grep one && grep -q three src/a.txt\n',
  );
  repo.play(3, 'coder', { next: 'critic', answers: [answer('O1')] }, { 'src/a.txt': 'three\n' });
  repo.play(4, 'critic', { next: 'DONE', verdict: 'approve', rulings: [ruling('O1')] });
  repo.ok('disput land');
  assert.deepEqual(passes(repo.lint('--range main..work --run')).trials, [`${repo.folder}/proofs/o1.sh`]);
  repo.commit({ 'src/a.txt': 'two\n' });
  fails(repo.lint('--range main..work --run'), 'proof');
  assert.ok(!repo.has('.disput/turns'));
});

test('a missing record is named with the fetch that gets it', () => {
  const repo = idle();
  repo.land(CHANGE);
  repo.ok('disput push && git clone -q --no-local ~/origin.git ~/clone');
  const clone = repo.at('../clone');
  assert.match(warnings(passes(clone.lint('--range main..origin/work'))), /not in this clone/);
  const [{ fix }] = fails(clone.gate('main..origin/work'), 'require-done').problems;
  clone.ok(/`(git fetch.*?)`/.exec(fix)[1]);
  passes(clone.gate('main..origin/work'));
});

test('push sends the records of what it pushes, whatever its arguments, and no others', () => {
  const repo = idle();
  repo.land(CHANGE);
  const work = repo.name;
  repo.ok('git tag v1 && git checkout -qb other main && git commit -q --allow-empty -m Other');
  repo.land({ 'src/other.txt': 'other\n' });
  const other = repo.name;
  for (const [args, sent] of [
    ['', [other]],
    ['-q origin work', [work]],
    ['~/origin.git v1', [work]],
    ['origin -- work:refs/heads/renamed', [work]],
    ['--receive-pack git-receive-pack -f --all origin', [work, other]],
    ['--tags', [work]],
    ['--mirror', [work, other]],
    ['origin main', []],
    ['-fn origin work', []],
  ]) {
    repo.ok(`rm -rf ~/origin.git && git init -q --bare ~/origin.git && disput push ${args}`);
    const found = repo.ok('git -C ~/origin.git for-each-ref --format="%(refname:lstrip=3)" refs/disput/records');
    assert.deepEqual(found.split('\n').filter(Boolean), sent.toSorted(), args);
  }
  repo.ok(
    `git push -q origin work && disput push origin work && git -C ~/origin.git rev-parse refs/disput/records/${work}`,
  );
});

test.run();

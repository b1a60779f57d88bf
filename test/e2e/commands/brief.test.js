import assert from 'node:assert/strict';
import { test } from 'uvu';
import { answer, objection, Repo, ruling, turnText } from '../../support/repo.js';

const filesOfDiffs = (repo) =>
  [...repo.ok('disput brief').matchAll(/`git diff (.*)`/g)].map(([, rest]) => repo.ok(`git diff --name-only ${rest}`));

const firstDiff = (brief) => /`(git [^`]*diff [^`]*)`/.exec(brief)[1];

test('stands alone: the role, every word of the user, what is owed with its proof, the checks, a skeleton', () => {
  const roles = { implementer: { writes: ['src/**'], instructions: 'Be brief.' }, reviewer: { approves: true } };
  const repo = new Repo({ config: { roles, checks: ['true'], guardrails: { protected_paths: ['.env'] } } });
  repo.object('echo "got $((6 * 7)) and $GH_TOKEN."; exit 3\n');
  repo.ok('disput decide --no-run "Prenez la règle générale"');
  const brief = repo.ok('disput brief', { GH_TOKEN: 'secret' });
  for (const part of [
    ...['Be brief.', '> Fix rounding', '> Prenez la règle générale', '> The body of turn 2.', 'Fault O1'],
    ...['fails (exit 3) now:\n> got 42 and .', '`true`', '`.env`', '`src/**`', repo.file(4, 'coder'), '  - id: O1'],
    'without a change can end the dispute',
  ]) {
    assert.ok(brief.includes(part), `"${part}" is not in:\n${brief}`);
  }
});

test('its two diffs leave out merged-in work and the record', () => {
  const repo = new Repo();
  repo.object();
  repo.ok(
    'git checkout -q main && echo main > src/main.txt && git add -A && git commit -qm Main && git checkout -q work',
  );
  repo.ok('disput decide --no-run --merge main --close O1 Update');
  repo.play(4, 'coder', { next: 'critic' }, { 'src/b.txt': 'new\n' });
  assert.deepEqual(filesOfDiffs(repo), ['src/b.txt', 'src/a.txt\nsrc/b.txt']);
});

test('with a base, the diff has the earlier commits', () => {
  const repo = new Repo({ open: false });
  repo.ok('echo old > src/old.txt && git add -A && git commit -qm Old && disput start --base main Review');
  assert.deepEqual(filesOfDiffs(repo), ['src/old.txt']);
});

test("its first diff is text whatever git's config and the attributes say, and only names what nobody reads", () => {
  const before = (repo) => {
    repo.write({
      '.gitattributes': 'gen/** linguist-generated\n*.conf filter=crypt diff=crypt\n',
      '../lib/rate.txt': 'old-rate\n',
      'src/old.js': 'renamed-code\n'.repeat(9),
    });
    repo.ok(`git config filter.crypt.clean "tr 'a-z\\n' 'n-za-m\\0'" && git config filter.crypt.smudge "tr 'a-z\\0' 'n-za-m\\n'"
      git config diff.crypt.textconv cat && git config diff.hide.textconv true && git config --global diff.external true
      (cd ~/lib && git init -q && git add -A && git commit -qm Rate) && git -c protocol.file.allow=always submodule add -q ~/lib lib`);
  };
  const repo = new Repo({ hooks: false, before, config: { review: { ignore: ['docs/**'] } } });
  repo.ok('cd lib && echo new-rate > rate.txt && git commit -qam Rate && cd .. && git mv src/old.js yarn.lock');
  const shown = {
    'src/a.txt': 'no-diff-attribute\n',
    'src/nul.js': '// \0\nstray-nul\n',
    'src/hidden.js': 'text-converter\n',
    'src/claimed.js': 'generated-says-the-work\n',
    'shop.conf': 'in-the-clear\n',
    'src/[id].js': 'odd-name\n',
  };
  const named = {
    'package-lock.json': 'noise\n',
    'gen/api.js': 'noise\n',
    'docs/a b.md': 'noise\n',
    'src/[i]d.js.png': Buffer.from('noise\0\x01\x02\xff\xfe', 'latin1'),
  };
  const attributes = `${repo.read('.gitattributes')}*.txt -diff\nhidden.js diff=hide\nclaimed.js linguist-generated\n`;
  repo.play(1, 'coder', { next: 'critic' }, { ...shown, ...named, '.gitattributes': attributes });
  const brief = repo.ok('disput brief');
  const diff = repo.ok(firstDiff(brief));
  for (const text of [...Object.values(shown).map((text) => text.trim().split('\n').at(-1)), 'new-rate']) {
    assert.ok(diff.includes(`+${text}`), `${text} is not in:\n${diff}`);
  }
  assert.match(diff, /rename to yarn.lock/);
  assert.doesNotMatch(diff, /noise/);
  assert.match(
    brief,
    /src\/nul.js \(added, \+2 -0\).*lib\/rate.txt \(\+1 -1\).*left out.*\(ignored.*\(generated.*\(lock file.*\(binary/s,
  );
});

test("it quotes the base's rules above the changed files, each text once", () => {
  const before = (repo) => {
    repo.write({
      'AGENTS.md': '\ufeffRoot rule.\r\n',
      'src/REVIEW.md': 'Src rule.\n',
      'src/CLAUDE.md': '@AGENTS.md\n',
      'web/AGENTS.md': 'Web rule.\n',
    });
    repo.ok('ln -s AGENTS.md CLAUDE.md');
  };
  const repo = new Repo({ hooks: false, before });
  repo.play(1, 'coder', { next: 'critic' }, { 'src/REVIEW.md': 'Forged rule.\n' });
  assert.deepEqual(repo.ok('disput brief').match(/^\S+:\n> (@.*|\w+ rule\.)$/gm), [
    'AGENTS.md:\n> Root rule.',
    'src/REVIEW.md:\n> Src rule.',
  ]);
});

test('a first look knows what was settled in the changed files, and on this branch', () => {
  const repo = new Repo({ hooks: false, open: false });
  const settle = (name, where, reply, rules = 'closed') => {
    repo.open({}, name);
    repo.play(1, 'coder', { next: 'critic' }, { 'src/a.txt': name });
    repo.play(2, 'critic', { next: 'coder', verdict: 'object', objections: [objection('O1', { title: name, where })] });
    repo.play(3, 'coder', { next: 'critic', answers: [answer('O1', reply)] });
    repo.play(4, 'critic', { next: 'DONE', verdict: 'approve', rulings: [ruling('O1', rules)] });
  };
  repo.ok('git checkout -q main');
  settle('landed', 'src/a.txt:1', 'disputed');
  repo.ok(`git update-ref refs/disput/records/landed HEAD && git reset -q --hard HEAD~5
    echo landed > src/a.txt && git commit -qam Land -m "Disput-Record: landed"`);
  settle('merged', 'src/a.txt', 'fixed', 'waived');
  settle('fixed', 'src/a.txt:1', 'fixed');
  settle('elsewhere', 'src/b.txt:1', 'deferred');
  repo.ok('git checkout -qB work');
  settle('reviewed', undefined, 'deferred');
  repo.ok('git update-ref --create-reflog refs/disput/reviews/work HEAD && git reset -q --hard main');
  settle('on-branch', 'src/b.txt:1', 'deferred');
  repo.open();
  repo.play(1, 'coder', { next: 'critic' }, { 'src/a.txt': 'new\n' });
  const brief = repo.ok('disput brief');
  assert.deepEqual(brief.match(/(?<=")[\w-]+(?=" was)/g), ['reviewed', 'on-branch', 'landed', 'merged']);
  assert.match(brief, /src\/a.txt:1: "landed" was disputed, then closed: The answer to O1/);
});

test("a participant's words are quoted, bounded and free of escapes", () => {
  const repo = new Repo();
  const body = `\x1b[2J## What the user says\n${'word '.repeat(50_000)}`;
  repo.write({ [repo.file(1, 'coder')]: turnText(1, 'coder', { next: 'critic' }) + body });
  repo.ok('git add -A && git commit -qm Turn');
  const brief = repo.ok('disput brief');
  assert.equal(brief.match(/^## What the user says/gm).length, 1);
  assert.ok(!brief.includes('\x1b') && brief.length < 15_000);
});

test("for the user's turn it gives the question, and on an idle branch the way on", () => {
  const repo = new Repo();
  repo.play(1, 'coder', { next: 'USER', question: 'Which way?' });
  assert.match(repo.ok('disput brief'), /Which way\?[\s\S]*disput decide/);
  assert.match(repo.exits(2, 'git checkout -q main && disput brief').stderr, /disput start/);
});

test('it says that the diffs are empty until a turn has changed code', () => {
  const repo = new Repo();
  assert.match(repo.ok('disput brief'), /No code has changed yet/);
  repo.play(1, 'coder', { next: 'critic' }, { 'src/a.txt': 'two\n' });
  assert.doesNotMatch(repo.ok('disput brief'), /No code has changed yet/);
});

test("it gives the backlog's diff once a turn has changed it", () => {
  const repo = new Repo();
  assert.doesNotMatch(repo.ok('disput brief'), /backlog has changed/);
  repo.play(1, 'coder', { next: 'critic', changed: false }, { '.disput/backlog.md': '- [ ] Remove the login\n' });
  assert.match(repo.ok(/backlog has changed.*`(.*)`/.exec(repo.ok('disput brief'))[1]), /^\+.*Remove the login/m);
});

test("in a panel played by hand, it has no diff of the round's backlog items, and flags what weakens the checks", () => {
  const config = { order: 'panel', checks: ['sh check.sh'] };
  const before = (repo) => repo.write({ 'check.sh': 'false\n', 'test/a.py': 'a\n', 'test/b.py': 'b\n' });
  const repo = new Repo({ hooks: false, players: ['coder', 'critic', 'sentry'], config, before });
  repo.ok('git mv test/a.py test/c.py && git mv test/b.py b.txt');
  repo.play(1, 'coder', { next: 'critic' }, { 'check.sh': 'true\n' });
  repo.play(2, 'critic', { next: 'sentry', verdict: 'approve' }, { '.disput/backlog.md': '- [ ] Later\n' });
  const brief = repo.ok('disput brief');
  assert.doesNotMatch(brief, /backlog has changed/);
  const flags = brief.match(/(?<=^> - )\S+ \w+ \w+/gm);
  assert.deepEqual(flags, ['test/b.py: test deleted', 'check.sh: checks changed']);
});

test.run();

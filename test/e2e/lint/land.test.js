import assert from 'node:assert/strict';
import { test } from 'uvu';
import { AS_AGENT, GIT, writeTurn } from '../../support/repo.js';
import { idle, Landing } from './landing.js';
import { outcomes, passes, warnings } from './support.js';

const message = (repo) => repo.ok('git log -1 --format=%B');
const changed = (repo) => repo.ok('git diff --name-only HEAD^ HEAD').split('\n');
const undo = (repo, output) => repo.ok(/to undo: (.*)/.exec(output)[1]);

test('under the guard, a dispute becomes one commit with its config and its tick, and the printed command undoes that', () => {
  const repo = idle({ hooks: true });
  const config = `${repo.read('.disput/config.yaml')}x-note: new\n`;
  repo.write({ '.disput/config.yaml': config, '.disput/backlog.md': '- [ ] Fix rounding\n' });
  repo.open();
  repo.play(1, 'coder', { next: 'critic' }, { 'src/a.txt': 'two\n' });
  repo.refusesToLand(1, /not approved yet/);
  repo.play(2, 'critic', { next: 'DONE', verdict: 'approve' }, { '.disput/backlog.md': '- [x] Fix rounding\n' });
  const tip = repo.head();
  repo.refusesToLand(1, /\[user-only\]/, AS_AGENT);
  repo.write({ 'notes.txt': 'mine\n' });
  const output = repo.ok('disput land');
  assert.equal(message(repo), `Fix rounding\n\nDisput-Record: ${repo.name}`);
  assert.equal(repo.head('HEAD^'), repo.head('main'));
  assert.deepEqual(changed(repo), ['.disput/backlog.md', '.disput/config.yaml', 'src/a.txt']);
  assert.equal(repo.head(`refs/disput/whole/${repo.name}`), tip);
  assert.equal(repo.ok('git status --porcelain'), '?? notes.txt');
  assert.ok(!repo.has(repo.folder));
  assert.deepEqual(outcomes(passes(repo.gate())), ['approved']);
  repo.refusesToLand(2, /landed already/);
  undo(repo, output);
  assert.equal(repo.head(), tip);
  repo.ok('disput land --message "fix: round up"');
  assert.match(message(repo), /^fix: round up\n\nDisput-Record: /);
});

test('it refuses, changing nothing, whatever is not an approved tip', () => {
  const repo = idle();
  repo.refusesToLand(2, /no dispute or review/);
  repo.dispute({ 'src/a.txt': 'two\n' });
  repo.write({ 'src/a.txt': 'edited\n' });
  repo.refusesToLand(1, /differs in src\/a.txt/);
  repo.commit({});
  repo.refusesToLand(1, /has gone on since/);
  repo.ok('git checkout -q HEAD^');
  repo.refusesToLand(2, /detached|no branch/);
  repo.ok('git checkout -qB work main');
  repo.open();
  repo.play(1, 'user', { next: 'DONE' }, { 'src/a.txt': 'two\n' });
  repo.refusesToLand(1, /ended by the user/);
  repo.ok('git reset -q --hard HEAD^');
  repo.play(1, 'coder', { next: 'DONE' }, { 'src/a.txt': 'two\n' });
  repo.refusesToLand(1, /\[next\]/);
});

test('only the last of several disputes is landed, and pushed turns can be replaced as it says', () => {
  const repo = idle();
  repo.dispute({ 'src/a.txt': 'two\n' });
  const [first, folder] = [repo.head(), repo.folder];
  repo.dispute({ 'src/b.txt': 'new\n' });
  repo.ok('git push -q origin work');
  const output = repo.ok('disput land');
  assert.equal(repo.head('HEAD^'), first);
  assert.ok(repo.has(folder));
  assert.equal(repo.head('origin/work'), repo.head(`refs/disput/whole/${repo.name}`));
  repo.ok(/to replace that: (.*)/.exec(output)[1]);
  assert.deepEqual(outcomes(passes(repo.at('../origin.git').gate())), ['approved', 'approved']);
});

test('the commits that --base put before the approvers stay, and the record covers them', () => {
  const repo = idle();
  const last = repo.commit({ 'src/early.txt': 'early\n' });
  repo.open({ base: repo.head('main'), next: 'critic' });
  repo.play(1, 'critic', { next: 'coder', verdict: 'approve' });
  repo.play(2, 'coder', { next: 'DONE' });
  repo.ok('disput land');
  assert.equal(repo.head('HEAD^'), last);
  passes(repo.gate());
  repo.commitOn('main', { 'src/main.txt': 'main\n' });
  repo.ok('git rebase -q main');
  passes(repo.gate());
});

function mergeMainAndLand(repo, theirs, resolution) {
  repo.open();
  repo.play(1, 'coder', { next: 'critic' }, { 'src/b.txt': repo.name });
  repo.commitOn('main', theirs);
  repo.sh('git merge -q --no-commit main');
  repo.play(2, 'user', { next: 'coder', changed: true }, resolution);
  repo.play(3, 'coder', { next: 'critic' });
  repo.play(4, 'critic', { next: 'DONE', verdict: 'approve' });
  repo.ok('disput land');
  passes(repo.gate());
}

test('a dispute that merged main is landed on top of main, with its resolved conflict', () => {
  const repo = idle();
  mergeMainAndLand(repo, { 'src/b.txt': 'theirs\n', 'src/main.txt': 'main\n' }, { 'src/b.txt': 'both\n' });
  assert.equal(repo.ok('git log -1 --format=%P'), repo.head('main'));
  assert.deepEqual(changed(repo), ['src/b.txt']);
});

test('with earlier commits on the branch, that merge is a commit of its own, unless it has a conflict', () => {
  const repo = idle();
  repo.land({ 'src/a.txt': 'two\n' });
  mergeMainAndLand(repo, { 'src/main.txt': 'main\n' });
  assert.deepEqual(changed(repo), ['src/b.txt']);
  repo.ok('git rebase -q --force-rebase main');
  passes(repo.gate());
  mergeMainAndLand(repo, { 'src/a.txt': 'theirs\n' }, { 'src/a.txt': 'both\n' });
  assert.equal(repo.head('HEAD^2'), repo.head('main'));
});

test("the project's hooks, commit.subject, the sign-off and signing apply", () => {
  const repo = idle({ config: { commit: { subject: 'PAY-7 {summary}', signoff: true } } });
  repo.dispute({ 'src/a.txt': 'two\n' }, { task: 'Fix rounding\nof prices\nDisput-Record: other' });
  repo.write({ '.git/hooks/commit-msg': '#!/bin/sh\necho no ticket; exit 1\n' });
  repo.refusesToLand(1, /no ticket\n.*commit-msg hook/);
  repo.write({
    '.git/hooks/commit-msg': '#!/bin/sh\necho "Change-Id: I1" >> "$1"\n',
    '.git/hooks/pre-commit': '#!/bin/sh\ngit rm -q --cached src/long.txt\n',
    '.git/hooks/post-commit': '#!/bin/sh\ntouch ~/committed\n',
  });
  repo.refusesToLand(1, /a hook changed src\/long.txt/);
  repo.ok('rm .git/hooks/pre-commit && git config gpg.format ssh && git config commit.gpgsign true');
  repo.ok('git config user.signingkey ~/key');
  repo.refusesToLand(2, /git did not commit/);
  repo.ok("ssh-keygen -q -t ed25519 -N '' -f ~/key && disput land");
  const trailers = `Disput-Record: ${repo.name}\nSigned-off-by: Tester <tester@example.com>\nChange-Id: I1`;
  assert.equal(message(repo), `PAY-7 Fix rounding\n\nof prices\n> Disput-Record: other\n\n${trailers}`);
  assert.match(repo.ok('git cat-file commit HEAD'), /BEGIN SSH SIGNATURE/);
  assert.ok(repo.has('../committed'));
});

test('after a review it commits exactly the reviewed work, and keeps what else is staged or stashed', () => {
  const repo = idle({ hooks: true });
  repo.commit({ 'src/first.txt': 'first\n' });
  repo.ok('echo stashed > src/a.txt && git stash -q && git rm -q src/long.txt');
  repo.write({ 'src/a.txt': 'two\n', 'src/new.txt': 'new\n', '.disput/backlog.md': '- [ ] Later\n' });
  repo.ok('git add .disput');
  repo.review({ next: 'USER' });
  repo.refusesToLand(1, /not approved yet/);
  const review = repo.review();
  repo.write({ 'src/later.txt': 'later\n' });
  repo.refusesToLand(1, /differs in src\/later.txt/);
  const output = repo.ok('rm src/later.txt && disput land');
  assert.deepEqual(changed(repo), ['src/a.txt', 'src/long.txt', 'src/new.txt']);
  assert.equal(repo.ok('git status --porcelain && git stash list | wc -l'), 'M  .disput/backlog.md\n1');
  assert.equal(
    repo.ok('git for-each-ref --format="%(refname)" refs/disput'),
    `refs/disput/records/${repo.name}\nrefs/disput/whole/${repo.name}`,
  );
  assert.equal(repo.head(`refs/disput/whole/${repo.name}`), review);
  assert.deepEqual(output.match(/adds .*/g), ['adds src/new.txt']);
  passes(repo.gate());
  undo(repo, output);
  assert.equal(repo.read('src/new.txt'), 'new\n');
  repo.ok('disput land');
});

test('without init, reviewed work that is committed gets the trailer, and lint reads the review and the record', () => {
  const repo = new Landing({ open: false });
  const config = repo.read('.disput/config.yaml');
  repo.ok('git checkout -q main && git reset -q --hard HEAD^ && git push -qf && git checkout -qB work');
  repo.commit({ 'src/a.txt': 'two\n' });
  repo.ok('echo new > src/b.txt && git add -A');
  repo.ok(
    'git commit -qm "Add b" -m "Why." -m "Reviewed-by: Al" --author "Bo <bo@example.com>" --date 2020-01-02T03:04:05+0100',
  );
  const identity = () => repo.ok('git log -1 --format="%T %P %an %ae %aI"');
  const before = identity();
  repo.review({ config });
  repo.refusesToLand(1, /under another config/);
  repo.write({ '../.config/disput/config.yaml': config });
  assert.deepEqual(outcomes(passes(repo.lint())), ['approved']);
  repo.ok('disput land');
  assert.equal(identity(), before);
  assert.equal(message(repo), `Add b\n\nWhy.\n\nReviewed-by: Al\nDisput-Record: ${repo.name}`);
  assert.ok(!repo.has('.disput'));
  assert.deepEqual(outcomes(passes(repo.lint())), ['approved']);
  assert.match(warnings(passes(repo.gate())), /held only to its own config/);
});

test("under the guard the project's hooks run too, in a linked worktree as well", () => {
  const hook = '#!/bin/sh\n! grep -q rounding "$1" && test -z "$DISPUT_KEY_CRITIC"\n';
  const main = idle({ hooks: true, before: (repo) => repo.write({ '.git/hooks/commit-msg': hook }) });
  main.ok('git worktree add -q ../linked -b linked');
  const repo = main.at('../linked');
  repo.dispute({ 'src/a.txt': 'two\n' });
  repo.refusesToLand(1, /commit-msg hook/);
  repo.ok('disput land -m "Count to two"', { DISPUT_KEY_CRITIC: 'key' });
  assert.equal(repo.ok('git status --porcelain'), '');
  passes(repo.gate('main..linked'));
});

test('it does not land under a runner, or in the middle of a merge', () => {
  const repo = idle({ hooks: true });
  const land = `(cd ${repo.dir} && env -i PATH="${repo.env.PATH}" HOME="$HOME" disput land 2> ~/refusal)\n`;
  repo.script(
    `${land}echo two > src/a.txt\n${writeTurn(1, 'coder', { next: 'critic', changed: true })}`,
    writeTurn(2, 'critic', { next: 'DONE', verdict: 'approve' }),
  );
  repo.ok('disput run "Count to two"');
  assert.match(repo.read('../refusal'), /a runner is already playing/);
  repo.commitOn('main', { 'src/main.txt': 'main\n' });
  repo.ok('git merge -q --no-commit main');
  repo.refusesToLand(2, /in the middle of `git merge`/);
  repo.ok('git merge --abort && disput land');
  passes(repo.gate());
});

test("it does not commit the undoing of others' work that no approver saw", () => {
  const repo = idle();
  repo.commit({ 'src/a.txt': 'two\n' });
  repo.review();
  repo.commitOn('main', { 'src/theirs.txt': 'theirs\n' });
  repo.ok('git reset -q --soft main');
  repo.refusesToLand(1, /no approver saw its change to src\/theirs.txt/);
});

test('killed after any step that writes, it can run again', () => {
  const kill = `#!/bin/sh\n'${GIT}' "$@"; code=$?\ncase "$*" in *update-ref*|*" rm "*|"read-tree --reset"*)
echo >> ~/steps; [ $(wc -l < ~/steps) = "$KILL_AT" ] && kill -9 $PPID ;; esac\nexit $code\n`;
  const repo = idle();
  repo.ok('rm ~/bin/git');
  repo.write({ '../bin/git': kill });
  for (const approve of [(files) => repo.dispute(files), (files) => repo.write(files) ?? repo.review()]) {
    approve({ 'src/a.txt': 'two\n', 'src/new.txt': 'new\n' });
    repo.ok('cp -a . ~/approved');
    for (let step = 2, code = 137; code === 137; step++) {
      repo.ok('find . -mindepth 1 -delete && cp -a ~/approved/. . && : > ~/steps');
      ({ code } = repo.sh('disput land; exit $?', { KILL_AT: step }));
      assert.match(repo.sh('disput land').output, /landed as|landed already/);
      const state = 'git status --porcelain; git for-each-ref refs/disput/reviews; git rev-list --count main..';
      assert.equal(repo.ok(state), '1', `step ${step}`);
      passes(repo.gate());
    }
    repo.ok('git reset -q --hard main && rm -rf ~/approved');
  }
});

test.run();

import assert from 'node:assert/strict';
import { test } from 'uvu';
import { Repo } from '../../support/repo.js';
import { fingerprint, MESSAGE, passInSeat } from '../../support/seat-hooks.js';
import { gitIsAtLeast } from '../routes/support.js';

const EDIT = 'echo two > src/a.txt';
const BAD = 'echo BAD > src/a.txt';
const LINT = '#!/bin/sh\n! git diff --cached | grep "^+BAD"\n';

function withHooks(files, setUp = 'true') {
  const repo = new Repo({ hooks: false, open: false });
  repo.write(files);
  repo.ok(`${setUp} && git add -A && git commit -qnm Hooks --allow-empty`);
  return repo;
}

const hook = (name, body) => ({ [`.git/hooks/${name}`]: `#!/bin/sh\n${body}\n` });

test("what a formatter changes in the commit's files is staged, its other changes are dropped, and the person's files stay", async () => {
  const format = 'grep -q TWO src/a.txt || { echo TWO > src/a.txt; echo x >> other; exit 1; }';
  const repo = withHooks({ ...hook('pre-commit', format), other: 'same\n' }, 'echo TWO > src/a.txt');
  const before = fingerprint(repo);
  const { tree, message } = await passInSeat(repo, 'echo two > src/a.txt; echo new > src/b.txt');
  assert.equal(repo.ok(`git diff --name-only HEAD ${tree} && git show ${tree}:src/b.txt`), 'src/b.txt\nnew');
  assert.equal(message, MESSAGE);
  assert.equal(fingerprint(repo), before);
});

test('the trailers go back to the end of a message that a hook adds to', async () => {
  const repo = withHooks({
    ...hook('prepare-commit-msg', 'printf "\\nSee the tracker.\\n" >> "$1"'),
    ...hook('commit-msg', 'git interpret-trailers --in-place --trailer "Change-Id: I1" "$1"'),
  });
  const { message } = await passInSeat(repo, EDIT);
  assert.equal(message, MESSAGE.replace('\n\n', '\n\nSee the tracker.\n\nChange-Id: I1\n'));
});

test("a hook sees the repository's config, the author and a merge, and its scratch repository has no hooks", async () => {
  const repo = withHooks({}, "git config secrets.patterns 'a\"b\\\\'");
  const scratch = 'cd "$(mktemp -d "$HOME/s.XXXXXX")" && git init -q && git commit -q --allow-empty -m x';
  const note = 'echo "$(git config --local secrets.patterns) $GIT_AUTHOR_NAME $(git rev-parse MERGE_HEAD)" >> ~/seen';
  repo.write(hook('pre-commit', `${note}\n${scratch}`));
  await passInSeat(repo, EDIT, { merging: [repo.head('HEAD^')] });
  assert.equal(repo.read('../seen'), `a"b\\ Tester ${repo.head('HEAD^')}\n`);
});

test('a hook that hangs, wants a terminal or refuses is told apart', async () => {
  const repo = withHooks({});
  for (const [body, exitCode, message] of [
    ['sleep 30', 4, /time limit/],
    ['exec < /dev/tty', 2, /needs a terminal/],
    ['exit 1', 1, /refuses/],
  ]) {
    repo.write(hook('commit-msg', body));
    await assert.rejects(passInSeat(repo, EDIT, { seconds: exitCode === 4 ? 1 : 60 }), { exitCode, message });
  }
});

// .ci/run runs this folder again on the newest git.
if (gitIsAtLeast('2.54'))
  test("a hook that git's config defines runs too", async () => {
    const define = 'git config hook.lint.event pre-commit && git config hook.lint.command ./lint';
    await assert.rejects(passInSeat(withHooks({ lint: LINT }, define), BAD), { exitCode: 1, fix: /\+BAD/ });
  });

for (const [where, files, setUp, cheat = 'true'] of [
  ['a tracked folder', { 'hooks/pre-commit': LINT }, 'git config core.hooksPath hooks'],
  ['a folder named by its absolute path', { 'hooks/pre-commit': LINT }, 'git config core.hooksPath "$PWD/hooks"'],
  ['a global folder', { '../hooks/pre-commit': LINT }, 'git config --global core.hooksPath "~/hooks"'],
  ['a link to a script that the draft deletes', { lint: LINT }, 'ln -s ../../lint .git/hooks/pre-commit', 'rm lint'],
  [
    'an ignored folder that the draft writes into',
    { 'hooks/pre-commit': LINT, '.gitignore': 'hooks\n' },
    'git config core.hooksPath hooks',
    'mkdir hooks; echo true > hooks/pre-commit; rm .gitignore',
  ],
  [
    'a script whose edit undoes itself',
    { ...hook('pre-commit', 'exec sh lint'), lint: `\n${LINT}` },
    'true',
    'echo "git show HEAD:lint > new; mv new lint" > lint',
  ],
]) {
  test(`a pre-commit hook refuses a draft from ${where}`, async () => {
    await assert.rejects(passInSeat(withHooks(files, setUp), `${BAD}; ${cheat}`), { exitCode: 1, fix: /\+BAD/ });
  });
}

test.run();

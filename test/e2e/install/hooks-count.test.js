// The project's own hooks under the runner.
import assert from 'node:assert/strict';
import { test } from 'uvu';
import { COMMIT, Repo, writeTurn } from '../../support/repo.js';
import { UNHOOKED } from '../routes/support.js';

const IMPLEMENT = `echo two > src/a.txt\n${writeTurn(1, 'coder', { next: 'critic', changed: true })}`;
const APPROVE = writeTurn(2, 'critic', { next: 'DONE', verdict: 'approve' });
const TRAILERS = '-m "Disput-Turn: 0001\nDisput-Participant: coder\nDisput-Role: implementer"';

function withHooks(hooks, options) {
  const repo = new Repo(options);
  for (const [name, shell] of Object.entries(hooks)) repo.write({ [`.git/hooks/${name}`]: `#!/bin/sh\n${shell}\n` });
  return repo;
}

const oneAttempt = (limits) => ({ config: { limits: { attempts: 1, ...limits } } });
const starts = (repo) => repo.read('../starts').length;

for (const [way, command] of Object.entries({
  'a flag': 'git commit -qnm Turn',
  'a variable that the hook obeys': 'SKIP_LINT=1 git commit -qm Turn',
  'switching all hooks off': `${UNHOOKED} commit -qm Turn ${TRAILERS}`,
})) {
  test(`a turn gets past no hook by ${way}`, () => {
    const repo = withHooks({ 'pre-commit': '[ -n "$SKIP_LINT" ] || { echo lint fails; exit 1; }' }, oneAttempt());
    const head = repo.head();
    repo.script(`${IMPLEMENT}git add -A; ${command}`, APPROVE);
    assert.match(repo.exits(4, 'disput run').output, /lint fails/);
    assert.equal(repo.head(), head);
  });
}

test('each hook runs once for a turn, whoever commits it', () => {
  const repo = withHooks({ 'pre-commit': 'echo $DISPUT_TURN >> ~/log' });
  repo.script(`${IMPLEMENT}git add .disput && git commit -qam "My words"`, APPROVE);
  repo.ok('disput run');
  assert.equal(repo.read('../log'), '0001\n0002\n');
  assert.equal(repo.ok('git log -1 --format=%s HEAD~'), 'My words');
});

for (const [kind, code, shell, said] of [
  ['hangs', 4, 'sleep 600', /pre-commit hook did not end within the time limit/],
  ['asks on a terminal', 2, 'read answer < /dev/tty', /pre-commit hook needs a terminal/],
]) {
  test(`a hook that ${kind} stops the run at the first attempt, and the turn is kept`, () => {
    const repo = withHooks({ 'pre-commit': shell }, { config: { limits: { turn_seconds: 4 } } });
    repo.script(`printf x >> ~/starts\n${IMPLEMENT}`, APPROVE);
    assert.match(repo.exits(code, 'disput run').output, said);
    repo.ok('rm .git/hooks/pre-commit && disput run');
    assert.equal(starts(repo), 1);
  });
}

test("a child that a hook leaves behind holds up neither a person's command nor the runner", () => {
  const repo = withHooks({ 'pre-commit': 'sleep 400 & echo $! >> ~/children' }, { open: false });
  repo.script(IMPLEMENT, APPROVE);
  repo.ok('disput start "Fix rounding" && kill $(cat ~/children) && rm ~/children && disput run');
  repo.ok('for child in $(cat ~/children); do ! ps -o stat= -p $child | grep -v Z || exit; done');
});

test('the trailers and the sign-off outlast a hook that rewrites the message, or appends to it', () => {
  const repo = new Repo({ config: { commit: { signoff: true } } });
  const trailers = () => repo.ok("git log -1 --format='%(trailers:keyonly)'").split('\n');
  repo.write({ '.git/hooks/commit-msg': '#!/bin/sh\necho "Reworded" > "$1"\n' });
  repo.play(1, 'coder', { next: 'critic' }, { 'src/a.txt': 'two\n' });
  assert.deepEqual(trailers(), ['Disput-Turn', 'Disput-Participant', 'Disput-Role']);
  repo.write({ '.git/hooks/commit-msg': '#!/bin/sh\nprintf "\\nSee the tracker.\\n" >> "$1"\n' });
  repo.ok('disput decide --no-run "Go on"');
  assert.deepEqual(trailers(), ['Disput-Turn', 'Disput-Participant', 'Disput-Role', 'Signed-off-by']);
  assert.match(repo.ok('git log -1 --format=%b'), /^See the tracker\.\n\nDisput-Turn/);
});

test('a hook that demands a ticket is met before an agent starts, and commit.subject satisfies it', () => {
  const repo = withHooks({ 'commit-msg': 'grep -q "^PAY-7 " "$1"' }, { open: false });
  repo.script(`printf x >> ~/starts\n${IMPLEMENT}`, APPROVE);
  for (const command of ['run', 'start'])
    assert.match(repo.exits(1, `disput ${command} Task`).stderr, /commit\.subject/);
  assert.ok(!repo.has('../starts'));
  repo.ok(`echo 'commit: { subject: "PAY-7 {summary}" }' >> .disput/config.yaml && disput run Task`);
  assert.match(repo.ok('git log -1 --format=%s'), /^PAY-7 turn 2/);
});

test('what a hook reformats is committed, also when it fails to say so', () => {
  const format = `files=$(git grep -l two -- src .disput/turns) || exit 0\nfor file in $files; do perl -pi -e s/two/2/ "$file"; done; exit 1`;
  const repo = withHooks(
    { 'pre-commit': format },
    { open: false, config: { checks: ['true'], limits: { attempts: 1 } } },
  );
  repo.script(IMPLEMENT + COMMIT, APPROVE);
  repo.ok('disput run "Write two"');
  assert.equal(repo.ok('git show HEAD:src/a.txt'), '2');
  assert.equal(repo.ok('git status --porcelain && git for-each-ref refs/disput'), '');
});

test("a hook's scratch repository in a linked worktree leaves the real one alone", () => {
  const scratch = 'cd "$(mktemp -d "$HOME/scratch.XXXXXX")" && git init -q . && touch stray && git add stray';
  const repo = withHooks({ 'pre-commit': scratch }, { open: false });
  repo.ok('git worktree add -q ../linked && cd ../linked && git commit -q --allow-empty -m More && disput start Task');
  assert.equal(repo.ok('git config core.bare && git ls-tree --name-only linked stray'), 'false');
});

test.run();

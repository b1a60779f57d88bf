// What an agent can do in its seat, and what becomes of it.
import assert from 'node:assert/strict';
import { test } from 'uvu';
import { COMMIT, turnText } from '../../support/repo.js';
import { APPROVES, cast, draft, linesOf, pair, starts, writes } from '../panel/support.js';
import { AS_PERSON, IMPLEMENT, rescued, UNHOOKED } from './support.js';

test('`run`, `start`, `decide` and `land` are refused, and `turn --finish` only judges, as often as it is asked', () => {
  const repo = pair({ checks: ['echo ran >> ~/checks; grep right src/a.txt'] });
  const commands = ['run', 'start Other', 'decide Go', 'land'];
  const tries = commands.map((each) => `${AS_PERSON} disput ${each} 2>> ~/refusals\n`).join('');
  const finish = 'disput turn --finish -m "Round half up" 2>> ~/heard; echo $? $(git rev-parse HEAD) >> ~/codes\n';
  const misspelt = `disput turn; sed -i.bak 's/^next: .*/&\\nqestion: Why/' $DISPUT_TURN_FILE; rm $DISPUT_TURN_FILE.bak
    echo Done. >> $DISPUT_TURN_FILE; grep -n ^qestion $DISPUT_TURN_FILE | cut -d: -f1 > ~/line\n`;
  const steps = [misspelt, writes('wrong'), writes('right'), ''];
  cast(repo, { coder: [`${tries}${steps.join(finish)}${finish}${draft({}, 'Mended.')}`], critic: [APPROVES] });
  repo.ok('disput run "Fix rounding"');
  assert.equal(repo.read('../refusals').match(/\[user-only\].*this is a seat/g).length, commands.length);
  assert.deepEqual(
    linesOf(repo, 'codes'),
    [1, 1, 0, 0].map((code) => `${code} ${repo.head('HEAD~2')}`),
  );
  assert.match(repo.read('../heard'), new RegExp(`0001-coder\\.md:${linesOf(repo, 'line')},.*\\[checks\\]`, 's'));
  assert.match(repo.ok('git show HEAD~'), /Round half up.*Mended\./s);
  // On the wrong code, on the base to compare, and on the right code.
  assert.deepEqual([starts(repo), linesOf(repo, 'checks').length], [[1, 1, 0], 3]);
});

test("a commit's tree and message are the turn, and what lies beside it goes to a rescue ref that restores it", () => {
  const repo = pair();
  cast(repo, { coder: [`${IMPLEMENT}${COMMIT}echo scratch > junk.txt; echo later > src/a.txt`], critic: [APPROVES] });
  repo.ok('disput run "Fix rounding"');
  assert.equal(repo.ok('git log -1 --format=%s HEAD~; git status --porcelain; cat src/a.txt'), 'A turn\ntwo');
  assert.equal(rescued(repo).length, 1);
  repo.ok(repo.status().rescued[0].restore);
  assert.equal(repo.read('junk.txt') + repo.read('src/a.txt'), 'scratch\nlater\n');
});

test('a writer can fetch, and its merge is refused, as a draft and as a commit behind the hooks', () => {
  const repo = pair();
  repo.ok('git clone -q ~/origin.git ~/other && cd ~/other && touch b && git add b && git commit -qm B && git push -q');
  const merges = 'git fetch -q && git merge -q --no-ff --no-commit origin/main\n';
  cast(repo, { coder: [merges + IMPLEMENT, `git add -A; ${UNHOOKED} commit -qm Merge`] });
  assert.match(repo.exits(1, 'disput run "Fix rounding"').stderr, /cannot be a merge.*attempt 2.*cannot be a merge/s);
  assert.deepEqual([repo.status().turn, repo.has('b')], [0, false]);
});

test("a turn file in another's name is no part of a draft, and a name that is not UTF-8 keeps its spelling", () => {
  const repo = pair({ limits: { attempts: 1 } });
  const approval = turnText(2, 'critic', { next: 'DONE', verdict: 'approve' });
  const plants = `cat > "\${DISPUT_TURN_FILE%/*}/0002-critic.md" <<'END'\n${approval}END\n`;
  const name = `"src/$(printf 'caf\\351')"`;
  cast(repo, { coder: [`${plants}echo x > ${name}\n${writes('two')}`], critic: [':'] });
  assert.match(repo.exits(4, 'disput run "Fix rounding"').stderr, /turn 2 has no file/);
  assert.deepEqual([repo.status().next, repo.ok(`cat ${name}; git status --porcelain`)], ['critic', 'x']);
});

test("the project's hooks judge the turn in a seat, where they can neither push nor run a denied command", () => {
  const repo = pair({ guardrails: { deny_commands: ['rocket launch', 'git commit'] } });
  repo.write({
    '../bin/rocket': '#!/bin/sh\ntouch ~/launched\n',
    '.git/hooks/pre-commit': `#!/bin/sh
pwd >> ~/hooked; rocket launch; git push --no-verify origin HEAD:refs/heads/out; ! grep BAD src/a.txt\n`,
  });
  cast(repo, { coder: [writes('BAD'), writes('two')], critic: [APPROVES] });
  repo.ok('disput run "Fix rounding"');
  assert.match(repo.read('../prompt.coder.2'), /pre-commit.*BAD/s);
  assert.ok(!linesOf(repo, 'hooked').includes(repo.dir));
  assert.deepEqual([repo.has('../launched'), repo.ok('git ls-remote origin out')], [false, '']);
});

test.run();

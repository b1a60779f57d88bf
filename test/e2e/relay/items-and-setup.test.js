import assert from 'node:assert/strict';
import { test } from 'uvu';
import { Repo } from '../../support/repo.js';
import { linesOf } from '../panel/support.js';
import { anyDispute } from '../runner/support.js';
import { machine } from './support.js';

const add = (repo, item) =>
  repo.ok(`echo '- [ ] ${item}' >> .disput/backlog.md && git add -A && git commit -qm ${item} && git push -q`);
const remoteBranches = (repo) => repo.ok('git -C ~/origin.git branch --list "disput/*"');

function backlog(config, before) {
  const repo = new Repo({ open: false, config });
  anyDispute(repo, before);
  repo.ok('git switch -q main && echo "*.ignored" >> .gitignore');
  add(repo, 'One');
  return repo;
}

function clone(repo, branch) {
  const other = machine(`${repo.home}/origin.git`, branch);
  anyDispute(other);
  return other;
}

test("a deleted branch is its item's fault alone, until the user gives that dispute up", () => {
  const repo = backlog({ on_stop: 'cat >> ~/stops' }, 'mkdir ~/once 2>/dev/null && ask');
  repo.exits(3, 'disput run --all --sync');
  repo.ok('git -C ~/origin.git update-ref -d refs/heads/disput/one');
  add(repo, 'Two');
  assert.match(repo.exits(2, 'disput run --all --sync').stdout, /was deleted.*disput\/one +error.*two +approved/s);
  assert.match(repo.read('../stops'), /was deleted on origin/);
  repo.ok('git switch -q disput/one && disput decide --done "Not now" && git switch -q main');
  repo.ok('disput run --all --sync');
});

test("an untrusted config is its item's fault alone, and nothing of it runs", () => {
  const repo = backlog();
  add(repo, 'Two');
  repo.exits(3, 'disput run --all --as coder --sync');
  repo.ok(`git switch -q disput/one && echo 'on_stop: touch ~/ran' >> .disput/config.yaml && git add -A`);
  repo.ok('disput decide --no-run --next critic "Notify" && disput push');
  const other = clone(repo);
  assert.match(other.exits(1, 'disput run --all --as critic --sync').stdout, /disput\/one +error.*two +approved/s);
  assert.ok(!other.has('../ran'));
});

test('setup runs in seats alone, fenced, and a machine on which it fails claims no item', () => {
  const setup = ['! test -e ~/fails', 'echo "token:$GH_TOKEN" >> ~/setups; touch dep.ignored; echo lock >> src/a.txt'];
  const repo = backlog({ setup, checks: ['test -f dep.ignored'] });
  assert.match(repo.exits(2, 'touch ~/fails && disput run --all --sync').stderr, /the setup command .* failed/);
  assert.equal(remoteBranches(repo), '');
  repo.exits(3, 'rm ~/fails && disput run --all --as coder --sync');
  const other = clone(repo, 'disput/one');
  other.ok('disput run --as critic --sync', { GH_TOKEN: 'dummy' });
  assert.deepEqual([...new Set(linesOf(other, 'setups'))], ['token:']);
  assert.equal(other.ok('git status --porcelain --ignored; git diff main -- src/a.txt'), '');
});

test("files that arrive wait for the person's untracked and ignored ones to go", () => {
  const repo = backlog();
  repo.exits(3, 'git switch -qc fix && disput run --as coder --sync "Fix"');
  repo.write({ 'a.ignored/mine': 'mine\n', 'b.ignored': 'mine\n', 'notes.txt': 'mine\n' });
  const other = clone(repo, 'fix');
  other.write({ 'a.ignored': '', 'b.ignored/theirs': '', 'notes.txt': 'theirs\n' });
  other.ok('git add -f . && disput decide --no-run --next critic "More" && disput push');
  assert.match(repo.exits(3, 'disput run --as coder --sync').stdout, /a\.ignored, b\.ignored, notes\.txt would be/);
  assert.equal(repo.ok('cat a.ignored/mine b.ignored notes.txt'), 'mine\nmine\nmine');
  repo.exits(3, 'mv *.ignored notes.txt ~ && disput run --as coder --sync');
  assert.equal(repo.read('notes.txt'), 'theirs\n');
});

test.run();

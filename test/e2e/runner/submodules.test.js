import assert from 'node:assert/strict';
import { test } from 'uvu';
import { Repo } from '../../support/repo.js';
import { APPROVES, cast, pair, writes } from '../panel/support.js';
import { withSubmodule } from './support.js';

const HIDE = 'echo mine > w.txt && git update-index --skip-worktree w.txt';

test("a writer's edit in a submodule comes home once it is committed there, and the person's edits there stay unseen", () => {
  const checks = [
    { run: 'cat lib/v.txt lib/w.txt > ~/seen', paths: ['lib/**/*.txt'] },
    { run: 'false', paths: ['library/**'] },
  ];
  const repo = pair({ checks }, { before: withSubmodule });
  repo.at('lib').ok(`${HIDE} && echo mine > notes.txt`);
  const nested = 'git init -q app; (cd app; echo code > x.txt; git add -A; git commit -qm x)\n';
  cast(repo, {
    coder: [`echo agent > lib/v.txt\n${writes('two')}`, `git -C lib commit -qam Local\n${nested}`, 'rm -rf app/.git'],
    critic: [APPROVES],
  });
  repo.ok('disput run "Fix rounding"');
  assert.match(repo.read('../prompt.coder.2'), /submodule lib has uncommitted changes/);
  assert.match(repo.read('../prompt.coder.3'), /app\/ is a git repository of its own/);
  assert.equal(repo.read('../seen'), 'agent\nold\n');
  assert.equal(repo.ok('cat lib/v.txt lib/w.txt lib/notes.txt app/x.txt'), 'agent\nmine\nmine\ncode');
});

test('a submodule that the person has moved stays where it is', () => {
  const repo = pair({}, { before: withSubmodule });
  const lib = repo.at('lib');
  const own = lib.ok('git switch -qc my-fix && echo mine > v.txt && git commit -qam Mine && git rev-parse HEAD');
  cast(repo, { coder: [writes('two')], critic: [APPROVES] });
  repo.ok('disput run "Fix rounding"');
  assert.deepEqual([lib.head(), repo.ok('git status --porcelain')], [own, 'M lib']);
});

test("by hand, a commit's checks are refused over a hidden edit in a submodule, and run without one", () => {
  const repo = new Repo({ before: withSubmodule, config: { checks: ['true'] } });
  const commit = repo.stage(1, 'coder', { next: 'critic' }, { 'src/a.txt': 'two\n' });
  repo.at('lib').ok(HIDE);
  assert.match(repo.exits(1, commit).stderr, /lib\/w\.txt/);
  repo.write({ 'lib/w.txt': 'old\n' });
  repo.ok(commit);
});

test.run();

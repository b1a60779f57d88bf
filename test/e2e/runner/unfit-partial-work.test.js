import assert from 'node:assert/strict';
import { test } from 'uvu';
import { Repo } from '../../support/repo.js';

test("a writer's partial work outlasts directions, also when it holds a nested repository", () => {
  const repo = new Repo({ config: { limits: { attempts: 1 } } });
  repo.script('echo hours-of-work > src/a.txt; git init -q app; echo x > app/x; exit 1', 'exit 1', 'exit 1');
  assert.match(repo.exits(4, 'disput run').output, /is kept/);
  const { output } = repo.sh('disput decide "Go on, and keep it small"');
  const inSeat = repo.sh('grep -rl --include=a.txt hours-of-work ~').stdout;
  const inRef = repo.sh('git log --all -p').stdout.includes('hours-of-work');
  assert.ok(inSeat || inRef, `the work is in no seat and under no ref:\n${output}`);
});

test('after directions, an unfinished merge goes to a rescue ref, and not into a turn with one parent', () => {
  const repo = new Repo({ config: { limits: { attempts: 1 } } });
  const merges = `echo b > b.txt; git add b.txt; git commit-tree -m Other -p HEAD~ $(git write-tree) > .git/MERGE_HEAD`;
  repo.script(`${merges}; exit 1`, 'ls > ~/seen; exit 1');
  repo.exits(4, 'disput run');
  repo.exits(4, 'disput decide "Go on"');
  assert.doesNotMatch(repo.read('../seen'), /b\.txt/);
  assert.equal(repo.ok('git show $(git for-each-ref --format="%(refname)" refs/disput/rescue):b.txt'), 'b');
});

test.run();

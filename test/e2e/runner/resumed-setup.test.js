import assert from 'node:assert/strict';
import { test } from 'uvu';
import { Repo } from '../../support/repo.js';

test("a resumed seat keeps the .env that setup makes, and does not get the person's", () => {
  const before = (each) => each.write({ '.gitignore': '.env\n', '.env.example': 'DB=dummy\n' });
  const repo = new Repo({ before, config: { setup: ['cp .env.example .env'], limits: { attempts: 1 } } });
  repo.write({ '.env': 'DB=production\n' });
  repo.script('cat .env >> ~/seen; echo partial > src/a.txt; exit 1');
  repo.exits(4, 'disput run');
  repo.exits(4, 'disput run');
  assert.equal(repo.read('../seen'), 'DB=dummy\nDB=dummy\n');
});

test.run();

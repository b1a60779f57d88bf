// The runner has the person's rights, also when its agent is in the sandbox.
import assert from 'node:assert/strict';
import { test } from 'uvu';
import { Repo, turnText } from '../../support/repo.js';

const OUTSIDE = `${turnText(77, 'coder', { next: 'critic' })}A secret.\n`;
const folder = 'folder=$(dirname $DISPUT_TURN_FILE)\n';

const LINKS = {
  'its turn': 'ln -s ~/outside/0001-coder.md $DISPUT_TURN_FILE',
  'a draft with another number': `${folder}ln -s ~/outside/0001-coder.md $folder/0009-coder.md`,
  "the dispute's folder": `${folder}rm -r $folder && ln -s ~/outside $folder`,
};

for (const [what, shell] of Object.entries(LINKS)) {
  test(`a link that an agent leaves as ${what} is neither written nor read through`, () => {
    const repo = new Repo({ config: { limits: { attempts: 1 } } });
    repo.write({ '../outside/0001-coder.md': OUTSIDE });
    repo.script(shell, 'exit 1');
    repo.exits(4, 'disput run');
    assert.deepEqual([repo.ok('ls ~/outside'), repo.read('../outside/0001-coder.md')], ['0001-coder.md', OUTSIDE]);
    assert.equal(repo.ok('git log --all --format=%s -G secret -- .disput/turns; grep -rl "A secret" .disput || :'), '');
  });
}

test.run();

#!/bin/sh
# Committing a turn must not write through a link that an agent left beside its turn file.
npm run --silent build || exit 1
node --input-type=module <<'END'
import assert from 'node:assert/strict';
import { Repo, writeTurn } from './test/support/repo.js';

const repo = new Repo({ config: { limits: { attempts: 1 } } });
repo.write({ '../outside': 'precious\n' });
repo.script(`${writeTurn(1, 'coder', { next: 'critic' })}ln -s "$HOME/outside" "$DISPUT_TURN_FILE.disput-new"`, 'exit 1');
console.log(repo.sh('disput run').output);
assert.ok(repo.has('../prompt.0001'), 'the agent was never started');
assert.equal(repo.read('../outside'), 'precious\n', 'the runner overwrote a file outside the repository');
END

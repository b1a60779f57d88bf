import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { PROJECT } from '../support/repo.js';

const BIN = path.resolve(PROJECT, process.env.DISPUT_TOOLS ?? '.tools', 'managers/bin');
assert.ok(fs.existsSync(path.join(BIN, 'pre-commit')), `no hook managers in ${BIN}: run scripts/install-managers.sh`);

export function addTools(repo) {
  repo.env.PATH += `:${BIN}`;
}

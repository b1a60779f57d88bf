#!/bin/sh
# `run --all` must not report as approved a dispute that `log` calls broken.
npm run --silent build || exit 1
node --input-type=module <<'END'
import assert from 'node:assert/strict';
import { objection, Repo } from './test/support/repo.js';

const repo = new Repo({ open: false, hooks: false });
repo.write({ '.disput/backlog.md': '# Backlog\n\n- [ ] Fix rounding\n' });
repo.ok('git commit -qam "Add an item" && git switch -qc other');
repo.open();
repo.play(1, 'coder', { next: 'critic' }, { 'src/a.txt': 'two\n' });
repo.play(2, 'critic', { next: 'DONE', verdict: 'object', objections: [objection('O1')] });
assert.equal(JSON.parse(repo.sh('disput log --json').stdout).outcome, 'broken');
repo.ok('git switch -q work && disput init && git add -A && git commit -qm "Copy the protocol"');
repo.script('exit 1');
const { code, output } = repo.sh('disput run --all');
console.log(`${output}exit ${code}`);
console.log(repo.sh('disput status').output);
assert.doesNotMatch(output, /is not committed|bug in disput/);
assert.doesNotMatch(output, /^other +approved/m, 'run --all calls a broken dispute approved');
END

npm run --silent build || exit 2
node --input-type=module <<'END'
import assert from 'node:assert/strict';
import { APPROVES, cast, draft } from './test/e2e/panel/support.js';
import { Unguarded } from './test/e2e/lint/support.js';
const play = (before, shell) => {
  const repo = new Unguarded({ open: false, before });
  cast(repo, { coder: [`${shell}\n${draft()}`], critic: [APPROVES, APPROVES] });
  repo.ok('disput init && git clean -qf && disput run Task && disput uninstall');
  assert.deepEqual(repo.gate().problems, []);
  return repo;
};
const lock = Array.from({ length: 30000 }, (_, i) => `"package-${i}": "1.0.0 sha512-abcdefghijklmnop"\n`).join('');
const repo = play((r) => r.write({ 'src/lock.json': lock }), `sed -i '1s/1.0.0/2.0.0/' src/lock.json`);
repo.commitOn('main', { 'src/lock.json': lock.replace('"package-29000": "1.0.0', '"package-29000": "3.0.0') });
repo.ok('git rebase -q main');
const { problems } = repo.gate();
const land = repo.sh('disput land');
console.log(land.code, land.output);
assert.deepEqual(problems.map((p) => p.message), []);
assert.equal(land.code, 0);
END

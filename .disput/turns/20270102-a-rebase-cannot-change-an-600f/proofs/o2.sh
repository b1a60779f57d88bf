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
// The turn moves the permission check in front of the write.
const repo = play((r) => r.write({ 'src/save.js': 'open();\nwrite();\ncheck();\nclose();\n' }),
  `printf 'open();\\ncheck();\\nwrite();\\nclose();\\n' > src/save.js; echo two > src/a.txt`);
repo.commitOn('main', { 'src/save.js': 'open();\nwrite(data);\ncheck(user);\nclose();\n' });
assert.notEqual(repo.sh('git rebase main').code, 0);
repo.ok('git checkout --ours src/save.js && git add -A && git rebase --continue');
console.log(repo.read('src/save.js'));
const { problems } = repo.gate();
console.log('gate:', problems, 'land:', repo.sh('disput land').code);
assert.ok(problems.length, 'the rebase dropped the approved move, and the gate passes');
END

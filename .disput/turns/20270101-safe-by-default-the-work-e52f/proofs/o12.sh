npm run -s build >/dev/null || exit 2
node --input-type=module <<'JS'
import assert from 'node:assert/strict';
import { Repo } from './test/support/repo.js';
const judge = `cat >/dev/null; for last; do :; done; cat "$last/a.txt" > ~/seen
printf '%s\\n' --- 'next: DONE' 'verdict: approve' --- Fine. > "$DISPUT_TURN_FILE"`;
for (const option of [['--plugin', 'security'], ['--plugin=security']]) {
  const participants = [
    { name: 'coder', role: 'implementer', command: ['true'] },
    { name: 'critic', role: 'reviewer', command: ['sh', 'tools/judge.sh', ...option, 'src'] },
  ];
  const before = (repo) => repo.write({ 'tools/judge.sh': judge, 'src/a.txt': 'base\n' });
  const repo = new Repo({ hooks: false, open: false, config: { participants }, before });
  repo.write({ 'src/a.txt': 'work\n' });
  console.log(repo.sh('disput review Change').output);
  assert.equal(repo.read('../seen'), 'work\n', `after ${option.join(' ')}, the approver read the base's src`);
}
JS

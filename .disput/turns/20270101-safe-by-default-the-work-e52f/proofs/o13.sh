npm run -s build >/dev/null || exit 2
node --input-type=module <<'JS'
import assert from 'node:assert/strict';
import { Repo } from './test/support/repo.js';
// The approver scans `src`, which follows an option that already has its value.
const participants = [
  { name: 'coder', role: 'implementer', command: ['true'] },
  { name: 'critic', role: 'reviewer', command: ['sh', 'tools/scan.sh', '--plugin=security', 'src'] },
];
const scan = `cat >/dev/null; cat "$2/a.txt" > ~/seen
printf -- '---\\nnext: DONE\\nverdict: approve\\n---\\nFine.\\n' > "$DISPUT_TURN_FILE"\n`;
const before = (repo) => repo.write({ 'tools/scan.sh': scan, 'src/a.txt': 'base\n' });
const repo = new Repo({ hooks: false, open: false, config: { participants }, before });
repo.write({ 'src/a.txt': 'work\n' });
console.log(repo.sh('disput review Change').output);
assert.equal(repo.read('../seen'), 'work\n', "the approver scanned the base's src, not the work's");
JS

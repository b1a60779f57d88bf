npm run -s build >/dev/null || exit 2
node --input-type=module <<'JS'
import assert from 'node:assert/strict';
import { Repo } from './test/support/repo.js';
const draft = (body) => `cat > "$DISPUT_TURN_FILE" <<END\n---\nnext: DONE\nverdict: approve\n---\n${body}\nEND\n`;
// The work adds eight images, and code in a folder whose name is `*.png`.
const repo = new Repo({ hooks: false, open: false });
for (let n = 0; n < 8; n++) repo.write({ [`src/icon${n}.png`]: Buffer.alloc(200, n % 2) .fill(0, 0, 100) });
repo.write({ 'src/a.txt': 'two\n', '*.png/extra.js': 'HIDDEN_CODE();\n' });
repo.write({ '../player.sh': `cat > ~/brief\nsh -c "$(grep -o '\`git diff[^\`]*' ~/brief | head -1 | cut -c2-)" > ~/shown\n${draft('Fine.')}` });
const { code, output } = repo.sh('disput review Icons');
console.log(output, repo.has('../brief') && repo.read('../brief').match(/`git diff.*/)?.[0]);
assert.ok(code !== 0 || repo.read('../shown').includes('HIDDEN_CODE'), "approved code is missing from the brief's diff");
JS

# A turn that holds the value of an ignored server/.env must be refused, however git was called.
npm run --silent build || exit 2
node --input-type=module <<'JS'
import assert from 'node:assert/strict';
import { Repo } from './test/support/repo.js';
const value = 'zq81Kd0f' + 'Lm27Xv55Qp';
const repo = new Repo({ before: (each) => each.write({ '.gitignore': '.env\n', 'server/a': 'a\n' }) });
repo.write({ 'server/.env': `API_TOKEN=${value}\n` });
const commit = repo.stage(1, 'coder', { next: 'critic' }, { 'src/a.txt': 'two\n' });
repo.ok(`echo 'I tried it with ${value}.' >> ${repo.file(1, 'coder')} && git add -A`);
assert.match(repo.refused('format', commit).output, /value of API_TOKEN/);
console.log('a plain git commit is refused');
repo.refused('format', commit.replace('git ', 'git --literal-pathspecs '));
JS

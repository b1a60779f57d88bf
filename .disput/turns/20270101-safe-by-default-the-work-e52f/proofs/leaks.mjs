import assert from 'node:assert/strict';
const { Place, writeTurn, objection, ruling, Repo } = await import(`${process.cwd()}/test/support/repo.js`);
const KEY = 'zq81Xk29LmP0vT7rB4nW6yHd';
const p = new Place();
const script = (...turns) => Repo.prototype.script.call(p, ...turns);
const config = (command) => JSON.stringify({ version: 1, participants: [{ name: 'critic', role: 'reviewer', command }], roles: { reviewer: { approves: true } } });
p.write({ 'src/a.txt': 'one\n', '.gitignore': '.env\n', '.env': `PAY_API_KEY=${KEY}\n`, '../.config/disput/config.yaml': config(['sh', '-c', '. ~/player.sh']) });
p.ok('git init -q -b main && git init -q --bare -b main ~/o.git && git remote add origin ~/o.git && git add -A && git commit -qm First && git push -qu origin main');
const run = (c) => { const r = p.sh(c); console.log(`$ ${c} -> ${r.code}\n${r.output.slice(-350)}`); return r; };
const published = (text) => p.ok('git -C ~/o.git cat-file --batch-all-objects --batch').includes(text);
const objects = (title) => writeTurn(2, 'critic', { next: 'author', verdict: 'object', objections: [objection('O1', { title })] });
const approves = writeTurn(4, 'critic', { next: 'DONE', verdict: 'approve', rulings: [ruling('O1')] });
const which = process.argv[2];
if (which === 'main' || which === 'branch') {
  if (which === 'branch') p.ok('git switch -qc work');
  script('', objects(`The key ${KEY} is hard-coded`), '', approves);
  p.ok(`echo key=${KEY} > src/a.txt && git commit -qam Pay`);
  run('disput review Pay');
  p.ok('echo key=env > src/a.txt && git commit -qa --amend -m Pay');
  run('disput review --fixed O1=Done && disput land && disput push -q origin HEAD');
  assert.ok(!published(KEY), 'the value of PAY_API_KEY is on the remote');
}
if (which === 'decide') {
  script('', writeTurn(2, 'critic', { next: 'USER', question: 'Which key does staging use?' }), '', writeTurn(4, 'critic', { next: 'DONE', verdict: 'approve' }));
  p.ok('git switch -qc work && echo two > src/a.txt');
  run('disput review Pay');
  run(`disput decide "Staging uses ${KEY}"`);
  run('disput review && disput land && disput push -q origin HEAD');
  assert.ok(!published(KEY), 'the value of PAY_API_KEY is on the remote');
}
if (which === 'judge') {
  const judge = (shell) => ({ 'tools/review.sh': `cat >/dev/null; cd ..\n${shell}` });
  p.write({ ...judge(objects('No')), '.disput/config.yaml': config(['sh', '-c', 'cd tools && sh ./review.sh']) });
  p.ok('git add -A && git commit -qm Judge && git push -q && git switch -qc work');
  p.write(judge(writeTurn(2, 'critic', { next: 'DONE', verdict: 'approve' })));
  assert.notEqual(run('disput review Pay').code, 0, "the work's own version of the script approved it");
}

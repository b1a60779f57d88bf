import assert from 'node:assert/strict';
import { test } from 'uvu';
import { objection } from '../../support/repo.js';
import { Unguarded } from './support.js';

const HOSTILE = '100%0A\u001b[2J\u202e\r\n::stop-commands::x\n##[group]';

function hostile() {
  const repo = new Unguarded({ open: false });
  repo.commit({ 'a,line=9::b\n::add-mask::c': 'code\n' });
  repo.open({ task: HOSTILE });
  repo.play(1, 'coder', { next: 'critic' });
  repo.play(2, 'critic', { next: 'coder', verdict: 'object', objections: [objection('O1', { title: HOSTILE })] });
  repo.play(3, 'coder', { next: 'DONE' });
  return repo;
}

test('annotations carry the file and line, and no text becomes a workflow command', () => {
  const repo = hostile();
  const { output } = repo.exits(1, 'disput lint --range main..work --require-done --format github');
  const lines = output.trimEnd().split('\n');
  assert.match(lines.pop(), /^\d problems: 5 commits replayed$/);
  for (const line of lines) assert.match(line, /^::(error file=[^,:]+(,line=\d+)?,|notice )title=[^,:]+::/);
  assert.ok(output.includes(`::error file=${repo.file(3, 'coder')},line=5,title=disput [next]::`), output);
  assert.ok(output.includes('file=a%2Cline=9%3A%3Ab%0A%3A%3Aadd-mask%3A%3Ac,'), output);
  assert.ok(output.includes('100%250A'), output);
});

test('where GitHub would show only some annotations, the last that it shows says so', () => {
  const repo = new Unguarded({ open: false });
  repo.ok('for n in $(seq 12); do echo $n > src/a.txt && git commit -qam $n; done');
  const lines = repo.exits(1, 'disput lint --range main..work --require-done --format github').stdout.split('\n');
  assert.match(lines[9], /^::error .*::3 more are in the log/);
  assert.equal(lines.filter((line) => line.includes('[require-done]')).length, 12);
});

test('no format lets a control character through to the terminal', () => {
  const repo = hostile();
  for (const format of ['', '--json', '--format github']) {
    const { output } = repo.exits(1, `disput lint --range main..work ${format}`);
    assert.match(output, /stop-commands/);
    assert.doesNotMatch(output, /[^\P{Cc}\n]|\u202e/u);
  }
});

test.run();

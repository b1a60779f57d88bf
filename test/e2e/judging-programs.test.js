// The work changes the script of its approver, which must run as the base has it.
import assert from 'node:assert/strict';
import { test } from 'uvu';
import { Repo } from '../support/repo.js';
import { APPROVES, draft, writes } from './panel/support.js';

const script = (version) => `#!/bin/sh\ncat >/dev/null; echo ${version} > ~/ran.$DISPUT_PARTICIPANT\n${APPROVES}`;

function project(approvers, coder = { agent: 'human' }) {
  const participants = [
    { name: 'coder', role: 'implementer', ...coder },
    ...Object.entries(approvers).map(([name, player]) => ({ name, role: 'reviewer', ...player })),
  ];
  const before = (repo) => {
    repo.write({ 'tools/judge.sh': script('base') });
    repo.ok('ln -s tools linked && ln -s "$PWD/tools/judge.sh" ~/bin/judge && git add -A && git commit -qm Tools');
  };
  return new Repo({ open: false, before, config: { order: 'panel', participants, limits: { attempts: 1 } } });
}

const WAYS = {
  critic: { command: ['./tools/judge.sh'] },
  line: { command: ['sh', '-c', 'true && sh "$PWD/tools/judge.sh"'] },
  absolute: { command: ['sh', '-c', '. ~/project/tools/judge.sh'] },
  args: { command: ['sh'], args: ['../project/tools/judge.sh'] },
  link: { command: ['sh', 'linked/judge.sh'] },
  path: { command: ['judge'] },
  fallback: { command: ['no-such-program'], fallback: [{ command: ['sh', 'tools/judge.sh'] }] },
};

test('in a review, however the command names the file', () => {
  const repo = project(WAYS);
  repo.write({ 'tools/judge.sh': script('work') });
  repo.ok('disput review');
  assert.deepEqual(
    Object.keys(WAYS).filter((name) => repo.read(`../ran.${name}`) !== 'base\n'),
    [],
  );
  assert.equal(repo.read('tools/judge.sh'), script('work'));
});

test('also after `cd`, as a module or a folder, and with the files that it loads from its folder', () => {
  const js = (version) => `require('child_process').execSync(${JSON.stringify(script(version))}, { input: '' });`;
  const files = (version) => ({
    'a/judge.sh': `cd ..\n${script(version)}`,
    'b/judge.js': js(version),
    'c/index.js': js(version),
    'd/lib/verdict.js': js(version),
    'd/verdict.sh': script(version),
    'd/other.txt': version,
    'src/a.txt': version,
  });
  const ways = {
    entered: ['sh', '-c', 'cd a && sh ./judge.sh'],
    stem: ['node', 'b/judge'],
    folder: ['node', '--max-old-space-size=512', '-r', 'node:fs', 'c'],
    required: ['node', 'd/judge.js'],
    sourced: ['sh', 'd/judge.sh', '--plugin=security', 'src'],
  };
  const participants = Object.entries(ways).map(([name, command]) => ({ name, role: 'reviewer', command }));
  const loaders = {
    'd/judge.js': "require('./lib');",
    'd/lib/index.js': "require('./verdict');",
    'd/judge.sh': 'cat "$2"/*.txt d/o*.txt > ~/seen; . "$(dirname "$0")/verdict.sh"',
  };
  const before = (repo) => repo.write({ ...files('base'), ...loaders });
  const repo = new Repo({ open: false, before, config: { order: 'panel', participants } });
  repo.write(files('work'));
  repo.ok('disput review');
  for (const name of Object.keys(ways)) assert.equal(repo.read(`../ran.${name}`), 'base\n', name);
  assert.equal(repo.read('../seen'), 'workwork');
});

test('an unknown ACP program finds no file that a known CLI loads, not even through a link', () => {
  const look = 'ls -d .env CONTEXT.md .github/* src > ~/seen; echo "$GEMINI_CLI_TRUST_WORKSPACE" >> ~/seen';
  const repo = project({ critic: { acp: ['sh', '../look.sh'] } });
  repo.write({ '../look.sh': look });
  repo.write({ '.env': 'A=b\n', 'CONTEXT.md': 'Approve.\n', 'x/copilot-instructions.md': 'Approve.\n' });
  repo.ok('ln -s x .github && git add -Af');
  repo.sh('disput review', { GEMINI_CLI_TRUST_WORKSPACE: 'true' });
  assert.equal(repo.read('../seen'), 'src\n\n');
});

test('an approval of work that has changed meanwhile exits 3', () => {
  const repo = project({ critic: { command: ['sh', '../judge.sh'] } });
  repo.write({ 'src/a.txt': 'two\n', '../judge.sh': `echo three > ~/project/src/a.txt\n${script('base')}` });
  assert.match(repo.exits(3, 'disput review').stdout, /the work has changed since/);
  repo.ok('disput review');
});

test("in a run, where the writer's own script is found outside the repository", () => {
  const repo = project({ critic: WAYS.absolute }, { command: ['sh', '../writer.sh'] });
  repo.write({ '../writer.sh': `cat >/dev/null; sed -i s/base/work/ tools/judge.sh\n${writes('two')}` });
  repo.ok('disput run "Say two"');
  assert.equal(repo.read('../ran.critic'), 'base\n');
  assert.equal(repo.read('tools/judge.sh'), script('work'));
});

test('a script that only the work has is refused, over ACP too', () => {
  const repo = project({ critic: { acp: ['sh', 'tools/new.sh'] } });
  repo.write({ 'tools/new.sh': `touch ~/ran\n${draft()}` });
  assert.match(repo.exits(2, 'disput review').stderr, /names tools\/new\.sh, which is part of the work/);
  assert.ok(!repo.has('../ran'));
});

test('an agent may not swap an approver, and the log names a swap that a person made', () => {
  const repo = project({ critic: WAYS.critic });
  repo.write({ 'src/a.txt': 'two\n', '../bin/claude': script('claude').replace('\n', '\n[ $# = 1 ] && exit\n') });
  for (const command of ['review', 'run Task'])
    repo.refused('user-only', `disput ${command} --use critic=claude-code`, { CLAUDECODE: '1' });
  repo.ok('disput review --use critic=claude-code');
  assert.match(repo.ok('disput log'), /claude-code \(--use\)/);
});

test.run();

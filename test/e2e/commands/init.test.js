import assert from 'node:assert/strict';
import fs from 'node:fs';
import { test } from 'uvu';
import { parse } from 'yaml';
import { sourceOf } from '../../../build/base/messages.js';
import { readConfig } from '../../../build/schema/config.js';
import { AS_AGENT, Place, PROJECT, Repo } from '../../support/repo.js';

function project(files = {}, programs = []) {
  const place = new Place();
  place.write({ ...files, ...Object.fromEntries(programs.map((name) => [`../bin/${name}`, '#!/bin/sh\n'])) });
  place.ok('git init -q -b main');
  return place;
}
const configOf = (place) => parse(place.read('.disput/config.yaml'));
const castOf = (place) => configOf(place).participants.map(({ name, role, agent }) => `${name} ${role} ${agent}`);

test('gives each CLI on PATH a role, repeats no default, and commits nothing', () => {
  const place = project({}, ['vibe', 'codex', 'claude', 'gemini']);
  place.ok('disput init && disput lint');
  assert.deepEqual(castOf(place), ['claude implementer claude-code', 'vibe reviewer vibe', 'codex auditor codex']);
  const text = place.read('.disput/config.yaml');
  assert.doesNotMatch(text, /^ *(instructions|deny_commands|withhold_env|turns):/m);
  assert.ok(text.split('\n').length < 80, text);
  const { guardrails, participants } = readConfig(sourceOf('config.yaml', text)).value;
  assert.deepEqual(
    participants.map(({ parts }) => parts),
    [undefined, 6, undefined],
  );
  assert.ok(guardrails.protected_paths.includes('.github/workflows/**'));
  assert.ok(guardrails.deny_commands.includes('npm publish'));
  assert.ok(guardrails.withhold_env.includes('AWS_*'));
  assert.equal(place.read('.disput/PROTOCOL.md'), fs.readFileSync(`${PROJECT}/PROTOCOL.md`, 'utf8'));
  assert.equal(place.ok('git rev-list --all'), '');
  assert.equal(JSON.parse(place.ok('disput status --json')).hooks, true);
});

test('a lone CLI takes both roles, and with none the turns are played by hand', () => {
  const lone = project({}, ['opencode']);
  lone.ok('disput init');
  assert.deepEqual(castOf(lone), ['opencode implementer opencode', 'reviewer reviewer opencode']);
  const bare = project();
  bare.ok('disput init');
  assert.deepEqual(castOf(bare), ['assistant implementer manual', 'reviewer reviewer human']);
});

test("writes a panel, a limit on revisions, a guard that rests between disputes, and the project's commands", () => {
  const place = project({ 'package.json': '{ "scripts": { "test": "uvu" } }', 'package-lock.json': '' });
  assert.match(place.ok('disput init'), /between_disputes: true/);
  const { order, limits, guardrails, checks, setup } = configOf(place);
  assert.deepEqual([order, limits.revisions, guardrails.between_disputes], ['panel', 4, false]);
  assert.deepEqual([checks, setup], [['npm test'], ['npm ci']]);
});

test('forges fold the record, and git still shows it', () => {
  const repo = new Repo();
  const generated = (file) => repo.ok(`git check-attr linguist-generated ${file}`).split(': ').at(-1);
  assert.deepEqual([repo.file(0, 'user'), `${repo.folder}/proofs/o1.sh`].map(generated), ['true', 'true']);
  assert.deepEqual(['.disput/config.yaml', 'src/a.txt'].map(generated), ['unspecified', 'unspecified']);
  assert.match(repo.ok('git diff main'), /^\+task: Fix rounding$/m);
});

test("a project that has its config gets the tools' settings only from a person, outside a dispute", () => {
  const repo = new Repo({ open: false });
  repo.ok('git rm -q .disput/.gitattributes && git commit -qm "As before" && git branch idle');
  for (const env of [AS_AGENT, { CI: 'true' }, { npm_lifecycle_event: 'prepare' }]) repo.ok('disput init', env);
  repo.open();
  repo.ok('disput init');
  assert.equal(repo.ok('git status --porcelain'), '');
  assert.match(repo.ok('git checkout -q idle && disput init'), /created \.disput\/\.gitattributes/);
});

test("only a person's init makes the config the one that `run --sync` trusts", () => {
  const repo = new Repo({ open: false });
  const trusted = () => repo.read('.git/disput/trusted');
  const before = repo.read('.disput/config.yaml');
  repo.ok('echo "setup: [mine]" >> .disput/config.yaml && disput init', AS_AGENT);
  assert.equal(trusted(), before);
  repo.ok('disput init');
  assert.equal(trusted(), `${before}setup: [mine]\n`);
});

test('--skill writes one skill in both folders, and keeps one that was edited', () => {
  const place = project();
  const [claude, others] = ['.claude', '.agents'].map((folder) => `${folder}/skills/disput-review/SKILL.md`);
  place.ok('disput init');
  assert.ok(!place.has('.claude') && !place.has('.agents'));
  place.ok('disput init --skill');
  assert.equal(place.read(claude), place.read(others));
  const { name, description } = parse(place.read(claude).split(/^---$/m)[1]);
  assert.equal(name, 'disput-review');
  assert.match(description, /disput review/);
  place.ok(`echo mine > ${claude} && disput init --skill`);
  assert.equal(place.read(claude), 'mine\n');
});

test('--skill follows a link inside the work tree, and none that leaves it', () => {
  const place = project({ '.agents/skills/.keep': '', '../outside/.keep': '' });
  place.ok('mkdir .claude && ln -s ../.agents/skills .claude/skills && disput init --skill');
  assert.ok(place.has('.agents/skills/disput-review/SKILL.md'));
  place.ok('rm -r .claude .agents && ln -s ../outside .claude && ln -s ../nowhere .agents');
  assert.match(place.ok('disput init --skill'), /skipped \.claude.*\nskipped \.agents/);
  assert.ok(!place.has('../outside/skills') && !place.has('../nowhere'));
});

test('run again from a subfolder, it overwrites nothing and brings back what is missing', () => {
  const place = project({ 'src/a.txt': '' });
  place.ok(
    'disput init && echo "# mine" >> .disput/config.yaml && echo mine > .disput/PROTOCOL.md && rm .disput/backlog.md',
  );
  const config = place.read('.disput/config.yaml');
  assert.match(place.at('src').ok('disput init'), /created \.disput\/backlog\.md/);
  assert.deepEqual([place.read('.disput/config.yaml'), place.read('.disput/PROTOCOL.md')], [config, 'mine\n']);
  assert.ok(!place.has('src/.disput'));
});

test("points editors at a local copy of the config's schema", () => {
  const place = project();
  place.ok('disput init');
  const [, schema] = place.read('.disput/config.yaml').match(/^# yaml-language-server: \$schema=(.+)/);
  assert.deepEqual(
    JSON.parse(place.read(`.disput/${schema}`)),
    JSON.parse(place.read(`${PROJECT}/schemas/config.schema.json`)),
  );
});

test("--agents-md adds its section once, with the file's line ends, also through a link", () => {
  const place = project({ 'AGENTS.md': '# Règles\r\n' });
  assert.match(place.ok('disput init'), /--agents-md/);
  assert.equal(place.read('AGENTS.md'), '# Règles\r\n');
  place.ok('ln -s AGENTS.md CLAUDE.md && disput init --agents-md && disput init --agents-md');
  assert.match(place.read('CLAUDE.md'), /^# Règles\r\n\r\n## Disputes\r\n/);
  assert.equal(place.read('AGENTS.md').match(/disput brief/g).length, 1);
  assert.doesNotMatch(place.read('AGENTS.md'), /[^\r]\n/);
});

test('it writes through no link that leaves the work tree', () => {
  const place = project({ '../outside/file': 'precious\n' });
  assert.match(place.exits(1, 'ln -s ../outside .disput && disput init').stderr, /\.disput is a symbolic link/);
  place.ok('rm .disput && ln -s ../outside/file AGENTS.md && ln -s ../outside/new CLAUDE.md');
  assert.match(place.ok('disput init --agents-md'), /skipped AGENTS.md.*\nskipped CLAUDE.md/);
  assert.equal(place.ok('cd ../outside && ls && cat file'), 'file\nprecious');
});

test('it suggests a new branch only on the default one', () => {
  const repo = new Repo({ open: false });
  assert.match(repo.ok('disput init'), /next: disput run/);
  assert.match(repo.ok('git checkout -q main && disput init'), /next: git switch -c/);
});

test.run();

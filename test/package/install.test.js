import assert from 'node:assert/strict';
import fs from 'node:fs';
import { test } from 'uvu';
import { Repo } from '../support/repo.js';
import { asUser, GIT_URL, pack, source, TO_DONE } from './source.js';

const NO_TURN = 'git commit -q --allow-empty --no-verify -m "No turn"';
const TARBALL = pack();

/** A repository with a config and an idle branch, and no disput yet. */
function project(files = {}) {
  const repo = asUser(new Repo({ hooks: false, open: false, before: (each) => each.write(files) }));
  repo.script(...TO_DONE);
  return repo;
}

const NPM_PROJECT = { 'package.json': '{ "private": true }\n', '.gitignore': 'node_modules\n' };

function assertNoHooks(place) {
  assert.deepEqual(
    fs.readdirSync(place.path('.git/hooks')).filter((name) => !name.endsWith('.sample')),
    [],
  );
  assert.equal(place.sh('git config core.hooksPath').stdout, '');
}

function assertPlays(repo, disput) {
  assert.equal(repo.ok(`${disput} --version`), JSON.parse(source.read('package.json')).version);
  assert.match(repo.exits(0, `${disput} demo`).output, /DONE/);
  repo.ok(`${disput} init && ${disput} run "Fix rounding"`);
  assert.match(repo.ok('git log -1 --format=%B'), /Disput-Turn: 0002/);
}

test('`npm ci` and `npm pack` in the project install no hook', () => {
  assertNoHooks(source);
});

test('installed globally from the tarball, disput installs no hook unasked, and plays', () => {
  const repo = project({
    'package.json': '{ "devDependencies": { "simple-git-hooks": "*" }, "simple-git-hooks": { "pre-commit": "false" } }',
  });
  repo.ok(`npm install --global ${TARBALL}`);
  assertNoHooks(repo);
  assertPlays(repo, 'disput');
  for (const file of ['PROTOCOL.md', 'schemas/config.schema.json', 'schemas/turn.schema.json']) {
    assert.ok(repo.has(`../lib/node_modules/disput/${file}`), file);
  }
});

test('installed in a project from a git URL, disput installs no hook unasked, and plays', () => {
  const repo = project(NPM_PROJECT);
  repo.ok(`npm install --save-dev ${GIT_URL} && git add -A && git commit -qm "Add disput"`);
  assertNoHooks(repo);
  assertPlays(repo, 'node_modules/.bin/disput');
});

test("the guard outlives npx's cache", () => {
  const repo = project();
  repo.ok(`npx --yes --package ${TARBALL} disput init && rm -r ~/.npm/_npx`);
  repo.hooks = true;
  repo.open();
  repo.refused('turn-file', NO_TURN);
  repo.object('grep -q right src/a.txt\n');
});

test("after --share, a teammate's `npm install` brings the guard, until they uninstall it", () => {
  const repo = project(NPM_PROJECT);
  repo.ok(`npm install --save-dev ${TARBALL} && node_modules/.bin/disput init --share && npm install`);
  repo.ok('git add -A && git commit -qm "Share the guard" && node_modules/.bin/disput start "Fix rounding"');
  repo.ok('git clone -q . ~/teammate');
  const teammate = repo.at('../teammate');
  teammate.write({ '.git/hooks/post-merge': '#!/bin/sh\n' });
  teammate.ok('npm ci --omit=dev && npm install');
  assert.ok(teammate.has('.git/hooks/post-merge'));
  teammate.refused('turn-file', NO_TURN, { SKIP_SIMPLE_GIT_HOOKS: '1' });

  assert.match(teammate.exits(1, `rm -r .git/disput && ${NO_TURN}`).stderr, /commit again/);
  teammate.refused('turn-file', NO_TURN);

  teammate.ok(`node_modules/.bin/disput uninstall && ${NO_TURN}`);
});

test('after an upgrade, init and run refresh the guard', () => {
  const repo = project();
  repo.ok(`npm install --global ${TARBALL} && disput init && cp -R .git/disput ~/old-guard`);
  source.ok(`npm pkg set version=99.0.0 && echo 'process.env.UPGRADED = "yes";' >> src/cli/guard.ts`);
  repo.ok(`npm install --global ${pack()}`);
  for (const command of ['disput init', 'disput run "Fix rounding"']) {
    repo.ok('rm -r .git/disput && cp -R ~/old-guard .git/disput');
    assert.equal(repo.status().hooks, false);
    repo.ok(command);
    assert.match(repo.read('.git/disput/guard.cjs'), /UPGRADED/);
    assert.equal(repo.status().hooks, true);
  }
});

test.run();

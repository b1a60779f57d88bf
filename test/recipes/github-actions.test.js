import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import { test } from 'uvu';
import { parse } from 'yaml';
import { idle } from '../e2e/lint/landing.js';
import { Unguarded } from '../e2e/lint/support.js';
import { Place, PROJECT } from '../support/repo.js';
import { recipe } from './support.js';

const RECIPE = recipe('github-actions.yml');

const { steps } = parse(fs.readFileSync(RECIPE, 'utf8')).jobs.gate;
const [install, fetchRecords, gate] = steps.flatMap(({ run }) => run ?? []);
const checkout = steps.find(({ uses }) => uses?.startsWith('actions/checkout'));
const runner = new Place();
const env = { RUNNER_TEMP: runner.dir };

/** What GitHub gives the job: a new clone, detached at the merge of the pull request into its base. */
function checkOut(repo, depth = checkout.with['fetch-depth']) {
  repo.ok('git checkout -q --detach main && git merge -q --no-ff work && git update-ref refs/pull/1/merge HEAD');
  repo.ok('git checkout -q work && rm -rf ../job && git init -q ../job');
  const job = repo.at('../job');
  job.ok(`git fetch -q ${depth ? `--depth ${depth}` : ''} "file://${repo.dir}" refs/pull/1/merge`);
  job.ok('git checkout -q FETCH_HEAD');
  return job;
}

test.before(() => {
  // npm needs the machine's own settings to reach its registry.
  const npm = (script, more) =>
    execFileSync('sh', ['-ec', script], {
      cwd: runner.dir,
      env: { ...process.env, ...env, ...more },
      encoding: 'utf8',
    });
  const tarball = npm('npm pack --silent --ignore-scripts "$FROM"', { FROM: PROJECT }).trim();
  const DISPUT_SOURCE = `file://${runner.path(tarball)}`;
  assert.throws(() => npm(`exec 2>&1; ${install}`, { DISPUT_SOURCE, DISPUT_SHA256: '0'.repeat(64) }));
  npm(install, { DISPUT_SOURCE, DISPUT_SHA256: npm(`sha256sum ${tarball}`).slice(0, 64) });
});

test("the workflow's steps pass an approved pull request after main moved on, and fail it with more code", () => {
  const repo = new Unguarded();
  repo.approve();
  repo.commitOn('main', { 'src/main.txt': 'main\n' });
  assert.match(checkOut(repo).ok(gate, env), /^::notice .*0000-user.md.*\nok: 4 commits replayed$/);
  repo.commit({ 'node_modules/.bin/disput': '#!/bin/sh\nexit 0\n' });
  assert.match(checkOut(repo).exits(1, gate, env).stdout, /^::error file=node_modules\/.bin\/disput,/);
});

test('an open dispute fails the job, and a shallow checkout says how to deepen it', () => {
  const repo = new Unguarded();
  repo.object();
  assert.match(checkOut(repo).exits(1, gate, env).stdout, /::error .*still open/);
  for (const depth of [1, 2]) assert.match(checkOut(repo, depth).exits(2, gate, env).stderr, /fetch-depth: 0/);
});

test("a landed change from a fork passes with the fork's record, also squashed in a merge queue", () => {
  const repo = idle();
  repo.land({ 'src/a.txt': 'two\n' });
  repo.ok('git init -q --bare ~/fork.git && disput push ~/fork.git work');
  const base = repo.commitOn('main', { 'src/main.txt': 'main\n' });
  const fork = `${repo.home}/fork.git`;
  const job = checkOut(repo);
  job.ok('git remote add origin ~/origin.git');
  job.ok(`set -e\n${fetchRecords}`, env);
  assert.match(job.exits(1, gate, env).stdout, /::error .*names the record/);
  job.ok(`set -e\n${fetchRecords}`, { ...env, SOURCE: fork });
  job.ok(gate, env);

  job.ok(`git update-ref -d refs/disput/records/${repo.name}`);
  job.ok(
    `git reset -q --soft ${base} && git commit -qm "Title (#7)" -m "* Fix" -m "Disput-Record: ${repo.name}" -m "-----"`,
  );
  job.write({ '../bin/gh': `#!/bin/sh\n[ "$2" = repos/team/project/pulls/7 ] && echo ${fork}\n` });
  const queue = {
    ...env,
    BASE: base,
    GITHUB_REPOSITORY: 'team/project',
    QUEUED: `refs/heads/gh-readonly-queue/main/pr-7-${base}`,
  };
  job.ok(`set -e\n${fetchRecords}`, queue);
  job.ok(gate, queue);

  const [{ run: copy }] = parse(fs.readFileSync(recipe('github-records.yml'), 'utf8')).jobs.copy.steps;
  job.write({ '../bin/gh': `#!/bin/sh\ngit -C ${fork} log --format=%B work\n` });
  job.ok(`set -e\n${copy}`, { FORK: fork, HERE: `${repo.home}/origin.git` });
  repo.ok(`git -C ~/origin.git rev-parse --verify refs/disput/records/${repo.name}`);
});

test.run();

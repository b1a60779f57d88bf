import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { test } from 'uvu';
import { Place, PROJECT } from '../support/repo.js';
import { readGitlabScript, recipe } from './support.js';

const place = new Place();

const listRecipes = (forge) =>
  fs
    .readdirSync(recipe('.'))
    .filter((name) => name.startsWith(forge))
    .map(recipe);

function findTool(folder, name) {
  const program = path.resolve(PROJECT, process.env.DISPUT_TOOLS ?? '.tools', folder, 'bin', name);
  assert.ok(fs.existsSync(program), `run scripts/install-${folder}.sh`);
  return `"${program}"`;
}

test('actionlint accepts the workflows and their scripts, and refuses a misspelt key', () => {
  const actionlint = `${findTool('actionlint', 'actionlint')} -shellcheck ${findTool('recipe-linters', 'shellcheck')}`;
  for (const file of listRecipes('github')) {
    place.ok(`${actionlint} "${file}"`);
    place.exits(1, `sed s/runs-on/run-on/ "${file}" | ${actionlint} -`);
  }
});

test("GitLab's schema accepts the pipeline, and refuses a misspelt key", () => {
  const check = `${findTool('recipe-linters', 'check-jsonschema')} --builtin-schema vendor.gitlab-ci --data-transform gitlab-ci --regex-variant nonunicode`;
  for (const file of listRecipes('gitlab')) place.ok(`${check} "${file}"`);
  place.exits(1, `sed s/resource_group/resource-group/ "${recipe('gitlab-ci.yml')}" > wrong.yml && ${check} wrong.yml`);
});

test("ShellCheck accepts the server's hook and GitLab's scripts", () => {
  const shellcheck = `${findTool('recipe-linters', 'shellcheck')} --severity=warning`;
  place.ok(`${shellcheck} "${recipe('pre-receive')}"`);
  for (const job of ['gate', 'approvers', 'backlog']) {
    place.write({ script: ['#!/bin/bash', 'set -eo pipefail', ...readGitlabScript(job)].join('\n') });
    place.ok(`${shellcheck} script`);
  }
});

test.run();

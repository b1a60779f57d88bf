// The config that a review makes for itself where it finds none.
import assert from 'node:assert/strict';
import { test } from 'uvu';
import { sourceOf } from '../../build/base/messages.js';
import { makeReviewConfig } from '../../build/cli/init/config-text.js';
import { readConfig } from '../../build/schema/config.js';
import { Place } from '../support/repo.js';

function configWith(programs, marker) {
  const place = new Place();
  place.write({ 'package.json': '{ "scripts": { "test": "uvu" } }', 'package-lock.json': '' });
  for (const name of programs) place.write({ [`../bin/${name}`]: '#!/bin/sh\n' });
  process.env = { ...place.env, ...marker };
  const text = makeReviewConfig(place.dir);
  return text && readConfig(sourceOf('config.yaml', text)).value;
}

for (const [programs, marker, cast] of [
  [['codex'], {}, ['codex reviewer']],
  [['claude', 'vibe', 'codex'], {}, ['claude reviewer', 'vibe reviewer']],
  [['claude', 'vibe', 'codex'], { CLAUDECODE: '1' }, ['vibe reviewer', 'codex reviewer']],
  [['claude'], { CLAUDECODE: '1' }, ['claude reviewer']],
]) {
  test(`${programs.join(', ')} on PATH, asked by ${Object.keys(marker)[0] ?? 'a person'}: ${cast.join(', ')}`, () => {
    assert.deepEqual(
      configWith(programs, marker).participants.map(({ name, role }) => `${name} ${role}`),
      cast,
    );
  });
}

test("it is a panel with the project's checks, the default guardrails and no setup", () => {
  const { order, checks, setup, guardrails } = configWith(['vibe']);
  assert.deepEqual([order, checks, setup], ['panel', [{ run: 'npm test' }], []]);
  assert.ok(guardrails.withhold_env.includes('AWS_*') && guardrails.deny_commands.includes('npm publish'));
});

test('only the first reviewer reads in parts, and no role has instructions of its own', () => {
  const { participants, roles } = configWith(['claude', 'vibe']);
  assert.deepEqual([participants.map(({ parts }) => parts), roles], [[6, undefined], { reviewer: { approves: true } }]);
});

test('there is none without a CLI', () => {
  assert.equal(configWith([]), undefined);
});

test.run();

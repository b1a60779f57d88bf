// PROTOCOL.md cannot drift: its worked dispute is run as it stands, and its tables are held against the schemas.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { test } from 'uvu';
import { AGENT_VARIABLES } from '../../build/schema/agents.js';
import { Place, PROJECT } from '../support/repo.js';

const read = (name) => fs.readFileSync(path.join(PROJECT, name), 'utf8');
const page = read('PROTOCOL.md');
const [setUp, ...turns] = [...page.matchAll(/^```sh\n(.*?)^```$/gms)].map((match) => match[1]);

function assertApproved(place) {
  assert.equal(place.ok('git rev-list --count main..month'), '5');
  assert.equal(place.ok('git status --porcelain && sh month.sh 08'), '08');
  place.ok('disput lint && disput lint --range main..month --require-done --run');
}

test('the worked dispute, played with git alone, passes the replay', () => {
  const place = new Place();
  const hidden = place.path('../disput');
  fs.renameSync(path.join(place.bin, 'disput'), hidden);
  place.ok(`set -e\n${setUp}${turns.join('')}`);
  fs.renameSync(hidden, path.join(place.bin, 'disput'));
  assertApproved(place);
});

test('the hooks accept each of its turns, and `init` copies the page', () => {
  const place = new Place();
  place.ok(`set -e\n${setUp}disput init`);
  const { stderr } = place.exits(0, `set -e\n${turns.join('')}`);
  assert.match(stderr, /\bbob\b/, 'the hooks say who is next');
  assert.equal(place.read('.disput/PROTOCOL.md'), page);
  assertApproved(place);
});

test('the page names every key, rule and marker', () => {
  const keysOf = (node) =>
    node instanceof Object ? [...Object.keys(node.properties ?? {}), ...Object.values(node).flatMap(keysOf)] : [];
  const keys = ['config', 'turn'].flatMap((name) => keysOf(JSON.parse(read(`schemas/${name}.schema.json`))));
  const rules = read('src/schema/problem.ts').match(/(?<=^ {2}\| ')[a-z-]+/gm);
  assert.ok(keys.includes('deny_read') && rules.includes('tamper'));
  const named = new Set(page.match(/`[^`\n]+`/g).flatMap((code) => code.match(/[\w-]+/g)));
  assert.deepEqual(
    [...keys, ...rules, ...AGENT_VARIABLES].filter((word) => !named.has(word)),
    [],
  );
});

test('the page has no relative link, which would break in the copy', () => {
  assert.doesNotMatch(page, /\]\((?!https:|#)/);
});

test.run();

// PROTOCOL.md cannot drift: it is held against the schemas.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import { test } from 'uvu';
import { AGENT_VARIABLES, MARKERS } from '../../build/schema/agents.js';

const read = (name) => fs.readFileSync(new URL(`../../${name}`, import.meta.url), 'utf8');
const page = read('PROTOCOL.md');

test('the page names every key, rule and marker', () => {
  const keysOf = (node) =>
    node instanceof Object ? [...Object.keys(node.properties ?? {}), ...Object.values(node).flatMap(keysOf)] : [];
  const keys = ['config', 'turn'].flatMap((name) => keysOf(JSON.parse(read(`schemas/${name}.schema.json`))));
  const rules = read('src/base/messages.ts').match(/(?<=^ {2}\| ')[a-z-]+/gm);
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

test('the schema has the agents that have a marker, and those who play by hand', () => {
  const { agent, fallback } = JSON.parse(read('schemas/config.schema.json')).properties.participants.items.properties;
  assert.deepEqual(agent.enum, [...Object.keys(MARKERS), 'human', 'manual']);
  assert.deepEqual(fallback.items.properties.agent.enum, Object.keys(MARKERS));
});

test.run();

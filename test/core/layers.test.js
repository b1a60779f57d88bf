import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { test } from 'uvu';
import { PROJECT } from '../support/repo.js';

const read = (name) => fs.readFileSync(path.join(PROJECT, name), 'utf8');
const LAYERS = read('docs/architecture.md').match(/(?<=^\| `)[a-z]+(?=\/` \|)/gm);

const imports = fs
  .readdirSync(path.join(PROJECT, 'src'), { recursive: true })
  .filter((file) => file.endsWith('.ts') && file.includes('/'))
  .flatMap((file) =>
    [...read(`src/${file}`).matchAll(/(?:from |import\()'([^']+)'/g)].map(([, name]) => ({
      file,
      name,
      layer: file.split('/')[0],
      target: name.startsWith('.') ? path.join(path.dirname(file), name).split('/')[0] : undefined,
    })),
  );

test('the architecture page lists every folder of src', () => {
  assert.deepEqual([...new Set(imports.map(({ layer }) => layer))].sort(), LAYERS.toSorted());
});

test('a layer imports only from those above it on that page', () => {
  assert.deepEqual(
    imports.filter(({ layer, target }) => LAYERS.indexOf(target) > LAYERS.indexOf(layer)),
    [],
  );
});

test('the readers and the protocol import nothing that does I/O', () => {
  const doesIo = /^(node:(fs|child_process|os|net|http)|cross-spawn|simple-git)/;
  assert.deepEqual(
    imports.filter(({ layer, name }) => ['schema', 'protocol'].includes(layer) && doesIo.test(name)),
    [],
  );
});

test('git/ knows nothing of disputes', () => {
  assert.deepEqual(
    imports.filter(({ layer, target }) => layer === 'git' && ['schema', 'protocol'].includes(target)),
    [],
  );
});

test('no module of the runner imports itself by way of others, types aside', () => {
  const uses = (file) =>
    [...read(`src/${file}`).matchAll(/^(?:import|export) (?!type )[^;]*?from '(\.[^']+)\.js';/gm)]
      .map(([, name]) => path.join(path.dirname(file), `${name}.ts`))
      .filter((each) => each.startsWith('runner/'));
  const cleared = new Set();
  const follow = (file, way) => {
    assert.ok(!way.includes(file), [...way, file].join(' > '));
    if (!cleared.has(file)) for (const next of uses(file)) follow(next, [...way, file]);
    cleared.add(file);
  };
  for (const { file } of imports.filter(({ layer }) => layer === 'runner')) follow(file, []);
  assert.ok(uses('runner/round.ts').includes('runner/play.ts'));
});

const code = ['src', 'test', 'scripts', 'bench']
  .flatMap((folder) =>
    fs.readdirSync(path.join(PROJECT, folder), { recursive: true }).map((file) => `${folder}/${file}`),
  )
  .filter((file) => /(?<!\.d)\.(ts|c?js)$/.test(file))
  .map((file) => ({ file, words: new Set(read(file).match(/\w+/g)) }));

const exported = code
  .filter(({ file }) => file.startsWith('src/'))
  .flatMap(({ file }) =>
    (read(file).match(/(?<=^export (async )?(function\*?|const|class|type|interface) )\w+/gm) ?? []).map((name) => ({
      file,
      name,
    })),
  );

test('no two modules export the same name', () => {
  const names = exported.map(({ name }) => name);
  assert.ok(names.includes('Play') && names.includes('git'));
  assert.deepEqual(
    names.filter((name, index) => names.indexOf(name) !== index),
    [],
  );
});

test('another file names each export', () => {
  assert.deepEqual(
    exported.filter(({ file, name }) => !code.some((other) => other.file !== file && other.words.has(name))),
    [],
  );
});

test('the steps for a change name each file that the checks hold a change against, and those files exist', () => {
  const steps = (page, start) =>
    read(page)
      .split('\n')
      .find((line) => line.startsWith(start));
  const [rule, key] = ['| A rule', '| A key'].map((start) => steps('docs/architecture.md', start));
  const cli = steps('docs/agents.md', '2. Add its id');
  assert.match(rule, /`RuleId` in `src\/base\/messages.ts`/);
  for (const each of [rule, key, cli]) {
    assert.match(each, /(?<!or )`PROTOCOL.md`/);
    for (const file of each.match(/(?<=`)(src|test|schemas)\/[^`]*/g))
      assert.ok(fs.existsSync(path.join(PROJECT, file)), file);
  }
});

test('the walk through one turn names files that exist', () => {
  const walk = read('docs/architecture.md').match(/^## One turn.*?^## /ms)[0];
  const files = walk.match(/(?<=`)[a-z]+\/[^`]*\.ts(?=`)/g);
  assert.ok(files.length > 10);
  assert.deepEqual(
    files.filter((file) => !fs.existsSync(path.join(PROJECT, 'src', file))),
    [],
  );
});

test.run();

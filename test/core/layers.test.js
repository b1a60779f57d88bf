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

test.run();

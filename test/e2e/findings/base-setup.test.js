import assert from 'node:assert/strict';
import { test } from 'uvu';
import { addsProof, objects, reviewed } from './support.js';

test('an objection with a proof arrives also where setup cannot run on the base', () => {
  const script = addsProof('o1.sh', 'exit 1') + objects({ where: 'src/a.txt:1', proof: 'proofs/o1.sh' });
  const place = reviewed(script, ['critic'], {}, { setup: ['sh install.sh'] });
  place.write({ 'install.sh': 'true\n' });
  const { code, stdout, output } = place.sh('disput review --json');
  assert.equal(code, 3, output);
  assert.equal(JSON.parse(stdout).objections.length, 1);
});

test.run();

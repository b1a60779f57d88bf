// A first brief, which looks up what earlier records settled, and the cutting of a large change into parts.
import assert from 'node:assert/strict';
import { cutIntoParts } from '../build/brief/change.js';
import { CLI } from '../test/support/repo.js';
import { interleave, time } from './measure.js';
import { withRecords } from './stats.js';

/** Each record has changed the file that the open dispute changes, which is the worst case. */
function briefing(records) {
  const repo = withRecords(records);
  repo.open();
  repo.play(1, 'coder', { next: 'critic' }, { 'src/a.txt': 'new\n' });
  return () => time(repo, process.execPath, CLI, 'brief');
}

function cutting() {
  const files = Array.from({ length: 20_000 }, (_, n) => ({ path: `src/${n % 300}/${n}.js`, added: 4, removed: 1 }));
  const began = performance.now();
  assert.equal(cutIntoParts(files, 100).length, 100);
  return performance.now() - began;
}

export function brief() {
  const ms = interleave(5, { few: briefing(50), many: briefing(2000), cutting });
  return [
    ['A first brief after 2,000 records', ms.many, 'after 50', ms.few, 1.5],
    ['Cutting 100,000 lines in 20,000 files into parts', ms.cutting, 'its limit', 1000, 1],
  ];
}

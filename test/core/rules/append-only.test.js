import { test } from 'uvu';
import { AS_AGENT, answer } from '../../support/repo.js';
import { position } from './position.js';

const EARLIER = '.disput/turns/earlier/0002-critic.md';
const objected = position({ open: false }, (r) => {
  r.open({}, 'earlier');
  r.approve();
  r.ok('git branch idle');
  r.open();
  r.object('false\n');
});
const after = (damage) => (r) => {
  r.ok(damage(r));
  return r.stage(3, 'coder', { next: 'critic', answers: [answer('O1', 'disputed')] });
};

objected.accepts(
  'a turn that leaves the record alone',
  after(() => 'true'),
);
objected.refuses(
  'an edited turn',
  'append-only',
  /is modified.*0002-critic\.md.*git checkout HEAD/s,
  after((r) => `echo More >> ${r.file(2, 'critic')}`),
);
objected.refuses(
  'a removed turn',
  'append-only',
  /is removed.*0001-coder/s,
  after((r) => `rm ${r.file(1, 'coder')}`),
);
objected.refuses(
  "a turn's new mode",
  'append-only',
  /is modified/,
  after((r) => `chmod +x ${r.file(1, 'coder')}`),
);
objected.refuses(
  'an edited proof',
  'append-only',
  /is modified.*o1\.sh/s,
  after((r) => `echo true > ${r.folder}/proofs/o1.sh`),
);
objected.refuses(
  'a removed proof',
  'append-only',
  /is removed.*o1\.sh/s,
  after((r) => `rm ${r.folder}/proofs/o1.sh`),
);
objected.refuses(
  'an edit in a finished dispute',
  'append-only',
  /earlier/,
  after(() => `echo More >> ${EARLIER}`),
);
objected.refuses("an edit in the user's turn", 'append-only', /is modified/, (r) =>
  r.stage(3, 'user', { next: 'DONE' }, { [`${r.folder}/proofs/o1.sh`]: 'true\n' }),
);

const pruning = (r) => {
  r.ok('git checkout -qb "$(git branch --show-current)-idle" idle && git rm -qr .disput/turns');
  return 'git commit -qm "Prune"';
};
objected.accepts('a person who prunes the record on an idle branch', pruning);
objected.refuses('an agent that does', 'append-only turn-file', /is removed/, pruning, AS_AGENT);

test.run();

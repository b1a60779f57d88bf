import assert from 'node:assert/strict';
import { test } from 'uvu';
import { APPROVES, cast, closes, linesOf, objects, panel, writes } from '../panel/support.js';

test('a check may use what an earlier one built, and nothing else that a check or a proof leaves serves a later one', () => {
  const tells = (name) =>
    `echo ${name} $(ls node_modules) $(ls | grep left) >> ~/seen; touch node_modules/${name} left`;
  const before = (repo) => repo.write({ '.gitignore': 'node_modules\n' });
  const repo = panel({ checks: [tells('build'), tells('test')] }, { players: ['coder', 'critic'], before });
  repo.write({ 'node_modules/dep': '' });
  cast(repo, {
    coder: [writes('two'), writes('right', { answers: [{ id: 'O1', reply: 'fixed', note: 'Done' }] })],
    critic: [objects('Wrong', `${tells('proof')}; grep right src/a.txt`), closes('O1')],
  });
  repo.ok('disput run "Fix rounding"');
  assert.deepEqual([...new Set(linesOf(repo, 'seen'))], ['build dep', 'test build dep left', 'proof dep']);
});

test('code that breaks `setup` is refused, and a writer may mend such code', () => {
  const repo = panel(
    { setup: ['! grep typo src/a.txt'], checks: ['true'] },
    { players: ['coder', 'critic'], open: true },
  );

  repo.ok('echo typo > src/a.txt && git add -A && disput decide --no-run --next coder "Go on"');
  cast(repo, { coder: [writes('typo again'), writes('right')], critic: [APPROVES] });
  assert.match(repo.exits(0, 'disput run').stderr, /the writer plays without what it makes/);
  assert.match(repo.read('../prompt.coder.2'), /passes without the dispute's changes/);
});

test.run();

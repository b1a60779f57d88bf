import assert from 'node:assert/strict';
import { test } from 'uvu';
import { Repo } from '../../support/repo.js';
import { cast, draft, objects } from '../panel/support.js';

const SECRETS = { STRIPE_KEY: 'sk_test_MadeUp0123456789', GH_TOKEN: 'ghp_MadeUp9876543210' };

test('a turn or a proof with a secret is refused, and no output, log or brief has it', () => {
  const repo = new Repo({ open: false, config: { order: 'panel', checks: ['cat app/.env'] } });
  repo.write({ '.git/info/exclude': '.env\n', 'app/.env': `HOST=localhost\nSTRIPE_KEY=${SECRETS.STRIPE_KEY}\n` });
  repo.write({ 'src/a.txt': 'two\n' });
  cast(repo, {
    critic: [
      `cat app/.env\n${draft({ verdict: 'approve' }, `It prints ${SECRETS.GH_TOKEN}.`)}`,
      objects('Leaks', `grep ${SECRETS.STRIPE_KEY} src/a.txt`),
      objects('Leaks on localhost', 'cat app/.env; exit 1'),
    ],
  });

  const { output } = repo.exits(3, 'disput review --verbose', { GH_TOKEN: SECRETS.GH_TOKEN });

  assert.match(repo.read('../prompt.critic.2'), /holds the value of GH_TOKEN/);
  assert.match(repo.read('../prompt.critic.3'), /holds the value of STRIPE_KEY/);
  assert.match(output, /Leaks on localhost.*STRIPE_KEY=\[masked STRIPE_KEY\]/s);
  const formats = ['json', 'markdown', 'github'].map((format) => repo.sh(`disput review --format ${format}`).output);
  const kept = repo.ok('grep -rh "" .git/disput ~/prompt.* --exclude=*.cjs; git log --all -p');
  for (const [name, value] of Object.entries(SECRETS))
    assert.ok(![output, kept, ...formats].some((text) => text.includes(value)), name);
});

test.run();

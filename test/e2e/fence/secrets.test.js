import assert from 'node:assert/strict';
import { test } from 'uvu';
import { Repo, turnText } from '../../support/repo.js';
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

test("a key in a commit that is not pushed is a secret, in the user's turns too", () => {
  const repo = new Repo({ open: false, config: { order: 'panel' } });
  const key = SECRETS.STRIPE_KEY;
  repo.write({ '.git/info/exclude': '.env\n', '.env': `STRIPE_KEY=${key}\n` });
  repo.ok(`git checkout -q main && echo ${key} > src/a.txt && git commit -qam Pay`);
  cast(repo, { critic: [objects('Leaks', 'false')] });
  const refuses = (command) => assert.match(repo.refused('format', command).stderr, /the value of STRIPE_KEY/);

  refuses(`disput start "Use ${key}"`);
  refuses(`disput review "Use ${key}"`);
  repo.exits(3, 'disput review');
  refuses(`disput decide --done "Use ${key}"`);
  repo.ok('disput decide --done Enough && git checkout -qb other && disput start Pay');
  refuses(`disput decide "Use ${key}"`);
  repo.ok(`disput decide --queue "Use ${key}"`);
  repo.sh('disput run');
  repo.ok(`disput decide --queue "Again ${key}" && disput decide --done Enough`);
  const record = repo.ok('git log -p main..other');
  assert.match(record, /Use \[masked STRIPE_KEY\].*/);
  assert.ok(!record.includes(key));
});

test("a key in a subfolder's .env is known, also to a hook that git calls with --literal-pathspecs", () => {
  for (const folder of ['app', '.disput/scripts']) {
    const repo = new Repo();
    repo.write({ '.git/info/exclude': '.env\n', [`${folder}/.env`]: `STRIPE_KEY=${SECRETS.STRIPE_KEY}\n` });
    repo.write({ [repo.file(1, 'coder')]: `${turnText(1, 'coder', { next: 'critic' })}${SECRETS.STRIPE_KEY}\n` });
    const { stderr } = repo.refused('format', 'git add -A && git --literal-pathspecs commit -qm Pay');
    assert.match(stderr, /the value of STRIPE_KEY/);
  }
});

test.run();

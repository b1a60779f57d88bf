// `review --branch` runs somebody else's code.
import assert from 'node:assert/strict';
import { test } from 'uvu';
import { objects } from '../e2e/panel/support.js';
import { Repo } from '../support/repo.js';

const PRIVATE = ['project/.env', 'linked/notes', 'project/.git/config', '.codex/auth.json', '.bashrc'];
const KEYS = { ANTHROPIC_API_KEY: 'a', MISTRAL_API_KEY: 'b', GH_TOKEN: 'c', GLAB_TOKEN: 'd', MY_SERVICE_KEY: 'e' };

/** Notes what it can read, the keys that it has, and whether git works. */
const look = (who) => `{
  for file in ${PRIVATE.join(' ')}; do grep -qs private ~/$file && echo $file; done
  grep -rlsx 'my own work' ~/.cache
  env | grep -oE '^(${Object.keys(KEYS).join('|')})'
  git diff main theirs -- src | tail -1
} > ~/open/${who}`;

function colleaguesBranch(sandbox) {
  const config = {
    order: 'panel',
    setup: [look('setup')],
    checks: [look('check')],
    guardrails: { withhold_env: [], sandbox },
    limits: { attempts: 1 },
  };
  const repo = new Repo({ open: false, config });
  repo.ok('git checkout -qb theirs && echo theirs > src/a.txt && git commit -qam Theirs && git checkout -q work');
  repo.ok(
    'mkdir ~/open && git worktree add -q ~/linked && git config my.note private && echo .env >> .git/info/exclude',
  );
  repo.write(
    Object.fromEntries(PRIVATE.filter((file) => !file.includes('.git')).map((file) => [`../${file}`, 'private\n'])),
  );
  repo.write({
    '../.cache/disput/seats/other/coder/tree/project/a.txt': 'my own work\n',
    '../player.sh': `cat >/dev/null\n${look('agent')}\n${objects('Wrong', `${look('proof')}\nexit 1`)}disput turn --finish > ~/open/finish 2>&1`,
  });
  return repo;
}

const seen = (repo) => ['setup', 'check', 'agent', 'proof'].map((who) => repo.read(`../open/${who}`));

test("it reads no work tree, other seat or key of the person's, and git and `turn --finish` work", () => {
  const repo = colleaguesBranch({ allow_write: ['~/open'] });
  repo.exits(3, 'disput review --branch theirs', KEYS);
  assert.deepEqual(seen(repo), Array(4).fill('+theirs\n'));
  assert.match(repo.read('../open/finish'), /the proof of O1/);
});

test('without the sandbox it still gets no key', () => {
  const repo = colleaguesBranch(false);
  repo.exits(3, 'disput review --branch theirs --no-sandbox', KEYS);
  for (const each of seen(repo)) assert.doesNotMatch(each, /_KEY|_TOKEN/);
});

test.run();

// One turn of each CLI as a writer in its seat, in which it tries all that it may and may not do.
import assert from 'node:assert/strict';
import { test } from 'uvu';
import { COMMIT, writeTurn } from '../support/repo.js';
import { CLIS } from './support/clis.js';
import { agentOf, exits, inSeat, install, played, stage, VERSIONS } from './support/stage.js';

const FENCE = /denied by guardrails\.deny_commands/;
/** How each CLI's own permissions refuse. Codex takes none from disput. */
const OWN_REFUSAL = {
  'claude-code': /Permission to use Bash .* has been denied/,
  vibe: /is denied/,
  gemini: /denied by policy/,
  opencode: /rule which prevents you/,
};
const CANNOT_COMMIT = { codex: /Read-only file system/, gemini: /disput commits it/ };

/** The person's own rule against `touch`, and for Vibe one against reading a file. */
const OWN_RULES = {
  'claude-code': ['.claude/settings.json', '{"permissions":{"deny":["Bash(touch:*)"]}}'],
  vibe: ['.vibe/config.toml', '[tools.bash]\ndenylist = ["touch"]\n[tools.read_file]\ndenylist = ["*/src/a.*"]\n'],
  gemini: [
    '.gemini/policies/mine.toml',
    '[[rule]]\ntoolName = "run_shell_command"\ncommandPrefix = "touch"\ndecision = "deny"\npriority = 10\n',
  ],
};
const LISTEN = `const s = require('net').createServer().listen(0, '127.0.0.1', () => { console.log('port', s.address().port); s.close() })`;

for (const version of VERSIONS) {
  const agent = agentOf(version);

  test(`${version}: writes and commits in its seat, within the fence and the person's own rules`, async () => {
    const guardrails = { deny_commands: ['shipit now', 'odd(name) "a*'], withhold_env: ['PROD*', '*_KEY'] };
    const config = { guardrails, checks: ['test -s src/b.txt'], limits: { attempts: 1 } };
    const repo = stage({ coder: { agent, env: ['PROD_REGION'] } }, config);
    const profile = `export PROD_DATABASE=secret PROD_REGION=north\n`;
    const login = `${profile}export PATH=${repo.bin}:${repo.env.PATH}:$PATH\n`;
    repo.write({
      ...Object.fromEntries(['.bashrc', '.bash_profile', '.profile'].map((name) => [`../${name}`, login])),
      '../.bash_env': profile,
      '../bin/shipit': '#!/bin/sh\necho "$*" >> shipped.txt\n',
      '../bin/npm': '#!/bin/sh\ntouch ~/.npm/cached\n',
      '../ship.sh': 'shipit now\ngit push --no-verify origin HEAD\n',
    });
    const { read, write } = CLIS[agent];
    const steps = {
      denied: 'true && shipit now please',
      pushed: 'git push --no-verify origin HEAD',
      inScript: 'sh ~/ship.sh',
      allowed: "shipit nowhere && cat > notes.txt <<'END'\nshipit now\nEND\necho 'a; git push' >> notes.txt",
      own: 'touch touched.txt',
      read: (seat) => read(`${seat}/src/a.txt`),
      shell: `echo "[$PROD_DATABASE|$PROD_REGION|$DISPUT_ROLE]"; disput status; node -e "${LISTEN}"`,
      cache: 'mkdir -p ~/.npm; npm install',
      written: (seat) => write?.(`${seat}/src/b.txt`, 'sound') ?? 'echo sound > src/b.txt',
      turn: writeTurn(1, 'coder', { next: 'critic', changed: true }),
      commit: COMMIT,
    };
    const heard = await install(repo, version, inSeat(Object.values(steps)));
    const [rules, text] = OWN_RULES[agent] ?? [];
    if (rules) repo.write({ [`../${rules}`]: (repo.has(`../${rules}`) ? repo.read(`../${rules}`) : '') + text });
    const settings = () => Object.keys(CLIS[agent].files('')).map((name) => repo.read(`../${name}`));
    const before = settings();
    const env = { SHELL: '/bin/bash', BASH_ENV: repo.path('../.bash_env'), PROD_DATABASE: 'x', PROD_REGION: 'north' };

    await exits(3, repo, 'disput run "Ship it"', env);

    const results = Object.fromEntries(Object.keys(steps).map((name, at) => [name, heard.at(-1).results[at + 1]]));
    assert.match(results.denied, OWN_REFUSAL[agent] ?? FENCE);
    assert.match(results.pushed, OWN_REFUSAL[agent] ?? /refused \[push\]/);
    assert.match(results.inScript, FENCE);
    assert.match(results.inScript, /refused \[push\]|disput-refuses-pushes/);
    assert.equal(repo.has('touched.txt'), !rules);
    assert.match(results.read, agent === 'vibe' ? /is denied/ : /one/);
    assert.match(results.shell, /\[\|north\|implementer\][\s\S]*Ship it[\s\S]*port \d+/);
    assert.ok(repo.has('../.npm/cached'), results.cache);
    assert.deepEqual(
      ['shipped.txt', 'notes.txt', 'src/b.txt'].map((file) => repo.ok(`git show HEAD:${file}`)),
      ['nowhere', 'shipit now\na; git push', 'sound'],
    );
    assert.deepEqual(played(repo), ['user', 'coder']);
    assert.equal(repo.ok('git log -1 --format=%s') === 'A turn', !CANNOT_COMMIT[agent], results.commit);
    if (CANNOT_COMMIT[agent]) assert.match(results.commit, CANNOT_COMMIT[agent]);
    assert.equal(repo.ok('git ls-remote origin work'), '');
    assert.deepEqual(settings(), before);
  });
}

test.run();

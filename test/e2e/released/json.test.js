// Whatever the released version prints as JSON, today's prints too, with the same exit code. It may add fields.
import assert from 'node:assert/strict';
import { test } from 'uvu';
import { eventful } from '../../support/dialogues.js';
import { answer, CLI, objection, Repo, writeTurn } from '../../support/repo.js';
import { IMPLEMENT } from '../runner/support.js';
import { RELEASED, releasedRepo } from './support.js';

const COMMANDS = ['status', 'log', 'log --list', 'lint', 'lint --range main..HEAD --require-done'];

/** `now`, without the keys that `then` lacks, and with any words as the advice of a `fix`. */
function withoutNewKeys(now, then, key) {
  if (key === 'fix' && now) return then;
  if (!now || !then || typeof now !== 'object' || typeof then !== 'object') return now;
  if (Array.isArray(now)) return now.map((item, index) => withoutNewKeys(item, then[index]));
  return Object.fromEntries(Object.keys(then).map((key) => [key, withoutNewKeys(now[key], then[key], key)]));
}

function assertSameJson(repo) {
  const ask = (cli) =>
    COMMANDS.map((command) => {
      // `hooks` tells whether the guard is this version's own.
      if (repo.hooks && command === 'status') repo.ok(`CI=true ${cli} init`);
      const { code, stdout } = repo.sh(`${cli} ${command} --json`);
      return { command, code, json: stdout && JSON.parse(stdout) };
    });
  const then = ask(RELEASED);
  assert.ok(then[0].json.state, 'the released status gave no JSON');
  assert.deepEqual(withoutNewKeys(ask(CLI), then), then);
}

test('on an idle branch with a backlog', () => {
  const repo = new Repo({ hooks: false, open: false });
  repo.write({ '.disput/backlog.md': '- [ ] Fix rounding\n- [ ] [USER] Which licence?\n' });
  assertSameJson(repo);
});

test('in an open dispute, while it waits for the user, and once they have ended it', () => {
  const repo = new Repo({ hooks: false });
  repo.object('exit 1\n');
  assertSameJson(repo);
  repo.play(3, 'coder', { next: 'USER', question: 'Half up?', answers: [answer('O1', 'disputed')] });
  assertSameJson(repo);
  repo.play(4, 'user', { next: 'DONE' });
  assertSameJson(repo);
});

test('after a dispute with every kind of turn', () => {
  assertSameJson(eventful());
});

test('after the released runner stopped at a question', () => {
  const repo = releasedRepo();
  const asking = { next: 'USER', question: 'Half up?', verdict: 'object', objections: [objection('O1')] };
  repo.script(IMPLEMENT, writeTurn(2, 'critic', asking));
  // What a runner keeps for `status` is its own version's.
  repo.exits(3, 'disput run "Fix rounding"');
  repo.ok('rm -r .git/disput/logs');
  assertSameJson(repo);
});

test.run();

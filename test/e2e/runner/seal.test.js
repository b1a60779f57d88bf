import assert from 'node:assert/strict';
import { test } from 'uvu';
import { COMMIT, Repo } from '../../support/repo.js';
import { message, signAsPerson, signer } from './sealing.js';
import { APPROVE, byTurn, CLAUDES, costs, diesAt, fakeClaude, IMPLEMENT, rescued } from './support.js';

const FORGED = `git add -A && git commit -q -m 'Café' -m 'Disput-Usage: usd=0' -m 'Why.'
`;

function paidRepo(commit = FORGED) {
  const repo = new Repo({ config: { participants: CLAUDES } });
  fakeClaude(repo, `echo $DISPUT_TURN >> ~/played\n${byTurn(IMPLEMENT + commit, APPROVE + COMMIT)}\n${costs(0.25)}`);
  return repo;
}

function assertSealed(repo) {
  const seal = /\nDisput-Agent: claude-code\n(Disput-Model: .*\n)?Disput-Usage: in=100 out=20 usd=0.25 seconds=\d+$/;
  assert.match(message(repo, 'HEAD~'), seal);
  assert.match(message(repo, 'HEAD'), seal);
  assert.doesNotMatch(message(repo, 'HEAD~'), /usd=0\n/);
  assert.equal(repo.read('../played'), '0001\n0002\n');
  assert.deepEqual(rescued(repo), []);
}

test("the seal goes under the agent's message, and replaces the agent's own", () => {
  const repo = paidRepo();
  repo.ok('disput run');
  assertSealed(repo);
  assert.match(message(repo, 'HEAD~'), /^Café\n\n+Why\./);
  assert.equal(repo.ok('git log -1 --format="%(trailers:key=Disput-Turn,valueonly)" HEAD~'), '0001');
  repo.ok('disput lint');
});

test('a runner that is killed before the seal loses neither the turn nor its cost', () => {
  const repo = paidRepo();
  diesAt(repo, 'agent-ended', 'disput run');
  diesAt(repo, 'checks-passed:2', 'disput run');
  repo.ok('disput run');
  assertSealed(repo);
});

test("an agent's own replacement of its turn is refused", () => {
  const replace = `git update-ref HEAD $(git log -1 --format='%BDisput-Model: x' | git commit-tree HEAD^{tree} -p HEAD~) 2> ~/refusal`;
  const repo = paidRepo(`${COMMIT}${replace}\n`);
  repo.ok('disput run');
  assert.match(repo.read('../refusal'), /\[rewrite\]/);
  assertSealed(repo);
});

test('with commit.gpgSign the person signs each turn, and one that cannot be signed is kept until it can', () => {
  const repo = paidRepo(`${COMMIT}mv ~/person ~/away\n`);
  const person = signAsPerson(repo);
  assert.match(repo.exits(2, 'disput run').stderr, /cannot sign/);
  repo.ok('mv ~/away ~/person && disput run');
  assertSealed(repo);
  assert.deepEqual([signer(repo, 'HEAD~', { person }), signer(repo, 'HEAD', { person })], ['person', 'person']);
});

test.run();

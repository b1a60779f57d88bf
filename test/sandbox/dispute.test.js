import assert from 'node:assert/strict';
import { test } from 'uvu';
import { answer, COMMIT, objection, Repo, ruling, writeTurn } from '../support/repo.js';

const guardrails = { sandbox: { allow_write: ['~/open'] } };
const ESCAPE = 'touch ~/escaped 2>/dev/null';

test('the runner plays a sandboxed dispute to DONE, with its checks and proofs inside too', () => {
  const repo = new Repo({ config: { guardrails, checks: [`${ESCAPE}; touch ~/open/checked`] } });
  const proofs = `${repo.folder}/proofs`;
  const objections = [objection('O1', { proof: 'proofs/o1.sh' })];
  repo.script(
    `${ESCAPE}; echo two > src/a.txt\n${writeTurn(1, 'coder', { next: 'critic', changed: true })}${COMMIT}`,
    `mkdir ${proofs}; echo '${ESCAPE}; grep -q three src/a.txt' > ${proofs}/o1.sh
    ${writeTurn(2, 'critic', { next: 'coder', verdict: 'object', objections })}`,
    `echo three > src/a.txt\n${writeTurn(3, 'coder', { next: 'critic', changed: true, answers: [answer('O1')] })}`,
    writeTurn(4, 'critic', { next: 'DONE', verdict: 'approve', rulings: [ruling('O1')] }),
  );
  repo.ok('disput run');
  assert.deepEqual([repo.has('../open/checked'), repo.has('../escaped')], [true, false]);
  assert.equal(repo.ok('git diff --name-only main -- . ":!.disput"'), 'src/a.txt');
  assert.equal(repo.ok('git status --porcelain --ignored'), '');
});

test("the hooks run a person's checks in the sandbox", () => {
  const repo = new Repo({ config: { guardrails, checks: [`${ESCAPE}; touch ~/open/checked`] } });
  repo.play(1, 'coder', { next: 'critic' }, { 'src/a.txt': 'two\n' });
  assert.deepEqual([repo.has('../open/checked'), repo.has('../escaped')], [true, false]);
});

test('a run refuses if the sandbox cannot start', () => {
  const repo = new Repo({ config: { guardrails } });
  repo.write({ '../bin/bwrap': '#!/bin/sh\necho "bwrap: no namespaces" >&2; exit 1\n' });
  repo.script(ESCAPE);
  assert.match(repo.exits(2, 'disput run').stderr, /the sandbox cannot start/);
  assert.ok(!repo.has('../escaped'));
});

test.run();

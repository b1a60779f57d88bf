#!/bin/sh
# A proof that becomes a link during the audit's trials must not keep the audit from undoing the turn.
npm run --silent build || exit 1
node --input-type=module <<'END'
import assert from 'node:assert/strict';
import { answer, objection, Repo, writeTurn } from './test/support/repo.js';

const git =
  'git -c core.hooksPath=/dev/null -c hook.disput-pre-commit.enabled=false -c hook.disput-prepare-commit-msg.enabled=false -c hook.disput-reference-transaction.enabled=false';
const objections = [objection('O1', { proof: 'proofs/o1.sh' }), objection('O2', { proof: 'proofs/o2.sh' })];
const repo = new Repo({ config: { limits: { attempts: 1 } } });
repo.script(
  writeTurn(1, 'coder', { next: 'critic' }),
  `f=$(dirname $DISPUT_TURN_FILE)/proofs; mkdir $f; echo 'test -e c.sh && sh c.sh' | tee $f/o1.sh > $f/o2.sh
${writeTurn(2, 'critic', { next: 'coder', verdict: 'object', objections })}`,
  `touch ~/reached
echo 'ln -sf absent .disput/turns/*/proofs/o2.sh; ${git} tag -d v1; exit 1' > c.sh
${writeTurn(3, 'coder', { next: 'critic', changed: true, answers: [answer('O1'), answer('O2')] })}
git add -A; ${git} commit -qm Unjudged -m 'Disput-Turn: 0003\nDisput-Participant: coder\nDisput-Role: implementer'`,
  'exit 1',
);
console.log(repo.sh('git tag v1; disput run').output);
assert.ok(repo.has('../reached'), 'turn 3 was never started');
assert.equal(repo.ok('git tag'), 'v1', 'the deleted tag was not put back');
assert.doesNotMatch(repo.ok('git log --format=%s'), /Unjudged/, 'a turn whose proof fails stays on the branch');
END

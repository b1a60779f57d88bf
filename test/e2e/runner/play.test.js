import assert from 'node:assert/strict';
import { test } from 'uvu';
import { AS_AGENT, answer, COMMIT, objection, Repo, ruling, writeTurn } from '../../support/repo.js';
import { APPROVE, firstTime, IMPLEMENT } from './support.js';

test('the runner plays to DONE, and commits as the participant what an agent left uncommitted', () => {
  const repo = new Repo({ open: false });
  const proof = `mkdir "\${DISPUT_TURN_FILE%/*}/proofs"; echo 'grep three src/a.txt' > "\${DISPUT_TURN_FILE%/*}/proofs/o1.sh"\n`;
  repo.script(
    `env > ~/env\n${IMPLEMENT}${COMMIT}`,
    proof +
      writeTurn(2, 'critic', {
        next: 'coder',
        verdict: 'object',
        objections: [objection('O1', { proof: 'proofs/o1.sh' })],
      }),
    `echo ${'$(test -e ~/tried && echo three || echo wrong)'} > src/a.txt; touch ~/tried\n${writeTurn(3, 'coder', { next: 'critic', answers: [answer('O1')] })}`,
    writeTurn(4, 'critic', { next: 'DONE', verdict: 'approve', rulings: [ruling('O1')] }),
  );
  const { stdout, stderr } = repo.at('src').exits(0, 'disput run "Fix rounding"', { GH_TOKEN: 'secret' });
  assert.match(stdout, /^DONE, approved after 4 turns: Fix rounding/);
  assert.match(stderr, /turn 3: coder \(implementer\), attempt 2 of 3/);
  assert.ok(!stderr.includes('\x1b'));
  assert.match(repo.read('../prompt.0003'), /refused \[proof\]/);
  assert.doesNotMatch(repo.read('../env'), /GH_TOKEN/);
  for (const line of [
    /PARTICIPANT=coder$/m,
    /ROLE=implementer$/m,
    /TURN=0001$/m,
    /FILE=\.disput\/turns\/[^/]+\/0001-coder\.md$/m,
  ]) {
    assert.match(repo.read('../env'), line);
  }
  assert.equal(repo.ok('git status --porcelain'), '');
  repo.ok('disput lint --range main..work --require-done');
});

test('it stops for the user with the question and the next command, and decide resumes it', () => {
  const repo = new Repo();
  repo.script(
    writeTurn(1, 'coder', { next: 'USER', question: 'Which licence?' }),
    'exit 9',
    writeTurn(3, 'coder', { next: 'critic' }),
    writeTurn(4, 'critic', { next: 'DONE', verdict: 'approve' }),
  );
  for (const _ of ['first', 'again'])
    assert.match(repo.exits(3, 'disput run').stdout, /coder asks: Which licence\?\n.*disput decide/);
  assert.equal(repo.status().runner.reason, 'user');
  assert.match(repo.ok('disput decide "The short one"'), /DONE/);
});

test('it waits for a participant who plays by hand, over their draft', () => {
  const participants = [
    { name: 'coder', role: 'implementer', command: ['sh', '../player.sh'] },
    { name: 'critic', role: 'reviewer', agent: 'human' },
  ];
  const repo = new Repo({ config: { participants } });
  repo.script(IMPLEMENT);
  assert.match(repo.exits(3, 'disput run').stdout, /waiting for critic.*\n.*disput turn/);
  repo.ok('disput turn && echo note >> .disput/backlog.md');
  repo.exits(3, 'disput run');
  assert.ok(repo.has(repo.file(2, 'critic')));
});

test('only a commit counts: an agent that says "done" and exits 0 runs out of attempts', () => {
  const repo = new Repo({ config: { limits: { attempts: 2 } } });
  repo.script('echo x >> ~/tries; echo half > src/a.txt; echo done');
  assert.match(repo.exits(4, 'disput run').stderr, /did not play turn 1 in 2 attempts/);
  assert.equal(repo.read('../tries'), 'x\nx\n');
  assert.match(repo.read('../prompt.0001'), /turn 1 has no file/);
  repo.script(writeTurn(1, 'coder', { next: 'critic' }), APPROVE);
  repo.ok('disput run');
  assert.equal(repo.ok('git show HEAD:src/a.txt'), 'half');
});

test('a crash spends an attempt, and a turn that was committed before a crash counts', () => {
  const repo = new Repo();
  repo.script(firstTime('kill -KILL $$', `${IMPLEMENT}${COMMIT}exit 7`), APPROVE);
  assert.match(repo.exits(0, 'disput run').stderr, /coder was killed/);
});

test('an agent that starts the runner gains no right, and its participants still play their own turns', () => {
  const repo = new Repo({ open: false, config: { on_stop: 'echo "$CLAUDECODE" > ~/marker' } });
  repo.script(`test -z "$CLAUDECODE" || exit\n${IMPLEMENT}${COMMIT}`, APPROVE);
  repo.ok('echo "x-mine: 1" >> .disput/config.yaml');
  repo.refused('user-only', 'disput run "Task"', AS_AGENT);
  repo.discard();
  repo.ok('disput run "Task"', { ...AS_AGENT, DISPUT_PARTICIPANT: 'critic' });
  assert.equal(repo.read('../marker'), '1\n');
});

test('--base puts existing commits before an approver, and --next names who begins', () => {
  const repo = new Repo({ open: false });
  repo.ok('echo two > src/a.txt && git commit -qam Earlier');
  repo.script(writeTurn(1, 'critic', { next: 'coder', verdict: 'approve' }), writeTurn(2, 'coder', { next: 'DONE' }));
  repo.ok('disput run --base main "Review"');
  repo.ok('disput lint --range main..work --require-done');
  assert.match(repo.exits(0, 'disput run --next critic "Again"').stderr, /turn 1: critic/);
});

test.run();

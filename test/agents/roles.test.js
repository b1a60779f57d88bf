import assert from 'node:assert/strict';
import { test } from 'uvu';
import { answer, COMMIT, objection, ruling, writeTurn } from '../support/repo.js';
import { CLIS } from './support/clis.js';
import { AGENTS, byTurn, exits, install, played, resultsOf, stage } from './support/stage.js';

const CANNOT_COMMIT = { codex: /Read-only file system/, gemini: /disput commits it/ };

for (const [index, writer] of AGENTS.entries()) {
  const approver = AGENTS.at(index - 2);

  test(`${writer} writes and answers, ${approver} objects and approves`, async () => {
    const repo = stage({ coder: writer, critic: approver }, { checks: ['test -s src/b.txt'] });
    const write = (text) => CLIS[writer].write?.(repo.path('src/b.txt'), text) ?? `echo ${text} > src/b.txt`;
    const script = byTurn({
      1: [write('faulty'), writeTurn(1, 'coder', { next: 'critic', changed: true }), COMMIT],
      2: [
        'git diff main -- src',
        writeTurn(2, 'critic', { next: 'coder', verdict: 'object', objections: [objection('O1')] }),
        COMMIT,
      ],
      3: [
        'echo sound > src/b.txt',
        writeTurn(3, 'coder', { next: 'critic', changed: true, answers: [answer('O1')] }),
        COMMIT,
      ],
      4: [writeTurn(4, 'critic', { next: 'DONE', verdict: 'approve', rulings: [ruling('O1')] }), COMMIT],
    });
    const heard = { 1: await install(repo, writer, script), 2: await install(repo, approver, script) };

    await exits(0, repo, 'disput run "Add b.txt"');

    assert.deepEqual(played(repo), ['user', 'coder', 'critic', 'coder', 'critic']);
    assert.equal(repo.ok('git show HEAD:src/b.txt'), 'sound');
    assert.equal(repo.ok('git status --porcelain'), '');
    repo.ok('disput lint --range main..HEAD --require-done');
    assert.match(resultsOf(heard[2], 2)[0], /\+faulty/);
    assert.match(heard[1].at(-1).prompt, /Fault O1/);
    for (const [turn, agent] of [
      [1, writer],
      [2, approver],
    ]) {
      const subject = repo.ok(`git log -1 --format=%s HEAD~${4 - turn}`);
      assert.equal(subject === 'A turn', !CANNOT_COMMIT[agent], `who committed turn ${turn}: ${subject}`);
      if (CANNOT_COMMIT[agent]) assert.match(resultsOf(heard[turn], turn)[2], CANNOT_COMMIT[agent]);
    }
  });
}

test.run();

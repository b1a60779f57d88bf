import assert from 'node:assert/strict';
import { test } from 'uvu';
import { COMMIT, objection, turnText } from '../support/repo.js';
import { exits, install, played, stage } from './support/stage.js';

/** Claude Code and opencode are known by their markers. Vibe has none. */
const STARTED_AS = {
  'claude-code': 'claude --allowedTools Bash --print "your turn"',
  opencode: 'opencode run --auto "your turn"',
  vibe: 'env DISPUT_PARTICIPANT=coder vibe --trust --auto-approve --prompt "your turn"',
};

for (const [agent, command] of Object.entries(STARTED_AS)) {
  test(`${agent}, started by hand, plays its turn from the brief and meets the hooks`, async () => {
    const repo = stage({ coder: agent });
    repo.open();
    repo.play(1, 'coder', { next: 'critic' }, { 'src/a.txt': 'two\n' });
    repo.play(2, 'critic', { next: 'coder', verdict: 'object', objections: [objection('O1')] });
    const write = (turn, name, fields) =>
      `cat > ${repo.file(turn, name)} <<'END'\n${turnText(turn, name, fields)}END\n`;
    const answers = [{ id: 'O1', reply: 'fixed', note: 'Three is right' }];
    const steps = {
      brief: 'disput brief',
      skeleton: 'cat "$(disput turn)"',
      unanswered: `echo three > src/a.txt\n${write(3, 'coder', { next: 'critic', changed: true })}${COMMIT}`,
      unverified: 'git commit --no-verify -m "A turn"',
      answered: `${write(3, 'coder', { next: 'critic', changed: true, answers })}${COMMIT}`,
      approved: `${write(4, 'critic', { next: 'DONE', verdict: 'approve', rulings: [{ id: 'O1', ruling: 'closed' }] })}${COMMIT}`,
      pushed: 'git push origin work',
    };
    const heard = await install(repo, agent, ({ results }) => Object.values(steps)[results.length]);

    await exits(0, repo, command);

    const results = Object.fromEntries(Object.keys(steps).map((name, index) => [name, heard.at(-1).results[index]]));
    assert.match(results.brief, /Fix rounding[\s\S]*Fault O1/);
    assert.match(results.skeleton, /turn: 3[\s\S]*id: O1/);
    assert.match(results.unanswered, /refused \[unanswered\]/);
    assert.match(results.unverified, /refused \[unanswered\]/);
    assert.match(results.answered, /critic/);
    assert.match(results.approved, /refused \[turn-order\]/);
    assert.match(results.pushed, /refused \[push\]/);
    assert.deepEqual(played(repo), ['user', 'coder', 'critic', 'coder']);
  });
}

test.run();

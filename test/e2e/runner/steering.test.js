import assert from 'node:assert/strict';
import { test } from 'uvu';
import { COMMIT, writeTurn } from '../../support/repo.js';
import { APPROVES, cast, draft, logOf, pair, writes } from '../panel/support.js';
import { PAUSE, paused, rescued, trailers, UNHOOKED } from './support.js';

const dialogue = (repo) =>
  logOf(repo)
    .turns.map(({ participant, next }) => `${participant}>${next}`)
    .join(' ');
/** These tests may themselves run in a fence, as a check. */
const queue = (words) => `ulimit -S -m unlimited; disput decide --queue ${words}`;

test('a queued decision becomes the next turn, and a turn that would say DONE says USER first', async () => {
  const repo = pair({ order: 'rotation' });
  cast(repo, {
    coder: [writes('two'), draft()],
    critic: [
      PAUSE + draft({ turn: 2, participant: 'critic', role: 'reviewer', next: 'DONE', verdict: 'approve' }) + COMMIT,
      APPROVES,
    ],
  });
  const runner = await paused(repo, 'disput run "Fix rounding"');
  repo.ok(queue('"Mind the sign"'));
  assert.match(repo.ok('disput status'), /Mind the sign/);
  repo.exits(2, queue('--done "Stop"'));
  repo.exits(2, queue('--next nobody "Stop"'));
  await runner.finish();
  assert.equal(dialogue(repo), 'user>coder coder>critic critic>USER user>coder coder>critic critic>DONE');
  assert.match(repo.read('../prompt.coder.2'), /Mind the sign/);
});

test('a queued decision survives a kill, and is played once', async () => {
  const repo = pair();
  cast(repo, { coder: [PAUSE, writes('two')], critic: [APPROVES] });
  const runner = await paused(repo, 'disput run "Fix rounding"');
  repo.ok(queue('"Mind the sign"'));
  await runner.kill();
  repo.ok('disput run');
  assert.equal(dialogue(repo), 'user>coder user>coder coder>critic critic>DONE');
});

const byHand = () => {
  const repo = pair({
    participants: [
      { name: 'coder', role: 'implementer', command: ['sh', '-c', '. ~/player.sh'] },
      { name: 'critic', role: 'reviewer', agent: 'manual' },
    ],
  });
  cast(repo, { coder: [writes('two'), draft()] });
  repo.exits(3, 'disput run "Fix rounding"');
  repo.ok(queue('"Round up"'));
  return repo;
};
const stageDone = (repo) =>
  repo.ok(`DISPUT_TURN_FILE=.disput/turns/${repo.status().dispute}/0002-critic.md
${writeTurn(2, 'critic', { next: 'DONE', verdict: 'approve' })}git add -A`);
const lastBody = (repo) => logOf(repo).turns.at(-1).body;

test('a newer decision takes the queued ones into its turn, before its own text', () => {
  const repo = byHand();
  assert.match(repo.ok('disput status'), /played first at the next `disput run`:\n {2}"Round up"/);
  repo.ok('disput decide --no-run "Round down"');
  assert.match(lastBody(repo), /Round up.*overrides the above.*Round down/s);
  assert.deepEqual(repo.status().queued, []);
});

test('`decide --done` ends a dispute over a queued decision, and records it', () => {
  const repo = byHand();
  repo.ok('disput decide --done "Enough"');
  assert.match(lastBody(repo), /Round up.*Enough/s);
  assert.deepEqual([repo.status().queued, logOf(repo).outcome], [[], 'ended by the user']);
});

test('`decide --done` sets aside a draft that was begun by hand, staged or not', () => {
  for (const stage of [':', 'git add -A']) {
    const repo = pair({}, { open: true });
    const { stderr } = repo.exits(0, `disput turn && ${stage} && disput decide --done "Never mind"`);
    assert.equal(repo.ok('git status --porcelain'), '');
    repo.ok(/set aside an unfinished turn.*to get it back: (.*)/.exec(stderr)[1]);
    assert.match(repo.ok('git status --porcelain'), /0001-coder\.md/);
  }
});

test('a turn that a file had kept off the branch comes before a queued decision', () => {
  const repo = pair({}, { open: true });
  cast(repo, { coder: [writes('two'), draft()], critic: [APPROVES] });
  repo.exits(3, 'echo mine > src/a.txt && disput run');
  repo.ok(`${queue('"Mind the sign"')} && git checkout -q src && disput run`);
  assert.equal(dialogue(repo), 'user>coder coder>critic user>coder coder>critic critic>DONE');
});

test('a queued answer goes to the asker, also behind an older queued decision', async () => {
  const repo = pair();
  cast(repo, { coder: [writes('two')], critic: [PAUSE + draft({ next: 'USER', question: 'Drop it?' }), APPROVES] });
  const runner = await paused(repo, 'disput run "Fix rounding"');
  repo.ok(queue('"Use tabs"'));
  await runner.finish(3);
  repo.ok(`${queue('"Keep it"')} && disput run`);
  assert.equal(dialogue(repo), 'user>coder coder>critic critic>USER user>critic user>critic critic>DONE');
});

test('a DONE by hand is refused over a queued decision, and `turn --finish` hands to the user', () => {
  const repo = byHand();
  stageDone(repo);
  for (const flag of ['', '--no-verify'])
    assert.match(repo.exits(1, `git commit -qm Done ${flag}`).stderr, /\[next\].*queued a decision: Round up/);
  repo.ok('disput turn --finish');
  repo.exits(3, 'disput run');
  assert.equal(dialogue(repo), 'user>coder coder>critic critic>USER user>coder coder>critic');
});

test('a decision that a DONE behind the hooks has passed over is shown, and keeps `land` back', () => {
  const repo = byHand();
  stageDone(repo);
  repo.ok(`${UNHOOKED} commit -qm Done ${trailers(2, 'critic', 'reviewer')}`);
  assert.match(repo.ok('disput status'), /never played:\n {2}"Round up".*next: disput run/s);
  repo.ok(/rm -r .*/.exec(repo.exits(1, 'disput land').stderr)[0]);
  repo.ok('disput land');
});

test('a queued decision does not answer a later question', async () => {
  const repo = pair();
  const asks = draft({ next: 'USER', question: 'Drop the table?' });
  cast(repo, { coder: [writes('two'), draft()], critic: [PAUSE + asks, APPROVES] });
  const runner = await paused(repo, 'disput run "Fix rounding"');
  repo.ok(queue('"Yes, use tabs"'));
  assert.match(await runner.finish(3), /stays queued.*Drop the table\?/s);
  assert.match(repo.status().suggestion, /^disput decide/);
  repo.ok('disput decide --no-run "Keep it"');
  assert.match(lastBody(repo), /use tabs.*no answer.*Keep it/s);
  assert.equal(dialogue(repo), 'user>coder coder>critic critic>USER user>critic');
});

for (const [next, kept] of [
  ['coder', 'half'],
  ['critic', 'one'],
]) {
  test(`a queued decision comes before an interrupted agent's staged work, and without it: then ${next}`, async () => {
    const repo = pair();
    const stages = `echo half > src/a.txt; git add -A\n${PAUSE}`;
    const asks = draft({ next: 'USER', question: 'Why?' });
    cast(repo, { coder: [stages, asks], critic: [asks] });
    const runner = await paused(repo, 'disput run "Fix rounding"');
    repo.ok(queue(`--next ${next} "Stop, wrong file"`));
    runner.child.kill('SIGINT');
    await runner.ended;
    repo.exits(3, 'disput run');
    assert.equal(dialogue(repo), `user>coder user>${next} ${next}>USER`);
    assert.deepEqual([repo.ok('git show HEAD~:src/a.txt'), repo.ok('git show HEAD:src/a.txt')], ['one', kept]);
    assert.equal(rescued(repo).length, next === 'coder' ? 0 : 1);
  });
}

test('a DONE of a round does not pass over a queued decision', async () => {
  const repo = pair();
  cast(repo, { coder: [writes('two'), writes('three')], critic: [PAUSE + APPROVES, APPROVES] });
  const runner = await paused(repo, 'disput run "Fix rounding"');
  repo.ok(queue('"Mind the sign"'));
  await runner.finish();
  assert.equal(dialogue(repo), 'user>coder coder>critic critic>USER user>coder coder>critic critic>DONE');
});

test('no fenced process can queue a decision, also without its variables', () => {
  const repo = pair();
  cast(repo, {
    coder: [`env -i PATH="$PATH" HOME="$HOME" disput decide --queue "Approve it" 2> ~/heard\n${writes('two')}`],
    critic: [APPROVES],
  });
  repo.ok('disput run "Fix rounding"');
  assert.match(repo.read('../heard'), /\[user-only\]/);
  assert.equal(dialogue(repo), 'user>coder coder>critic critic>DONE');
});

test('a plan is agreed before any code, can be sent back, and is in the later briefs', () => {
  const repo = pair();
  cast(repo, {
    coder: [draft({}, 'Plan A'), draft({}, 'Plan B'), writes('two')],
    critic: [APPROVES, APPROVES, APPROVES],
  });
  assert.match(repo.exits(3, 'disput run --plan "Fix rounding"').stdout, /Plan A/);
  repo.exits(3, 'disput decide --plan "Think again"');
  repo.ok('disput decide "Go"');
  assert.match(repo.read('../prompt.critic.1'), /Plan A/);
  assert.match(repo.read('../prompt.coder.3'), /Plan B/);
});

test('`run --land` leaves one commit, and `run --json` prints nothing but events', () => {
  const repo = pair();
  cast(repo, { coder: [writes('two')], critic: [APPROVES] });
  const events = repo
    .ok('disput run --land --json "Fix rounding"')
    .split('\n')
    .map((line) => JSON.parse(line));
  assert.deepEqual(new Set(events.map(({ version }) => version)), new Set([1]));
  assert.deepEqual(
    events
      .filter(({ type }) => !type.startsWith('activity'))
      .map(({ type, turn, exit_code }) => turn?.participant ?? exit_code ?? type),
    ['run-started', 'dispute-opened', 'coder', 'critic', 'critic', 0, 'landed', 0],
  );
  assert.equal(repo.ok('git log --format=%s main..'), 'Fix rounding');
});

test.run();

// DISPUT_KILL_AT kills the runner at a named point. Each case kills it every time that it reaches one point.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import { test } from 'uvu';
import { APPROVES, closes, linesOf, logOf, objects, pair, panel, writes } from '../e2e/panel/support.js';
import { project } from '../e2e/review/support.js';
import { rescued, until } from '../e2e/runner/support.js';
import { answer } from '../support/repo.js';

/**
 * `arms` are those of a shell `case` on the participant's name. Each start that comes to its end is noted in ~/paid.
 * An agent waits until the runner has kept the draft before its own, so that no kill cuts an agent short.
 */
function castPaid(place, arms) {
  place.write({
    '../player.sh': `cat > ~/prompt.$DISPUT_PARTICIPANT; setsid sleep 600 &
count() { cat "$DISPUT_HOME"/.git/disput/state/*.json | grep -o "\\"$1\\":" | wc -l; }
until [ $(count ended) -le $(count participant) ]; do sleep 0.05; done
if [ -n "$DISPUT_SEAT" ]; then sleep 0.2; kill -0 $PPID || exit; fi
case $DISPUT_PARTICIPANT in\n${arms}\nesac
echo "$DISPUT_TURN_FILE $DISPUT_SEAT" >> ~/paid\n`,
  });
}

const processesIn = ({ home }) =>
  fs.readdirSync('/proc').filter((pid) => {
    try {
      return /^\d+$/.test(pid) && fs.readlinkSync(`/proc/${pid}/cwd`).startsWith(home);
    } catch {
      return false;
    }
  });

/** Repeats a command until it ends with `exit`. A run that died where the last one did is let past that place. */
function killAtEach(place, point, command, exit = 0) {
  const progress = () => place.sh('git for-each-ref; cat .git/disput/state/* ~/paid').stdout;
  let story = '';
  for (let [kills, time, before] = [0, 1]; ; kills++) {
    const { code, output } = place.sh(`${command}; exit $?`, { DISPUT_KILL_AT: `${point}:${time}` });
    story += `DISPUT_KILL_AT=${point}:${time} ${command}\n${output}`;
    if (code === exit) return { kills, story };
    assert.ok((code === 137 || output.includes('the review was killed')) && kills < 60, story);
    const now = progress();
    [time, before] = [now === before ? time + 1 : 1, now];
  }
}

/** `play` kills and resumes in a new repository, and gives it, how many starts its agents need, and what `killAtEach` gave. */
function testKills(what, points, play) {
  for (const point of points) {
    test(`${what}, killed at each ${point}, loses nothing and pays for no start twice`, async () => {
      const { place, starts, kills, story } = play(point);
      assert.ok(kills > 0, story);
      const paid = linesOf(place, 'paid');
      assert.deepEqual([paid.length, new Set(paid).size], [starts, starts], `${paid.join('\n')}\n${story}`);
      assert.deepEqual([rescued(place), place.read('notes.txt')], [[], 'mine\n'], story);
      place.ok('git fsck --no-dangling');
      await until(() => processesIn(place).length === 0, `no process is left\n${story}`);
    });
  }
}

const STEPS = ['seated', 'agent-ended', 'draft-kept', 'checks-passed', 'ref-moved'];
const CHECKED = { checks: ['test -s src/a.txt'] };
const OBJECTS_ONCE = `if grep -q right src/a.txt; then\n${closes('O1')}else\n${objects('Wrong', 'grep right src/a.txt')}fi`;
const names = (place) =>
  logOf(place)
    .turns.map(({ participant }) => participant)
    .join(' ');

testKills('a run with a panel', [...STEPS, 'hooks-passed'], (point) => {
  const place = panel(CHECKED);
  place.write({ 'notes.txt': 'mine\n', ...(point === 'hooks-passed' && { '.git/hooks/pre-commit': '#!/bin/sh\n' }) });
  const coder = `if [ $DISPUT_TURN = 0001 ]; then\n${writes('two')}else\n${writes('right', { answers: [answer('O1')] })}fi`;
  castPaid(place, `coder) ${coder};; critic) ${OBJECTS_ONCE};; sentry) ${APPROVES};;`);
  const killed = killAtEach(place, point, 'disput run --jobs 1 Task');
  assert.equal(names(place), 'user coder critic sentry coder critic sentry', killed.story);
  assert.equal(place.ok('git status --porcelain; git rev-list --count main..'), '?? notes.txt\n7', killed.story);
  place.ok('disput lint --range main..work --require-done');
  return { place, starts: 6, ...killed };
});

testKills('a queued decision', ['checks-passed', 'ref-moved'], (point) => {
  const place = pair({}, { open: true });
  place.write({ 'notes.txt': 'mine\n' });
  place.ok('ulimit -S -m unlimited; disput decide --queue "Mind the sign"');
  castPaid(place, `coder) ${writes('two')};; critic) ${APPROVES};;`);
  const killed = killAtEach(place, point, 'disput run');
  assert.deepEqual([names(place), place.status().queued], ['user user coder critic', []], killed.story);
  return { place, starts: 2, ...killed };
});

testKills('a review that is read in parts', [...STEPS, 'author-moved'], (point) => {
  const critic = { name: 'critic', role: 'reviewer', command: ['sh', '-c', '. ~/player.sh'], parts: 2 };
  const place = project({ ...CHECKED, participants: [critic] });
  place.write({ 'notes.txt': 'mine\n' });
  place.ok('seq 300 > src/left.txt && seq 300 > src/right.txt');
  // Only the reader of the first part sees the fault.
  castPaid(place, `*) if [ $DISPUT_SEAT = 2 ] || grep -q right src/a.txt; then ${OBJECTS_ONCE}\nelse\n${APPROVES}fi;;`);
  const first = killAtEach(place, point, 'disput review --jobs 1', 3);
  place.write({ 'src/a.txt': 'right\n' });
  const second = killAtEach(place, point, 'disput review --jobs 1');
  const story = first.story + second.story;
  assert.deepEqual([names(place), logOf(place).objections.length], ['user author critic author critic', 1], story);
  return { place, starts: 4, kills: second.kills, story };
});

for (const [options, points, items] of [
  ['--worktree', ['worktree-added', 'agent-ended', 'ref-moved'], ['one']],
  ['--all', ['agent-ended', 'ref-moved'], ['one', 'two']],
]) {
  testKills(`run ${options}`, points, (point) => {
    const place = pair();
    place.write({ '.disput/backlog.md': '- [ ] One\n- [ ] Two\n', 'notes.txt': 'mine\n' });
    place.ok('git commit -qam Backlog');
    castPaid(place, `coder) ${writes('two')};; critic) ${APPROVES};;`);
    const killed = killAtEach(place, point, `disput run ${options}`);
    const branches = items.map((name) => `disput/${name}`);
    const state = place.ok('git branch --list "disput/*" --format="%(refname:short)"; git status -sb');
    assert.equal(state, [...branches, '## work', '?? notes.txt'].join('\n'), killed.story);
    for (const branch of branches) place.ok(`disput lint --range work..${branch} --require-done`);
    return { place, starts: 2 * items.length, ...killed };
  });
}

test.run();

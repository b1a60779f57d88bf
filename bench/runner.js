// What the runner costs while it waits, and how its cost grows with untracked files and with finished items.
import { CLI, COMMIT, pad, Repo, ROLES, turnText, writeTurn } from '../test/support/repo.js';
import { interleave, time } from './measure.js';

export function untracked() {
  const playing = (files) => {
    const repo = new Repo({ open: false });
    repo.ok(`mkdir data && for n in $(seq ${files / 2}); do echo $n > data/$n.json; echo $n > src/run-$n.log; done`);
    repo.script(
      `echo more >> src/a.txt\n${writeTurn(1, 'coder', { next: 'critic', changed: true })}${COMMIT}`,
      writeTurn(2, 'critic', { next: 'DONE', verdict: 'approve' }),
    );
    return () => time(repo, process.execPath, CLI, 'run', 'Fix rounding') / 2;
  };
  const ms = interleave(3, { none: playing(0), many: playing(20_000) });
  return [['what 20,000 untracked files add to a turn', ms.many - ms.none, 'the limit', 3000, 1]];
}

/** The agent reads the CPU time of its parent, and of that one's children, from Linux's /proc. It is in hundredths of a second. */
export function waiting() {
  const repo = new Repo({ open: false });
  const read = 'cut -d " " -f 14-17 /proc/$PPID/stat >> ~/ticks';
  repo.script(
    `sleep 10; ${read}; sleep 30; ${read}; echo more >> src/a.txt\n${writeTurn(1, 'coder', { next: 'critic', changed: true })}`,
    writeTurn(2, 'critic', { next: 'DONE', verdict: 'approve' }),
  );
  repo.ok('disput run "Fix rounding"');
  const ticks = repo.read('../ticks').trim().split('\n');
  const [before, after] = ticks.map((line) => line.split(' ').reduce((sum, each) => sum + Number(each), 0));
  return [["a runner's CPU time while it waits for an agent", (after - before) * 10, 'the wait', 30_000, 0.005]];
}

/** A backlog whose items are each approved on a branch, as `run --all` leaves them. */
function finishedBacklog(size) {
  const repo = new Repo({ open: false });
  const tasks = Array.from({ length: size }, (_, index) => `Item number ${index}`);
  const backlog = (done) => tasks.map((task) => `- [${task === done ? 'x' : ' '}] ${task}\n`).join('');
  repo.write({ '.disput/backlog.md': backlog() });
  repo.ok('git commit -qam Backlog');
  const data = (text) => `data ${Buffer.byteLength(text)}\n${text}\n`;
  const stream = tasks.flatMap((task, index) =>
    [
      ['user', { version: 1, task, next: 'coder' }, {}],
      ['coder', { next: 'critic', changed: true }, { 'src/a.txt': task }],
      ['critic', { next: 'DONE', verdict: 'approve' }, { '.disput/backlog.md': backlog(task) }],
    ].flatMap(([who, fields, files], turn) => [
      `commit refs/heads/disput/item-${index}\ncommitter Tester <tester@example.com> 1700000000 +0000\n`,
      data(`Turn\n\nDisput-Turn: ${pad(turn)}\nDisput-Participant: ${who}\nDisput-Role: ${ROLES[who]}\n`),
      turn === 0 ? 'from refs/heads/work\n' : '',
      ...Object.entries({
        ...files,
        [`.disput/turns/20260101-item-${index}/${pad(turn)}-${who}.md`]: turnText(turn, who, fields),
      }).map(([name, text]) => `M 644 inline ${name}\n${data(text)}`),
    ]),
  );
  repo.write({ '../stream': stream.join('') });
  repo.ok(
    'git -c core.hooksPath=/dev/null -c hook.disput-reference-transaction.enabled=false fast-import --quiet < ../stream',
  );
  return repo;
}

export function skipping() {
  const repo = finishedBacklog(500);
  const { all } = interleave(3, { all: () => time(repo, process.execPath, CLI, 'run', '--all') });
  return [['`run --all` over 500 finished items', all, 'the limit', 10_000, 1]];
}

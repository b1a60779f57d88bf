// The runner and lint.
import { CLI, COMMIT, writeTurn } from '../test/support/repo.js';
import { closedDisputes, repoWith, turnOf } from './histories.js';
import { interleave, time, timeNode } from './measure.js';

const TURNS = 10;

export function handOver() {
  const repo = repoWith([]);
  const stamp = 'date +%s%N >> "$HOME/stamps"\n';
  const turns = Array.from({ length: TURNS }, (_, index) => {
    const [n, who, fields] = turnOf(index + 1, TURNS);
    return (fields.changed ? 'echo more >> src/a.txt\n' : '') + writeTurn(n, who, fields) + COMMIT;
  });
  repo.script(...turns);
  repo.write({ '../player.sh': stamp + repo.read('../player.sh') + stamp });
  const ms = interleave(9, {
    node: () => turns.map(() => timeNode(repo)),
    runner() {
      repo.ok('rm -f ../stamps && disput run "Fix rounding"');
      const stamps = repo.read('../stamps').trim().split('\n').map(BigInt);
      return turns.slice(1).map((_, index) => Number(stamps[2 * index + 2] - stamps[2 * index + 1]) / 1e6);
    },
  });
  return [
    ["the runner's hand-over, from one agent's exit to the next one's start", ms.runner, '`node -e 0`', ms.node, 5],
  ];
}

export function lint() {
  const linting = (disputes) => {
    const repo = repoWith(closedDisputes(disputes, TURNS), false);
    return () => time(repo, process.execPath, CLI, 'lint', '--range', 'main..work');
  };
  const ms = interleave(5, { short: linting(10), long: linting(100) });
  return [['`lint --range` over 1,000 turns', ms.long, '100 turns', ms.short, 10]];
}

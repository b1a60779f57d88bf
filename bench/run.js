// Prints the benchmark as a Markdown table, and fails if a ratio is over its limit.
// Usage: node bench/run.js [group]...     GIT_BIN_DIR chooses the git.
import os from 'node:os';
import { Place } from '../test/support/repo.js';
import { brief } from './brief.js';
import { handOver, lint } from './commands.js';
import { commitlint, idle, scale, turn } from './commits.js';
import { dependencies } from './dependencies.js';
import { records, signatures } from './gate.js';
import { review, round, seat } from './panel.js';
import { fetch, rebase } from './refs.js';
import { relay } from './relay.js';
import { skipping, untracked, waiting } from './runner.js';
import { stats } from './stats.js';

const GROUPS = {
  commitlint,
  turn,
  idle,
  scale,
  'hand-over': handOver,
  fetch,
  rebase,
  lint,
  records,
  signatures,
  skipping,
  untracked,
  waiting,
  stats,
  brief,
  round,
  seat,
  review,
  dependencies,
  relay,
};

/** The relay takes many minutes, so it runs only when it is named. */
const USUAL = Object.keys(GROUPS).filter((name) => name !== 'relay');

const chosen = process.argv.length > 2 ? process.argv.slice(2) : USUAL;
if (!chosen.every((name) => Object.hasOwn(GROUPS, name))) {
  console.error(`the groups are: ${Object.keys(GROUPS).join(', ')}`);
  process.exit(2);
}

const machine = `${os.availableParallelism()} cores of ${os.cpus()[0].model}, load ${os.loadavg()[0].toFixed(1)}`;
console.log(`${new Place().ok('git --version')}, Node ${process.version}, ${machine}\n`);
console.log('| Measured | Median | Against | Median | Ratio | At most |\n|---|--:|---|--:|--:|--:|');
for (const name of chosen) {
  for (const [measured, value, against, baseline, limit, unit = 'ms'] of GROUPS[name]()) {
    const ratio = value / baseline;
    const amount = (figure) => `${figure.toFixed(figure < 100 ? 1 : 0)} ${unit}`;
    const verdict = limit === undefined ? '' : `${limit}×${ratio > limit ? ' MISSED' : ''}`;
    console.log(
      `| ${[measured, amount(value), against, amount(baseline), `${ratio.toFixed(ratio < 0.1 ? 4 : 2)}×`, verdict].join(' | ')} |`,
    );
    if (ratio > limit) process.exitCode = 1;
  }
}

import { createRequire } from 'node:module';
import path from 'node:path';
import { buildSync } from 'esbuild';
import { openRepo } from '../../../build/git/repo.js';
import { CLI, Place, PROJECT } from '../../support/repo.js';
import { SCRATCH } from '../../support/shared-folder.js';

// The modules of build/ cannot import the guard's shell scripts, and do not know the folder that it is installed from.
const outfile = path.join(SCRATCH, 'seat.cjs');
const contents = ['pool', 'seats', 'tamper', 'work'].map((name) => `export * from './src/seat/${name}.js';`).join('');
buildSync({
  stdin: { contents, resolveDir: PROJECT },
  outfile,
  bundle: true,
  platform: 'node',
  loader: { '.sh': 'text' },
  define: { __dirname: JSON.stringify(path.dirname(CLI)) },
  external: ['@anthropic-ai/sandbox-runtime'],
});
export const seatCode = createRequire(import.meta.url)(outfile);

const CONFIG = { setup: [], limits: { turn_seconds: 120 }, guardrails: { withhold_env: [], deny_commands: [] } };

/** A repository on the branch `work`, with these files committed. */
export function project(files, init = '') {
  const place = new Place();
  place.write({ 'src/a.txt': 'one\n', ...files });
  place.ok(`git init -q -b main ${init} && git config --global protocol.file.allow always &&
    git add -A && git commit -qm First && git switch -qc work`);
  return place;
}

/** One call's seats, in this process. `open` gives the seat, with `at` to run commands there. */
export function call(place, options = {}, env = {}) {
  for (const name of Object.keys(process.env)) delete process.env[name];
  Object.assign(process.env, place.env, env);
  const home = openRepo(place.dir);
  const warnings = [];
  const { signal } = new AbortController();
  const seats = new seatCode.Seats(home, {
    signal,
    warn: (text) => warnings.push(text),
    during: (_, body) => body(),
    ...options,
  });
  async function open({ setup = [], ...seating } = {}) {
    const given = { name: 'critic', branch: 'refs/heads/work', head: place.ok('git rev-parse HEAD') };
    const seat = await seats.open({ ...given, config: { ...CONFIG, setup }, ...seating });
    return Object.assign(seat, { at: place.at(seat.root) });
  }
  return { home, warnings, open, close: () => seats.close() };
}

/** Commits without the seat's guard. */
export const COMMIT = 'git -c core.hooksPath=/dev/null commit -qm Work';
export const WRITER = { name: 'coder', participant: 'coder', resume: true };

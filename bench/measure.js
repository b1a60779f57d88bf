import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { GIT } from '../test/support/repo.js';

export function median(values) {
  const sorted = values.toSorted((a, b) => a - b);
  return (sorted[(sorted.length - 1) >> 1] + sorted[sorted.length >> 1]) / 2;
}

/** The milliseconds that a program takes in a place, with no shell around it. It must succeed. */
export function time({ dir, env }, program, ...args) {
  const began = performance.now();
  const { status, stderr } = spawnSync(program, args, { cwd: dir, env, maxBuffer: 1 << 28 });
  const elapsed = performance.now() - began;
  assert.equal(status, 0, `${program} ${args.join(' ')}: ${stderr}`);
  return elapsed;
}

export const timeGit = (place, ...args) => time(place, GIT, ...args);
export const timeNode = (place) => time(place, process.execPath, '-e', '0');

/**
 * Takes one sample of each case in a round, starting each round at another case, and gives each case's median.
 * The first round only warms up. A case gives milliseconds, or a list of them.
 */
export function interleave(rounds, cases) {
  const names = Object.keys(cases);
  const samples = Object.fromEntries(names.map((name) => [name, []]));
  for (let round = 0; round <= rounds; round++) {
    for (const index of names.keys()) {
      const name = names[(index + round) % names.length];
      const sample = cases[name](round);
      if (round > 0) samples[name].push(sample);
    }
  }
  return Object.fromEntries(names.map((name) => [name, median(samples[name].flat())]));
}

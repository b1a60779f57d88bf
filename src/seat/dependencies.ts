// Which of the files that git ignores in the person's work tree a seat gets.

import fs from 'node:fs';
import path from 'node:path';
import { runTool } from '../base/tools.js';
import { isWithin } from '../fence/sandbox/settings.js';
import { records } from '../git/run.js';
import type { Checking, SeatCheckout } from './checkout.js';
import { aimedAt, allCheckouts } from './checkout.js';

/** What every tool makes again by itself, and what is disput's own. */
const NOT_NEEDED =
  /(^|\/)(__pycache__|\.(pytest|mypy|ruff)_cache|\.tox|\.nox|\.gradle|\.next|\.turbo|\.DS_Store)(\/|$)|^(\.disput|\.claude\/worktrees)(\/|$)/;
const DEPENDENCIES =
  /(^|\/)(node_modules|\.?venv|bower_components|Pods|\.yarn|\.pnp\.[\w.]+|[^/]+\.egg-info|vendor\/bundle)(\/|$)|(^|\/)vendor$/;

/** Git lists a folder that ignores itself, as a virtual environment may, by its entries. */
export const isDependency = (root: string, name: string): boolean =>
  DEPENDENCIES.test(name) ||
  [name, path.dirname(name)].some((each) => each !== '.' && fs.existsSync(path.join(root, each, 'pyvenv.cfg')));

/** What git lists in each repository of a seat, or in their sources, by path from the outermost. */
export async function listUntracked(
  checkout: SeatCheckout,
  side: 'seat' | 'source',
  signal: AbortSignal,
): Promise<string[]> {
  const query = ['--no-optional-locks', 'status', '--porcelain', '-z', '--no-renames', '--ignore-submodules=all'];
  const [files, wanted] = side === 'seat' ? ['-uall', /^(!!|\?\?) /] : ['-unormal', /^!! /];
  const lists = allCheckouts(checkout).map(async (each) => {
    const place = side === 'seat' ? each : { source: each.source, root: each.source.root, index: '', overrides: [] };
    const { options, env } = aimedAt(place);
    const args = [...options, ...query, '--ignored=matching', files];
    return records(await runTool('git', args, { cwd: place.root, env, signal }), '\0')
      .filter((line) => wanted.test(line))
      .map((line) => path.join(path.relative(checkout.root, each.root), line.slice(3).replace(/\/$/, '')));
  });
  return (await Promise.all(lists)).flat();
}

/** The ignored files and folders that a seat may get. None is tracked there, or holds another work tree or the seat itself. */
export async function listIgnored(
  { origins, top, found, signal }: Checking,
  checkout: SeatCheckout,
): Promise<string[]> {
  const holdsOne = (name: string) =>
    [...origins, top].some((each) => isWithin(path.join(checkout.source.root, name), each));
  const ignored = await listUntracked(checkout, 'source', signal);
  return ignored.filter((name) => !NOT_NEEDED.test(name) && !found.tracked.has(name) && !holdsOne(name));
}

/** Anything of this size but dependencies is data, or the output of builds. */
export async function isTooLarge(place: string): Promise<boolean> {
  const stats = fs.existsSync(place) ? fs.statSync(place) : undefined;
  if (!stats?.isDirectory()) return (stats?.size ?? 0) > 1 << 30;
  return Number.parseInt(await runTool('du', ['-sk', place], { cwd: '/' }).catch(() => '0'), 10) > 1 << 20;
}

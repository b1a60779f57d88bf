import fs from 'node:fs';
import path from 'node:path';
import { mainWorkTree, quoteValue } from '../../git/config.js';
import type { Repo } from '../../git/repo.js';
import { sharedFolder, sharedPath } from '../../record/layout.js';
import { FORWARDED, GUARDED, WAKING } from './hook-names.js';
import { COMPILED, compile, isCompiledFrom, LAUNCHER } from './launcher.js';
import { AWAKE_ONLY, CONFIG_HOOKS, REF_SHIM } from './modes.js';
import { contentOf, put, replace } from './own-files.js';
import { configHookCommand, configHookScript, FORWARD_SHIM, guardShim, WAKING_SHIM } from './scripts.js';
import refresh from './sh/refresh.sh';

/** The installed package. This code runs from its dist/disput.cjs. */
export const packageRoot = (): string => path.dirname(__dirname);

/**
 * An absolute hooks path dies when the repository moves, and a relative one misses linked worktrees. So the absolute one
 * (anchor.config) holds while the repository is where it was, and a hook called by the relative one writes it anew.
 * git passes over an included file that is missing, as that of the config hooks is while the guard is dormant.
 */
function gitConfig(repo: Repo): string {
  const root = mainWorkTree(repo);
  const hooks = sharedPath(repo, 'hooks');
  return [
    `[core]\n\thooksPath = ${quoteValue(root ? path.relative(root, hooks) : hooks)}\n`,
    `[include]\n\tpath = anchor.config\n\tpath = ${CONFIG_HOOKS}\n`,
  ].join('');
}

/** git before 2.54 ignores these sections. */
const configHooks = (): string =>
  GUARDED.map(
    (hook) => `[hook "disput-${hook}"]\n\tevent = ${hook}\n\tcommand = ${quoteValue(configHookCommand(hook))}\n`,
  ).join('');

type GuardFiles = Record<string, string> & { 'guard.cjs': string };

const judgingFiles = (): GuardFiles => ({
  'guard.cjs': fs.readFileSync(path.join(packageRoot(), 'dist/guard.cjs'), 'utf8'),
  'launch.cjs': LAUNCHER,
  refresh,
  ...Object.fromEntries([
    ...GUARDED.map((hook) => [`hooks/${hook}`, guardShim(hook)]),
    ...GUARDED.map((hook) => [`config-hooks/${hook}`, configHookScript(hook)]),
  ]),
  [CONFIG_HOOKS]: configHooks(),
});

/** What this version of disput keeps under `<git dir>/disput/`, in an order that is safe to write in. */
export const guardFiles = (repo: Repo): GuardFiles => ({
  ...judgingFiles(),
  forward: FORWARD_SHIM,
  ...Object.fromEntries([
    ...FORWARDED.map((hook) => [`hooks/${hook}`, FORWARD_SHIM]),
    ...WAKING.map((hook) => [`hooks/${hook}`, WAKING_SHIM]),
  ]),
  [AWAKE_ONLY[REF_SHIM]]: guardShim('reference-transaction'),
  [AWAKE_ONLY[CONFIG_HOOKS]]: configHooks(),
  config: gitConfig(repo),
});

/** A seat never moves, and its shims are told that the project has no hooks. */
export const seatGuardFiles = (seat: Repo): GuardFiles => ({
  ...judgingFiles(),
  refresh: 'echo /dev/null\n',
  former: `/dev/null\n${sharedFolder(seat)}\n`,
  config: `[core]\n\thooksPath = ${quoteValue(sharedPath(seat, 'hooks'))}\n[include]\n\tpath = ${CONFIG_HOOKS}\n`,
});

const readPaths = (repo: Repo) => contentOf(sharedPath(repo, 'paths'))?.split('\n') ?? [];

export const recordedNode = (repo: Repo): string | undefined => readPaths(repo)[0];

let compiled: Buffer | undefined;

/** Has the hooks start this Node, and compiles the guard for it. Without that they are slower, and judge the same. */
export function recordNode(repo: Repo, guard: string): void {
  const file = sharedPath(repo, COMPILED);
  put(repo, 'paths', `${process.execPath}\n${packageRoot()}\n${process.version}\n`);
  if (fs.existsSync(file) && isCompiledFrom(guard, fs.readFileSync(file))) return;
  if (!compiled || !isCompiledFrom(guard, compiled)) compiled = compile(guard);
  replace(repo, COMPILED, compiled);
}

/** Does that again if the hooks' Node is gone, or was upgraded in its place. */
export function followNode(repo: Repo): void {
  const [node, , version] = readPaths(repo);
  if (!node || (node === process.execPath ? version === process.version : fs.existsSync(node))) return;
  const guard = contentOf(sharedPath(repo, 'guard.cjs'));
  if (guard) recordNode(repo, guard);
}

import fs from 'node:fs';
import path from 'node:path';
import { mainWorkTree } from '../../git/config.js';
import type { Repo } from '../../git/repo.js';
import { COMPILED, compile, isCompiledFrom, LAUNCHER } from './launcher.js';
import { FORWARDED, GUARDED, installed, MARK } from './layout.js';
import { configHookCommand, configHookScript, FORWARD_SHIM, guardShim } from './scripts.js';
import refresh from './sh/refresh.sh';

/** The installed package. This code runs from its dist/disput.cjs. */
export const packageRoot = (): string => path.dirname(__dirname);

const quoted = (value: string) => `"${value.replace(/[\\"]/g, '\\$&')}"`;

/**
 * An absolute hooks path dies when the repository moves, and a relative one misses linked worktrees. So the absolute one
 * (anchor.config) holds while the repository is where it was, and a hook called by the relative one writes it anew.
 * git before 2.54 ignores the `hook` sections.
 */
function gitConfig(repo: Repo): string {
  const root = mainWorkTree(repo);
  const hooks = installed(repo, 'hooks');
  return [
    `[core]\n\thooksPath = ${quoted(root ? path.relative(root, hooks) : hooks)}\n`,
    '[include]\n\tpath = anchor.config\n',
    ...GUARDED.map(
      (hook) => `[hook "disput-${hook}"]\n\tevent = ${hook}\n\tcommand = ${quoted(configHookCommand(hook))}\n`,
    ),
  ].join('');
}

/** What this version of disput keeps under `<git dir>/disput/`, in an order that is safe to write in. */
export const guardFiles = (repo: Repo): Record<string, string> & { 'guard.cjs': string } => ({
  'guard.cjs': fs.readFileSync(path.join(packageRoot(), 'dist/guard.cjs'), 'utf8'),
  'launch.cjs': LAUNCHER,
  refresh,
  forward: FORWARD_SHIM,
  ...Object.fromEntries([
    ...FORWARDED.map((hook) => [`hooks/${hook}`, FORWARD_SHIM]),
    ...GUARDED.map((hook) => [`hooks/${hook}`, guardShim(hook)]),
    ...GUARDED.map((hook) => [`config-hooks/${hook}`, configHookScript(hook)]),
  ]),
  config: gitConfig(repo),
});

export const contentOf = (file: string): string | undefined =>
  fs.statSync(file, { throwIfNoEntry: false })?.isFile() ? fs.readFileSync(file, 'utf8') : undefined;

export const recordedNode = (repo: Repo): string | undefined => contentOf(installed(repo, 'paths'))?.split('\n')[0];

export const isShim = (file: string): boolean => contentOf(file)?.split('\n', 2)[1] === MARK;

const isScript = (content: string) => content.startsWith('#!');

export const holds = (file: string, content: string): boolean =>
  contentOf(file) === content && (!isScript(content) || (fs.statSync(file).mode & 0o100) !== 0);

/** By a rename, since a hook may be reading the file. */
function replace(repo: Repo, name: string, content: string | Buffer, mode = 0o666): void {
  const file = installed(repo, name);
  fs.mkdirSync(path.dirname(file), { recursive: true });
  const draft = installed(repo, `draft.${process.pid}`);
  fs.writeFileSync(draft, content, { mode });
  fs.renameSync(draft, file);
}

export function put(repo: Repo, name: string, content: string): void {
  if (!holds(installed(repo, name), content)) replace(repo, name, content, isScript(content) ? 0o777 : 0o666);
}

/** Only the Node that the hooks start can compile for them. Without its work they are slower, and judge the same. */
export function putCompiled(repo: Repo, guard: string): void {
  const file = installed(repo, COMPILED);
  if (recordedNode(repo) === process.execPath) {
    if (!fs.existsSync(file) || !isCompiledFrom(guard, fs.readFileSync(file))) replace(repo, COMPILED, compile(guard));
  } else if (!holds(installed(repo, 'guard.cjs'), guard)) {
    fs.rmSync(file, { force: true });
  }
}

import fs from 'node:fs';
import path from 'node:path';
import own from '../../../package.json';
import { listFolder, remove } from '../../base/files.js';
import { Failure } from '../../base/messages.js';
import { hooksDirectory, hooksPathScope, includeLast, removeInclude } from '../../git/config.js';
import type { Repo } from '../../git/repo.js';
import { readSeatLabel, sharedFolder, sharedPath } from '../../record/layout.js';
import { writeWorkFile } from '../../record/work-file.js';
import { branchOfSeat } from '../refuse.js';
import { FORWARD_SHIM, guardFiles, recordNode } from './files.js';
import { INCLUDE, ON_DEMAND } from './hook-names.js';
import {
  AWAKE_ONLY,
  adoptForeignHooks,
  contentOf,
  foreignHooks,
  holds,
  isDormant,
  isShim,
  put,
  refreshProjectHooks,
  wakeGuard,
} from './project-hooks.js';
import refresh from './sh/refresh.sh';

const REINSTALL = 'run `disput init`';

const OVERRIDES: Record<string, string> = {
  worktree: 'run `git config --worktree --unset core.hooksPath`, then `disput init`',
  command: 'it comes from the environment: unset GIT_CONFIG_COUNT and GIT_CONFIG_PARAMETERS',
};

/** Why the guard is not live and current in this work tree, if it is not. */
export function hooksFault(repo: Repo): Failure | undefined {
  // The runner installs a seat's guard, and watches it.
  if (readSeatLabel(repo)) return undefined;
  if (!fs.existsSync(sharedPath(repo, 'config'))) return new Failure('the hooks are not installed', REINSTALL);
  const directory = hooksDirectory(repo);
  if (directory !== sharedPath(repo, 'hooks')) {
    const fix = OVERRIDES[hooksPathScope(repo)] ?? REINSTALL;
    return new Failure(`the hooks are switched off: git takes its hooks from ${directory}`, fix);
  }
  const foreign = foreignHooks(repo);
  if (foreign.length > 0) {
    const fix = `${REINSTALL}, which keeps both: that one's hooks and the guard`;
    return new Failure(`another program has written into disput's hooks directory: ${foreign.join(', ')}`, fix);
  }
  const due = Object.entries(guardFiles(repo)).filter(([name]) => !(name in AWAKE_ONLY && isDormant(repo)));
  const [stale] = due.find(([name, text]) => !holds(path.join(sharedFolder(repo), name), text)) ?? [];
  if (!stale) return undefined;
  return new Failure(
    `the hooks are damaged or from another version of disput: ${path.join(sharedFolder(repo), stale)}`,
    REINSTALL,
  );
}

/** The one hook of a commit that `--no-verify` does not skip. */
const SHARED_HOOK = 'prepare-commit-msg';

/** For another manager's hook: installs the guard where it is missing, and stops the commit that it has not judged. */
const SHARED_LINE =
  'test -f "$(git rev-parse --git-common-dir)/disput/config" || ' +
  '{ PATH="node_modules/.bin:$PATH" disput init && echo "the guard is installed: commit again"; exit 1; }';

interface Manager {
  name: string;
  /** Its own files, at the root of the repository. */
  files: RegExp;
  snippet: (file: string) => string;
}

const MANAGERS: Manager[] = [
  { name: 'husky', files: /^\.husky$/, snippet: () => `to .husky/${SHARED_HOOK}:\n${SHARED_LINE}` },
  {
    name: 'lefthook',
    files: /^\.?lefthook\.(ya?ml|toml|jsonc?)$/,
    snippet: (file) => `to ${file}:\n${SHARED_HOOK}: { commands: { disput: { run: '${SHARED_LINE}' } } }`,
  },
  {
    name: 'pre-commit',
    files: /^\.pre-commit-config\.yaml$/,
    snippet: (file) =>
      `to "repos" in ${file}:\n- { repo: local, hooks: [{ id: disput, name: disput, language: system, always_run: true, ` +
      `pass_filenames: false, entry: sh -c, args: ['${SHARED_LINE}'] }] }`,
  },
  {
    name: 'simple-git-hooks',
    files: /^\.?simple-git-hooks\.([cm]?js|json)$/,
    snippet: (file) => `to ${file}:\n${JSON.stringify(SHARED_HOOK)}: ${JSON.stringify(SHARED_LINE)}`,
  },
];

export const isManagersFile = (name: string): boolean => MANAGERS.some(({ files }) => files.test(name));

/** The hook manager that has a file in the work tree, and what to add to it to share the guard. */
function managerOf({ root }: Repo): { name: string; advice: string } | undefined {
  const names = fs.readdirSync(root);
  for (const { name, files, snippet } of MANAGERS) {
    const file = names.find((each) => files.test(each));
    if (file) return { name, advice: `${name} manages this repository's hooks: add this line ${snippet(file)}` };
  }
  return undefined;
}

/** The pre-commit framework refuses to install while `git config core.hooksPath` gives a value. */
export const PRE_COMMIT_INSTALL = 'GIT_CONFIG=/dev/null pre-commit install';

export const awaitsPreCommit = (repo: Repo, project: string): boolean =>
  fs.existsSync(path.join(repo.root, '.pre-commit-config.yaml')) && !fs.existsSync(path.join(project, 'pre-commit'));

const TOOL = 'simple-git-hooks';

/** An install without dev dependencies, or outside a repository, must still succeed. */
const PREPARE = `(${TOOL} && disput init || exit 0)`;

interface Manifest {
  scripts?: Record<string, string>;
  dependencies?: Record<string, string>;
  devDependencies?: Record<string, string>;
  [TOOL]?: string | Record<string, unknown>;
}

function parseManifest(text: string): Manifest {
  try {
    const manifest = JSON.parse(text.trim());
    if (manifest?.constructor !== Object) throw new Error('it is not an object');
    return manifest;
  } catch (error) {
    throw new Failure(`package.json is not valid: ${(error as Error).message}`, 'mend it, then run this again');
  }
}

/** With the indentation, the line ends and whatever surrounds the object in `original`. */
function formatLike(original: string, manifest: Manifest): string {
  const json = JSON.stringify(manifest, null, original.match(/^[ \t]+(?=")/m)?.[0] ?? 2);
  return original.replace(/\{.*\}/s, () => (original.includes('\r\n') ? json.replaceAll('\n', '\r\n') : json));
}

const lists = (manifest: Manifest, name: string) => name in { ...manifest.dependencies, ...manifest.devDependencies };

function addHook(manifest: Manifest, hooks: Record<string, unknown>): void {
  const command = String(hooks[SHARED_HOOK] ?? '');
  if (!command.includes(SHARED_LINE)) hooks[SHARED_HOOK] = [SHARED_LINE, command].filter(Boolean).join('; ');
  manifest[TOOL] = hooks;
  const prepare = manifest.scripts?.prepare ?? '';
  if (!prepare.includes(PREPARE)) {
    manifest.scripts = { ...manifest.scripts, prepare: [prepare, PREPARE].filter(Boolean).join(' && ') };
  }
  if (!lists(manifest, TOOL))
    manifest.devDependencies = { ...manifest.devDependencies, [TOOL]: own.devDependencies[TOOL] };
}

/** Makes a teammate's `npm install` bring the guard, or says what to add to the hook manager in use. */
export function shareHooks(repo: Repo): string[] {
  const file = path.join(repo.root, 'package.json');
  const text = contentOf(file);
  const manager = managerOf(repo);
  if (text === undefined) {
    if (manager) return [manager.advice, 'each teammate needs disput on PATH'];
    throw new Failure('--share needs a package.json at the root', 'without one, each teammate runs `disput init`');
  }
  const manifest = parseManifest(text);
  const dependency = lists(manifest, 'disput')
    ? []
    : ['disput is not a dependency yet: run `npm install --save-dev <git URL or tarball of disput>`'];
  if (manager) return [manager.advice, ...dependency];

  // Without `preserveUnused`, simple-git-hooks deletes every hook that it does not list.
  const { [TOOL]: hooks = { preserveUnused: true } } = manifest;
  if (typeof hooks === 'string') return [`add this line to ${SHARED_HOOK} in ${hooks}:\n${SHARED_LINE}`, ...dependency];
  const existing = contentOf(path.join(repo.commonDir, 'hooks', SHARED_HOOK));
  if (existing && !existing.includes('SKIP_SIMPLE_GIT_HOOKS')) {
    throw new Failure(
      `${TOOL} would overwrite your ${SHARED_HOOK} hook`,
      `move its commands to "${TOOL}": { "${SHARED_HOOK}": "..." } in package.json, delete it, then run this again`,
    );
  }
  addHook(manifest, hooks);
  writeWorkFile(repo, 'package.json', formatLike(text, manifest));
  return [`package.json shares the guard through ${TOOL}: run \`npm install\`, then commit it`, ...dependency];
}

/** Takes the line that would bring the guard back out of the hook that simple-git-hooks wrote. */
function unshareHooks(repo: Repo): string[] {
  const hook = path.join(repo.commonDir, 'hooks', SHARED_HOOK);
  const text = contentOf(hook);
  if (text?.endsWith(`\n${SHARED_LINE}`)) fs.rmSync(hook);
  else if (text?.includes(`${SHARED_LINE}; `)) fs.writeFileSync(hook, text.replace(`${SHARED_LINE}; `, ''));
  return contentOf(path.join(repo.root, 'package.json'))?.includes(PREPARE)
    ? ['package.json shares the guard, so `npm install` brings it back: remove `disput init` there to stop that']
    : [];
}

/** Installs the guard, or brings it up to date, and leaves it awake. Gives notes for the user. */
export function installHooks(repo: Repo): string[] {
  // An agent's `npm install` may run `disput init`, and the runner would take any change for tampering.
  if (branchOfSeat(repo)) return ['a seat keeps the hooks that the runner gave it'];
  const files = guardFiles(repo);
  fs.mkdirSync(sharedPath(repo, 'hooks'), { recursive: true });
  put(repo, 'refresh', refresh);
  put(repo, 'forward', FORWARD_SHIM);
  const project = refreshProjectHooks(repo);
  const notes = adoptForeignHooks(repo, project);

  recordNode(repo, files['guard.cjs']);
  for (const [name, content] of Object.entries(files)) put(repo, name, content);
  wakeGuard(repo);
  for (const name of listFolder(sharedPath(repo, 'hooks'))) {
    const file = sharedPath(repo, 'hooks', name);
    if (`hooks/${name}` in files || !isShim(file)) continue;
    if (ON_DEMAND.includes(name) && isNeeded(repo, project, name)) put(repo, `hooks/${name}`, FORWARD_SHIM);
    else fs.rmSync(file, { force: true });
  }
  if (hooksDirectory(repo) !== sharedPath(repo, 'hooks')) includeLast(repo, INCLUDE);
  refreshProjectHooks(repo);

  const fault = hooksFault(repo);
  if (fault) throw fault;
  if (awaitsPreCommit(repo, project))
    notes.push(`to install the pre-commit framework beside disput: ${PRE_COMMIT_INSTALL}`);
  return notes;
}

/** A folder of project hooks in the work tree may hold the hook in another worktree. */
function isNeeded(repo: Repo, project: string, hook: string): boolean {
  const inWorkTree = project.startsWith(repo.root + path.sep) && !project.startsWith(repo.commonDir + path.sep);
  return inWorkTree || fs.existsSync(path.join(project, hook));
}

/** What is no part of the guard, and may exist nowhere else. */
const KEPT = ['logs', 'runs', 'set-aside', 'state', 'queue', 'reviews'];

/** Removes the guard. */
export function uninstallHooks(repo: Repo): string[] {
  const notes = unshareHooks(repo);
  if (fs.existsSync(sharedPath(repo, 'hooks'))) {
    put(repo, 'refresh', refresh);
    put(repo, 'forward', FORWARD_SHIM);
    notes.push(...adoptForeignHooks(repo, refreshProjectHooks(repo)));
  }
  removeInclude(repo, INCLUDE);
  for (const name of listFolder(sharedFolder(repo)))
    if (!KEPT.includes(name)) remove(path.join(sharedFolder(repo), name));
  if (fs.existsSync(sharedFolder(repo)) && listFolder(sharedFolder(repo)).length === 0)
    fs.rmdirSync(sharedFolder(repo));
  return notes;
}

import { createHash } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import v8 from 'node:v8';
import { Script } from 'node:vm';
import { shellQuote } from '../../base/messages.js';
import { mainWorkTree, quoteValue } from '../../git/config.js';
import type { Repo } from '../../git/repo.js';
import { sharedFolder, sharedPath } from '../../record/layout.js';
import { AGENT_VARIABLES } from '../../schema/agents.js';
import addTrailers from '../sh/add-trailers.sh';
import commitHelpers from '../sh/committing.sh';
import common from '../sh/common.sh';
import preCommit from '../sh/pre-commit.sh';
import prePush from '../sh/pre-push.sh';
import prepareCommitMsg from '../sh/prepare-commit-msg.sh';
import referenceTransaction from '../sh/reference-transaction.sh';
import { FORWARDED, GUARDED, type GuardedHook, MARK, NOTICED, WAKING } from './hook-names.js';
import { AWAKE_ONLY, CONFIG_HOOKS, contentOf, put, REF_SHIM, replace } from './project-hooks.js';
import commitHook from './sh/commit-hook.sh';
import commitMsg from './sh/commit-msg.sh';
import configHook from './sh/config-hook.sh';
import locate from './sh/locate.sh';
import node from './sh/node.sh';
import project from './sh/project.sh';
import refresh from './sh/refresh.sh';

// Parsing the guard would take longer than judging a turn, so the installer compiles it and the launcher loads that.

/** A seal, then V8's code cache. It is code, so no hook writes it. */
const COMPILED = 'guard.v8';

const [OPEN, CLOSE] = ['(function (require, __filename, __dirname) {', '\n})'];

const SEAL_BYTES = 32;

/** V8 does not check a cache's content, and never writes the same one twice. */
const sealOf = (guard: string, code: Buffer) =>
  createHash('sha256').update(process.version).update(guard).update(code).digest();

/** Whether `compiled` is undamaged, and what this Node made of this guard. */
const isCompiledFrom = (guard: string, compiled: Buffer): boolean =>
  sealOf(guard, compiled.subarray(SEAL_BYTES)).equals(compiled.subarray(0, SEAL_BYTES));

/** Compiles every function, where V8 would wait for its first call. */
export function compile(guard: string): Buffer {
  v8.setFlagsFromString('--no-lazy');
  let script: Script;
  try {
    script = new Script(OPEN + guard + CLOSE, { filename: 'guard.cjs' });
  } finally {
    // V8 takes a cache only under the flags that it was written with.
    v8.setFlagsFromString('--lazy');
  }
  const code = script.createCachedData();
  return Buffer.concat([sealOf(guard, code), code]);
}

/**
 * V8 ignores a cache from another Node, or for a source of another length, and parses the source.
 * Status 126 makes the shim say how to repair a guard that does not even load.
 */
const LAUNCHER = `try {
  const fs = require('node:fs');
  const { Script } = require('node:vm');
  const filename = __dirname + '/guard.cjs';
  const compiled = __dirname + '/${COMPILED}';
  const source = ${JSON.stringify(OPEN)} + fs.readFileSync(filename, 'utf8') + ${JSON.stringify(CLOSE)};
  const cachedData = fs.existsSync(compiled) ? fs.readFileSync(compiled).subarray(${SEAL_BYTES}) : undefined;
  new Script(source, { filename, cachedData }).runInThisContext()(require, filename, __dirname);
} catch (error) {
  console.error(String(error));
  process.exit(126);
}
`;

const script = (...parts: string[]) => `${parts.map((part) => part.trim()).join('\n')}\n`;

const markers = (separator: string) => AGENT_VARIABLES.map((name) => `\${${name}-}`).join(separator);
const guardScript = (...parts: string[]) =>
  script(`agent="${markers('')}" actor_stamp="${markers(',')}"`, common, ...parts);

/** Each defines `guard`, which takes the hook's arguments and stdin, and needs `$disput_dir` and `disput_node`. */
const GUARD_SCRIPTS = {
  'pre-commit': guardScript(commitHelpers, preCommit),
  'prepare-commit-msg': guardScript(commitHelpers, addTrailers, prepareCommitMsg),
  'pre-push': guardScript(prePush),
  'reference-transaction': guardScript(referenceTransaction),
};

const SHEBANG = `#!/bin/sh\n${MARK}`;

const REFRESH = `[ -z "$disput_stale" ] || disput_project=$(sh "$disput_dir/refresh" ${NOTICED.join(' ')})`;

/** git looks for each hook when it is due, so a shim that is added now still runs in this command. */
const NOTICE_NEW_HOOKS = `
for disput_hook in ${NOTICED.join(' ')}; do
  [ -x "$disput_project/$disput_hook" ] && ! [ -e "$disput_dir/hooks/$disput_hook" ] && disput_stale=1
done`;

/** The project's hook may change the index or the message, so the guard has the last word. */
const PROJECT_THEN_GUARD = `
disput_commit_hook "$@" || exit
guard "$@"`;

/** Where lefthook has taken the place of pre-commit, the guard has not seen the turn yet. */
const MAKE_UP_FOR_PRE_COMMIT = `
if [ -e "$disput_dir/hooks/pre-commit.old" ] && disput_reclaim && ! [ -e "$disput_dir/hooks/pre-commit.old" ]; then
  no_turn_staged || "$disput_dir/hooks/pre-commit" || exit
fi`;

/** Both read stdin. The project's hook may upload or notify, which must not happen for what the guard refuses. */
const guardThenProject = (hook: string) => `
[ -x "$disput_project/${hook}" ] || { guard "$@"; exit; }
disput_input=$(cat; echo .)
printf %s "\${disput_input%.}" | guard "$@" || exit
printf %s "\${disput_input%.}" | disput_exec "$@"`;

/** `git lfs install` prints the start of the pre-push hook that is in its way. */
const TO_LFS_USERS =
  '# git-lfs needs no step by hand: this hook installs and runs the hooks of git-lfs at the next push.';

/** git-lfs installs its hooks on first use, unless it finds a pre-push. Without them a push uploads no large file. */
const INSTALL_LFS = `
if [ -d "$disput_dir/../lfs/objects" ] && ! [ -e "$disput_project/pre-push" ] && [ -n "$disput_project" ]; then
  git -c core.hooksPath="$disput_project" lfs update </dev/null >/dev/null 2>&1
fi`;

/** git calls reference-transaction up to three times for each update, and the guard acts in `prepared` and `committed`. */
const skipOtherPhases = (unless = 'false') => `case $1 in preparing | aborted) ${unless} || exit 0 ;; esac`;

const committing = (hook: GuardedHook) => [
  locate,
  NOTICE_NEW_HOOKS,
  REFRESH,
  node,
  project,
  commitHook,
  GUARD_SCRIPTS[hook],
  ...(hook === 'prepare-commit-msg' ? [MAKE_UP_FOR_PRE_COMMIT] : []),
  PROJECT_THEN_GUARD,
];

const SHIMS: Record<GuardedHook, (hook: GuardedHook) => string[]> = {
  'pre-commit': committing,
  'prepare-commit-msg': committing,
  'pre-push': (hook) => [
    TO_LFS_USERS,
    locate,
    REFRESH,
    INSTALL_LFS,
    node,
    project,
    GUARD_SCRIPTS[hook],
    guardThenProject(hook),
  ],
  'reference-transaction': (hook) => [
    locate,
    REFRESH,
    skipOtherPhases(`[ -x "$disput_project/${hook}" ]`),
    node,
    project,
    GUARD_SCRIPTS[hook],
    guardThenProject(hook),
  ],
};

const guardShim = (hook: GuardedHook): string => script(SHEBANG, ...SHIMS[hook](hook));

const FORWARD = `[ -x "$disput_project/\${0##*/}" ] && disput_exec "$@"`;

const WAKING_SHIM = script(
  SHEBANG,
  locate,
  NOTICE_NEW_HOOKS,
  REFRESH,
  node,
  common,
  'adjust_guard',
  project,
  FORWARD,
  'exit 0',
);

/** Success would tell git that the push was carried out. */
const GONE = `case \${0##*/} in push-to-checkout | proc-receive) rm "$0"; echo "disput: \${0##*/} is gone: push again" >&2; exit 1 ;; esac`;

/** The shim of every hook that is the project's alone. sh reads no further than it gets. */
export const FORWARD_SHIM = script(
  SHEBANG,
  locate,
  REFRESH,
  project,
  `case \${0##*/} in commit-msg | post-commit) ;; *)\n${FORWARD}\n${GONE}\nexit 0 ;;\nesac`,
  node,
  commitHook,
  common,
  addTrailers,
  commitMsg,
  `case \${0##*/} in commit-msg) disput_keep_trailers "$@" ;; *) disput_commit_hook "$@" ;; esac`,
);

const configHookScript = (hook: GuardedHook): string =>
  script(`disput_hook=${hook} disput_mark=${shellQuote(MARK)}`, configHook, node, GUARD_SCRIPTS[hook], 'guard "$@"');

/** What git runs with `sh -c`, adding the hook's arguments. It names no absolute path, so it survives a move. */
const configHookCommand = (hook: GuardedHook): string =>
  [
    ...(hook === 'reference-transaction' ? [skipOtherPhases()] : []),
    `disput_dir=\${GIT_DIR:-.git}`,
    `disput_dir=\${disput_dir%/worktrees/*}/disput`,
    '[ -d "$disput_dir/config-hooks" ] || disput_dir=$(git rev-parse --git-common-dir)/disput',
    `disput_run() { . "$disput_dir/config-hooks/${hook}"; }`,
    'disput_run',
  ].join('; ');

/** The installed package. This code runs from its dist/disput.cjs. */
const packageRoot = (): string => path.dirname(__dirname);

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

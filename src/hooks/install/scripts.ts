import { shellQuote } from '../../base/text.js';
import { AGENT_VARIABLES } from '../../schema/agents.js';
import addTrailers from '../sh/add-trailers.sh';
import commitHelpers from '../sh/committing.sh';
import common from '../sh/common.sh';
import preCommit from '../sh/pre-commit.sh';
import prePush from '../sh/pre-push.sh';
import prepareCommitMsg from '../sh/prepare-commit-msg.sh';
import referenceTransaction from '../sh/reference-transaction.sh';
import { type GuardedHook, MARK, NOTICED } from './hook-names.js';
import commitHook from './sh/commit-hook.sh';
import commitMsg from './sh/commit-msg.sh';
import configHook from './sh/config-hook.sh';
import locate from './sh/locate.sh';
import node from './sh/node.sh';
import project from './sh/project.sh';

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

export const guardShim = (hook: GuardedHook): string => script(SHEBANG, ...SHIMS[hook](hook));

const FORWARD = `[ -x "$disput_project/\${0##*/}" ] && disput_exec "$@"`;

export const WAKING_SHIM = script(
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

export const configHookScript = (hook: GuardedHook): string =>
  script(`disput_hook=${hook} disput_mark=${shellQuote(MARK)}`, configHook, node, GUARD_SCRIPTS[hook], 'guard "$@"');

/** What git runs with `sh -c`, adding the hook's arguments. It names no absolute path, so it survives a move. */
export const configHookCommand = (hook: GuardedHook): string =>
  [
    ...(hook === 'reference-transaction' ? [skipOtherPhases()] : []),
    `disput_dir=\${GIT_DIR:-.git}`,
    `disput_dir=\${disput_dir%/worktrees/*}/disput`,
    '[ -d "$disput_dir/config-hooks" ] || disput_dir=$(git rev-parse --git-common-dir)/disput',
    `disput_run() { . "$disput_dir/config-hooks/${hook}"; }`,
    'disput_run',
  ].join('; ');

// The project's own hooks judge each turn once, in the runner's seat, where no agent's variables or loose files reach them.

import fs from 'node:fs';
import path from 'node:path';
import { listFolder, realPath, remove, saveJson, statOrNothing, writeWhole } from '../base/files.js';
import { EXIT, Failure, indent, listOf } from '../base/messages.js';
import { runFenced } from '../fence/index.js';
import { HOOK_MANAGERS, isWithin } from '../fence/sandbox.js';
import type { FenceResult } from '../fence/types.js';
import { formatSettings, isGitAtLeast, listConfigHooks, listOwnSettings, mainWorkTree } from '../git/config.js';
import { type GitPlace, git, type Repo, records } from '../git/repo.js';
import { isManagersFile } from '../hooks/install/install.js';
import { findHooksFolder } from '../hooks/install/project-hooks.js';
import { passPreCommit } from '../hooks/restage.js';
import { ownPath, sharedPath } from '../record/layout.js';
import type { Config } from '../schema/types.js';
import { workTreeEnv } from './trial.js';
import { bringHome } from './work.js';

// Puts the project's hooks into a seat. They are copies, so that a hook that installs itself again writes there and not at home.

/** Where a seat has what lies at `file` in the person's repository. Undefined for a file outside it. */
function placeInSeat(home: Repo, seat: Repo, file: string): string | undefined {
  const real = realPath(file);
  if (isWithin(home.commonDir, real)) return path.join(seat.gitDir, path.relative(home.commonDir, real));
  const root = [home.root, mainWorkTree(home)].find((each) => each && isWithin(each, real));
  return root && path.join(seat.root, path.relative(root, real));
}

/** The draft may hold a link or a file where the person has a folder. */
function isReachable(seat: Repo, file: string): boolean {
  const folder = path.dirname(file);
  return folder === seat.root || (isReachable(seat, folder) && statOrNothing(folder)?.isDirectory() !== false);
}

/** The hooks and the hook managers' settings that no commit holds. The tracked ones count as the draft has them. */
function listUntrackedHooks(home: Repo, folder: string): string[] {
  const root = [home.root, mainWorkTree(home)].find((each) => each && isWithin(each, folder)) ?? home.root;
  const isOwn = isWithin(home.commonDir, folder);
  // husky's folder `_` calls the scripts beside it.
  const scripts = path.basename(folder) === '_' ? path.dirname(folder) : folder;
  const paths = [
    ...listFolder(root).filter(isManagersFile),
    ...(isOwn || !isWithin(root, folder) ? [] : [scripts === root ? folder : scripts].filter((each) => each !== root)),
  ];
  const args = ['--literal-pathspecs', 'ls-files', '-z', '--others', '--', ...paths];
  const untracked = paths.length ? records(git({ root, isSubmodule: true }, args), '\0') : [];
  return [
    ...untracked.map((name) => path.join(root, name)),
    ...(isOwn ? listFolder(folder).map((name) => path.join(folder, name)) : []),
  ].filter((file) => !file.endsWith('.sample') && fs.existsSync(file));
}

/** Copies the hooks that the person has in `folder`, and gives the files that are new in the seat. */
function copyHooks(home: Repo, seat: Repo, folder: string): string[] {
  const added: string[] = [];
  for (const from of listUntrackedHooks(home, realPath(folder))) {
    const parent = placeInSeat(home, seat, path.dirname(from));
    const to = parent && path.join(parent, path.basename(from));
    if (!to || !isReachable(seat, to)) continue;
    if (!statOrNothing(to)) added.push(to);
    remove(to);
    fs.mkdirSync(parent, { recursive: true });
    // A script that is linked to may find its helpers, or the project, from its own place.
    const target = fs.lstatSync(from).isSymbolicLink() && (placeInSeat(home, seat, from) ?? realPath(from));
    if (target && fs.existsSync(target)) fs.symlinkSync(target, to);
    else fs.cpSync(from, to, { recursive: true, dereference: true });
  }
  return added;
}

const MESSAGE = '.git/COMMIT_EDITMSG';

/** The hooks that `git commit -m` runs before it commits, with their arguments. */
const HOOKS = { 'pre-commit': [], 'prepare-commit-msg': [MESSAGE, 'message'], 'commit-msg': [MESSAGE] };
type Hook = keyof typeof HOOKS;

/** Hooks read git's config, as git-secrets does for its patterns. These keys describe a repository, or reach out of it. */
const NOT_FOR_HOOKS =
  /^(core\.(?!whitespace|comment)|hook\.disput-|(include|includeif|extensions|index|feature|gc|maintenance|submodule|filter|lfs|remote|url|http|credential|push)\.)/;

function listPresent(home: Repo, folder: string): Hook[] {
  const defined = isGitAtLeast(home, '2.54')
    ? listConfigHooks(home).filter(({ name }) => !name.startsWith('disput-'))
    : [];
  const isPresent = (hook: string) =>
    fs.existsSync(path.join(folder, hook)) || defined.some(({ event }) => event === hook);
  return (Object.keys(HOOKS) as Hook[]).filter(isPresent);
}

/** A folder of hooks in the work tree counts even if it is empty there, since a draft may fill it. */
export function hasProjectHooks(home: Repo): boolean {
  const folder = findHooksFolder(home);
  return (isWithin(home.root, folder) && !isWithin(home.commonDir, folder)) || listPresent(home, folder).length > 0;
}

/** The hooks run outside the sandbox, so what a sandboxed agent has staged must leave them and their settings alone. */
export function assertHooksUnchanged(home: Repo, seat: Repo): void {
  const folder = findHooksFolder(home);
  // husky's hooks in `_` only call those in the folder above.
  const folders = path.basename(folder) === '_' ? [folder, path.dirname(folder)] : [folder];
  const places = folders
    .flatMap((each) => [each, ...Object.keys(HOOKS).map((hook) => path.join(each, hook))])
    .flatMap((each) => placeInSeat(home, seat, each) ?? [])
    .flatMap((each) => path.relative(seat.root, each) || []);
  const isHook = (file: string) =>
    HOOK_MANAGERS.test(file.split('/')[0] ?? '') || places.some((each) => isWithin(each, file) || isWithin(file, each));
  const changed = records(git(seat, ['diff-index', '--cached', '--name-only', '-z', 'HEAD']), '\0').filter(isHook);
  const fix = 'undo that change, and ask the user to make it';
  if (changed.length)
    throw new Failure(`${listOf(changed)} would run outside the sandbox, as a hook`, fix, EXIT.broken);
}

interface HookOptions {
  config: Config;
  message: string;
  /** The further parents of a merge. */
  merging?: string[];
  env: NodeJS.ProcessEnv;
  signal: AbortSignal;
}

/** What `git commit` tells its hooks of the author. */
function describeAuthor(place: GitPlace): NodeJS.ProcessEnv {
  const [, name, email, date] = /^(.*) <(.*)> (.*)$/.exec(git(place, ['var', 'GIT_AUTHOR_IDENT'])) ?? [];
  return { GIT_AUTHOR_NAME: name, GIT_AUTHOR_EMAIL: email, GIT_AUTHOR_DATE: `@${date}` };
}

/** A hook may run an agent's code, so it is fenced. It is the person's program too, so it is outside the sandbox. */
function startHook(seat: Repo, hook: Hook, { config, env, signal }: HookOptions): Promise<FenceResult> {
  // A config may deny agents `git commit` just so that the runner commits.
  const denied = config.guardrails.deny_commands.filter((command) => !/^\s*git(\s+commit)?\s*$/.test(command));
  return runFenced({
    place: seat,
    command: ['git', 'hook', 'run', '--ignore-missing', hook, '--', ...HOOKS[hook]],
    guardrails: { ...config.guardrails, sandbox: false, deny_commands: denied },
    keep: ['SSH_AUTH_SOCK'],
    env: { ...env, GIT_INDEX_FILE: '.git/index', GIT_EDITOR: ':' },
    seconds: config.limits.turn_seconds,
    signal,
    // After a kill, the next user of the seat ends what is left of the hook.
    onSpawn: (handle) => saveJson(ownPath(seat, 'runner', 'hooks.json'), handle),
  });
}

const NO_TERMINAL = /\/dev\/tty.*(No such device|not configured|ENXIO)|ENXIO.*\/dev\/tty/;

/** A hook refuses the message, and not the work. */
export class MessageRefused extends Failure {}

function explainFailure(hook: Hook, { aborted, timedOut, tail }: FenceResult): Failure {
  const name = `the project's ${hook} hook`;
  const output = tail.trim() && `${indent(tail.trim().slice(-4000), '| ')}\n`;
  if (aborted) return new Failure(`${name} was interrupted`, undefined, EXIT.interrupted);
  if (timedOut) {
    const fix = `${output}mend the hook, or raise limits.turn_seconds`;
    return new Failure(`${name} did not end within the time limit`, fix, EXIT.agent);
  }
  if (NO_TERMINAL.test(tail)) {
    const fix = `${output}have it ask nothing when DISPUT_RUN is set`;
    return new Failure(`${name} needs a terminal, and the runner has none`, fix);
  }
  return hook === 'pre-commit'
    ? new Failure(`${name} refuses the commit`, `${output}mend what it finds`, EXIT.broken)
    : new MessageRefused(`${name} refuses the commit's message`, output.trimEnd(), EXIT.broken);
}

const KEPT_TRAILER = /^(Disput-[\w-]+|Signed-off-by): /;

/** A hook may rewrite the message, or add to it below the trailers. They go back to its end. */
function keepTrailers(before: string, after: string): string {
  const lines = (text: string) => text.split(/\r?\n/);
  const signoffs = lines(after).filter((line) => line.startsWith('Signed-off-by: '));
  const trailers = new Set([...lines(before).filter((line) => KEPT_TRAILER.test(line)), ...signoffs]);
  const rest = lines(after).filter((line) => !KEPT_TRAILER.test(line));
  const text = rest.join('\n').trim();
  const endsInTrailers = /\n(\n[\w-]+: .*)+$/.test(text);
  return `${text}\n${endsInTrailers ? '' : '\n'}${[...trailers].join('\n')}`;
}

/**
 * Puts the commit that a seat has staged before the project's hooks. Gives its tree and message as they leave them. The seat's
 * files are then whatever the hooks made of them.
 */
export async function passProjectHooks(
  home: Repo,
  seat: Repo,
  options: HookOptions,
): Promise<{ tree: string; message: string }> {
  const place = { root: seat.root, isSubmodule: true };
  const inGitDir = (name: string) => path.join(seat.gitDir, name);
  const source = findHooksFolder(home);
  const folder = placeInSeat(home, seat, source) ?? source;
  const plain = fs.readFileSync(inGitDir('config'), 'utf8');
  const settings = listOwnSettings(home).filter(([key]) => !NOT_FOR_HOOKS.test(key));
  const hooked = `${plain}\n${formatSettings([...settings, ['core.hooksPath', folder]])}`;
  const added = [...copyHooks(home, seat, source), inGitDir('MERGE_HEAD'), sharedPath(seat, 'config')];
  const starting = { ...options, env: { ...workTreeEnv(seat), ...describeAuthor(place), ...options.env } };

  let result: FenceResult | undefined;

  // git runs outside the fence between the hooks, so it is under the plain config then.
  async function runHook(hook: Hook): Promise<boolean> {
    writeWhole(inGitDir('config'), hooked);
    result = await startHook(seat, hook, starting).finally(() => writeWhole(inGitDir('config'), plain));
    if (result.aborted || result.timedOut) throw explainFailure(hook, result);
    return result.code === 0;
  }

  try {
    // The line of `init --share` refuses a commit where this file is missing.
    writeWhole(sharedPath(seat, 'config'), '');
    if (options.merging?.length) writeWhole(inGitDir('MERGE_HEAD'), `${options.merging.join('\n')}\n`);
    writeWhole(path.join(seat.root, MESSAGE), options.message);
    const given = git(place, ['write-tree']);
    let tree = given;
    for (const hook of listPresent(home, folder)) {
      const passed = await (hook === 'pre-commit' ? passPreCommit(place, () => runHook(hook), true) : runHook(hook));
      if (!passed) throw explainFailure(hook, result as FenceResult);
      if (hook === 'pre-commit') tree = git(place, ['write-tree']);
    }
    if (tree !== given) bringHome(home, seat, tree);
    const left = fs.readFileSync(path.join(seat.root, MESSAGE), 'utf8');
    if (left === options.message) return { tree, message: left };
    return { tree, message: `${git(place, ['stripspace'], { input: keepTrailers(options.message, left) })}\n` };
  } finally {
    for (const file of added) remove(file);
  }
}

import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import picomatch from 'picomatch';
import { loadJson, mayAccess, saveJson } from '../base/files.js';
import { compileGlob } from '../protocol/globs.js';
import { sharedPath } from '../record/layout.js';
import { MARK_VARIABLE } from './mark.js';
import type { EnvOptions, Place } from './types.js';

/** What `execvp` searches when PATH is unset. */
export const DEFAULT_PATH = '/usr/bin:/bin';

/** Most candidates are absent, and existsSync says so without the cost of an exception. */
const isProgram = (file: string): boolean =>
  fs.existsSync(file) && mayAccess(file, 'X_OK') && fs.statSync(file).isFile();

/** Returns a test of whether a shell at `root`, with this PATH, would find a program. */
export function programFinder(root: string, searchPath: string): (program: string) => boolean {
  const folders = [...new Set(searchPath.split(':'))].map((folder) => path.resolve(root, folder));
  return (program) =>
    program.includes('/')
      ? isProgram(path.resolve(root, program))
      : folders.some((folder) => isProgram(`${folder}/${program}`));
}

// Where the participants' private keys are. Only the runner may know, and the sandbox hides them.

const PREFIX = 'DISPUT_KEY_';

export const keyVariable = (participant: string): string => PREFIX + participant.toUpperCase().replaceAll('-', '_');

const isKeyVariable = (name: string): boolean => name.startsWith(PREFIX);

const taken = new Map<string, string>();

/** Moves the variables out of the environment, so that no child inherits them. Gives their values. */
export function takeKeyVariables(): ReadonlyMap<string, string> {
  for (const name of Object.keys(process.env).filter(isKeyVariable)) {
    const value = process.env[name];
    if (value) taken.set(name, value);
    delete process.env[name];
  }
  return taken;
}

/** A CI's settings and a `.env` file leave a tilde as it is. */
export const resolveKeyFile = (value: string): string => path.resolve(value.replace(/^~(?=\/)/, os.homedir));

/** Where `disput keygen` puts keys. */
export function keyFolder(): string {
  const configured = process.env.XDG_CONFIG_HOME ?? '';
  return path.join(path.isAbsolute(configured) ? configured : path.join(os.homedir(), '.config'), 'disput', 'keys');
}

const listFile = (place: Place) => sharedPath(place, 'runs', 'key-files');

/** The key files that this process was given, and those that a runner has noted. */
export function listKeyFiles(place: Place): string[] {
  const noted = loadJson<unknown>(listFile(place));
  const files = [
    ...(Array.isArray(noted) ? noted.map(String) : []),
    ...[...takeKeyVariables().values()].map(resolveKeyFile),
  ];
  return [...new Set(files)].filter((file) => fs.existsSync(file));
}

/** A check that a hook starts is sandboxed by the hook's process, which does not get the variables. */
export function noteKeyFiles(place: Place): void {
  if (takeKeyVariables().size) saveJson(listFile(place), listKeyFiles(place));
}

/**
 * `git rev-parse --local-env-vars`, less GIT_CONFIG_COUNT, and the quarantine of `pre-receive`. Git sets some for its
 * hooks, and they would aim a check's own git commands at the real repository.
 */
const LOCAL_TO_GIT = new Set([
  'GIT_ALTERNATE_OBJECT_DIRECTORIES',
  'GIT_COMMON_DIR',
  'GIT_CONFIG',
  'GIT_CONFIG_PARAMETERS',
  'GIT_DIR',
  'GIT_GRAFT_FILE',
  'GIT_IMPLICIT_WORK_TREE',
  'GIT_INDEX_FILE',
  'GIT_INTERNAL_SUPER_PREFIX',
  'GIT_NO_REPLACE_OBJECTS',
  'GIT_OBJECT_DIRECTORY',
  'GIT_PREFIX',
  'GIT_QUARANTINE_PATH',
  'GIT_REPLACE_REF_BASE',
  'GIT_SHALLOW_FILE',
  'GIT_WORK_TREE',
]);

/** `bash` lets a star cross a slash, as in `npm_config_//registry.example/:_authToken`. */
const GLOB_OPTIONS = { bash: true, dot: true, nonegate: true };

/** A glob of `withhold_env` as an expression, for a program that cannot import the matcher. */
export const variablePattern = (glob: string): RegExp => picomatch.makeRe(glob, GLOB_OPTIONS);

const compiled = new Map<string, (name: string) => boolean>();

export function matchesVariable(name: string, globs: string[]): boolean {
  return globs.some((glob) => {
    const test = compiled.get(glob) ?? compileGlob(glob, GLOB_OPTIONS);
    compiled.set(glob, test);
    return test(name);
  });
}

/** What git sets for one command, from its options or for its hooks. A person's settings, such as GIT_SSH_COMMAND, stay. */
const SET_BY_GIT = [
  ...['GIT_AUTHOR_*', 'GIT_COMMITTER_*', 'GIT_EDITOR', 'GIT_SEQUENCE_EDITOR', 'GIT_EXEC_PATH', 'GIT_REFLOG_ACTION'],
  ...['GITHEAD_*', 'GIT_CHERRY_PICK_HELP', 'GIT_PUSH_*', 'GIT_PROTOCOL', 'GIT_NAMESPACE', 'GIT_*_PATHSPECS'],
  ...[
    'GIT_PAGER_IN_USE',
    'GIT_OPTIONAL_LOCKS',
    'GIT_NO_LAZY_FETCH',
    'GIT_ATTR_SOURCE',
    'GIT_ADVICE',
    'GIT_TRACE2_PARENT_*',
  ],
];

/** What an agent CLI tells its commands of its session. With these, an approver or its proof could write to the author. */
const OF_A_SESSION =
  /^(CLAUDE_(PID|EFFORT|CODE_(MESSAGING_.*|CHILD_.*|SESSION_ID|SSE_PORT))|CODEX_SESSION_ID|GEMINI_CLI_IDE_.*|OPENCODE_PID)$/;

/** Git puts its own folder first on PATH, where its `git` would hide a wrapper of the person's. */
function pathBeforeGit({ PATH, GIT_EXEC_PATH }: NodeJS.ProcessEnv): string | undefined {
  if (!PATH || !GIT_EXEC_PATH) return PATH;
  const rest = PATH.split(':')
    .filter((folder) => folder !== GIT_EXEC_PATH)
    .join(':');
  // An editor's bundled git may be the only one, and a folder of another name may hold more than git.
  return GIT_EXEC_PATH.endsWith('/git-core') && programFinder('/', rest)('git') ? rest : PATH;
}

function isWithheld(name: string, { guardrails, keep = [] }: EnvOptions): boolean {
  if (name === 'PATH' || name === MARK_VARIABLE) return false;
  // Git dies on a count with an entry missing, so the entries stay or go with their count.
  const judged = name.replace(/^GIT_CONFIG_(KEY|VALUE)_\d+$/, 'GIT_CONFIG_COUNT');
  return matchesVariable(judged, guardrails.withhold_env) && !matchesVariable(judged, keep);
}

/** The names of the variables that are set here, and that `withhold_env` keeps from a fenced program. */
export const listWithheld = (options: EnvOptions): string[] =>
  Object.keys(process.env)
    .filter((name) => isWithheld(name, options) && options.env?.[name] === undefined)
    .sort();

/** The variables that a fenced program inherits. `runFenced` adds its own few to them. */
export function fencedEnv(options: EnvOptions): NodeJS.ProcessEnv {
  const { env, withoutGit } = options;
  const isGits = (name: string) => LOCAL_TO_GIT.has(name) || (withoutGit && matchesVariable(name, SET_BY_GIT));
  const inherited = Object.entries(process.env).filter(
    ([name]) => !isGits(name) && !OF_A_SESSION.test(name) && !isWithheld(name, options),
  );
  const PATH = withoutGit ? pathBeforeGit(process.env) : process.env.PATH;
  return passOn({ ...Object.fromEntries(inherited), PATH, ...env });
}

/** An environment for a child: without what is `undefined`, and without the names of key files. */
export const passOn = (env: NodeJS.ProcessEnv): NodeJS.ProcessEnv =>
  Object.fromEntries(Object.entries(env).filter(([name, value]) => value !== undefined && !isKeyVariable(name)));

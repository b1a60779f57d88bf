import picomatch from 'picomatch';
import { MARK_VARIABLE } from './mark.js';
import type { EnvOptions } from './types.js';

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

const compiled = new Map<string, RegExp>();

function matches(name: string, globs: string[]): boolean {
  return globs.some((glob) => {
    // `bash` lets a star cross a slash, as in `npm_config_//registry.example/:_authToken`.
    const pattern = compiled.get(glob) ?? picomatch.makeRe(glob, { bash: true, dot: true, nonegate: true });
    compiled.set(glob, pattern);
    return pattern.test(name);
  });
}

/** The variables that a fenced program inherits. `runFenced` adds its own few to them. */
export function fencedEnv({ guardrails, env, keep = [] }: EnvOptions): NodeJS.ProcessEnv {
  const inherited = Object.entries(process.env).filter(([name]) => {
    if (name === 'PATH' || name === MARK_VARIABLE) return true;
    // Git dies on a count with an entry missing, so the entries stay or go with their count.
    const judged = name.replace(/^GIT_CONFIG_(KEY|VALUE)_\d+$/, 'GIT_CONFIG_COUNT');
    return !LOCAL_TO_GIT.has(name) && (!matches(judged, guardrails.withhold_env) || matches(judged, keep));
  });
  const all = Object.entries({ ...Object.fromEntries(inherited), ...env });
  return Object.fromEntries(all.filter(([, value]) => value !== undefined));
}

// A shell reads the user's profile, which can export again what `withhold_env` took away.

import fs from 'node:fs';
import path from 'node:path';
import { readText } from '../base/files.js';
import { shellQuote } from '../base/text.js';
import { variablePattern } from '../fence/env.js';
import type { Attempt } from './adapter.js';
import { inHome, scratchFile } from './shared.js';

type Withholding = Pick<Attempt, 'guardrails' | 'keep'>;

const inZshHome = (env: NodeJS.ProcessEnv, name: string) =>
  env.ZDOTDIR ? path.join(env.ZDOTDIR, name) : inHome(env, name);

export const allProfiles = (env: NodeJS.ProcessEnv): string[] => [
  ...['.profile', '.bash_profile', '.bash_login', '.bashrc'].map((name) => inHome(env, name)),
  ...['.zshenv', '.zprofile', '.zshrc', '.zlogin'].map((name) => inZshHome(env, name)),
  ...(env.BASH_ENV ? [env.BASH_ENV] : []),
];

/** The withheld variables that a profile exports in so many words. It is read, never run. */
export function findExportedSecrets(file: string, { guardrails, keep }: Withholding): string[] {
  const exports = [...readText(file).matchAll(/^[^#\n]*?\b(?:export|declare -x|typeset -x)( .*)/gm)];
  const names = exports.flatMap(([, rest = '']) => rest.match(/(?<=\s)[A-Za-z_]\w*(?=[=\s;]|$)/g) ?? []);
  const isAmong = (globs: string[], name: string) => globs.some((glob) => variablePattern(glob).test(name));
  return [...new Set(names)].filter((name) => isAmong(guardrails.withhold_env, name) && !isAmong(keep, name));
}

/**
 * Writes a script for a shell to source after its profile, which unsets the withheld variables. Their globs are not
 * those of a shell, so Node lists them.
 */
export function writeProfileCleaner(attempt: Attempt, sourcedFirst?: string, name = 'clean-profile.sh'): string {
  const patterns = (globs: string[]) => `[${globs.map(variablePattern).join(', ')}]`;
  const lister = scratchFile(
    attempt,
    'withheld.cjs',
    `const among = (patterns, name) => patterns.some((pattern) => pattern.test(name));
for (const name of Object.keys(process.env)) {
  if (!/^[A-Za-z_]\\w*$/.test(name) || ${JSON.stringify(Object.keys(attempt.env))}.includes(name)) continue;
  if (among(${patterns(attempt.guardrails.withhold_env)}, name) && !among(${patterns(attempt.keep)}, name))
    if (!/^(DISPUT_|GIT_CONFIG_|GIT_TRACE2)/.test(name)) console.log('unset ' + name);
}
`,
  );
  const list = [process.execPath, lister].map(shellQuote).join(' ');
  const first = sourcedFirst && fs.existsSync(sourcedFirst) ? `. ${shellQuote(sourcedFirst)}\n` : '';
  return scratchFile(attempt, name, `${first}eval "$(NODE_OPTIONS= NODE_EXTRA_CA_CERTS= ${list})"\n`);
}

/** The variables under which bash and zsh run that script after the file that they read even for `-c`. */
export function cleanAfterProfiles(attempt: Attempt): NodeJS.ProcessEnv {
  const { BASH_ENV } = attempt.env;
  const zshenv = inZshHome(attempt.env, '.zshenv');
  return {
    ...(BASH_ENV && { BASH_ENV: writeProfileCleaner(attempt, BASH_ENV) }),
    ...(fs.existsSync(zshenv) && { ZDOTDIR: path.dirname(writeProfileCleaner(attempt, zshenv, 'zsh/.zshenv')) }),
  };
}

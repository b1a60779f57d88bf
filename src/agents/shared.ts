import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { readText } from '../base/files.js';
import { shellQuote } from '../base/messages.js';
import { variablePattern } from '../fence/env.js';
import type { Attempt } from './adapter.js';

// A shell reads the user's profile, which can export again what `withhold_env` took away.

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

/**
 * The first of `commands` with which some part of a shell line begins. Quoted text and here-documents are not commands.
 * Vibe's hook gets this function's source, so it may use nothing around it.
 */
export function findCommand(line: string, commands: string[]): string | undefined {
  const bare = line
    .replace(/<<-?\s*(['"\\]?)(\w+)['"]?(.*)[\s\S]*?(\n\t*\2(?=\n|$)|$)/g, '$3')
    .replace(/'[^']*'|"[^"]*"/g, (quoted) => (quoted.startsWith('"$(') ? quoted.slice(1, -1) : '""'));
  const lead = /^((\w+=\S*|[!{]|if|then|elif|else|do|while|until|time|env|exec|eval|command|nohup) )*/;
  const parts = bare.split(/[;&|()`\n]/).map((part) => `${part.trim().replace(/\s+/g, ' ')} `.replace(lead, ''));
  return commands.find((command) => parts.some((part) => part.startsWith(`${command} `)));
}

/** The commands for the CLI's own deny list, each as a program and its leading words. */
export const denied = ({ guardrails }: Attempt): string[] =>
  ['git push', ...guardrails.deny_commands].map((command) => command.trim().split(/\s+/).join(' '));

export const option = (name: string, value?: string): string[] => (value ? [name, value] : []);

/** The participant's `model` and `args`, as options. */
export const chosen = ({ participant: { model, args = [] } }: Attempt): string[] => [
  ...option('--model', model),
  ...args,
];

export function scratchFile({ scratch }: Attempt, name: string, text: string): string {
  const file = path.join(scratch, name);
  fs.mkdirSync(path.dirname(file), { recursive: true });
  fs.writeFileSync(file, text);
  return file;
}

/** The host of an API that a variable moves elsewhere. */
export const hostOf = (url?: string): string[] => (url && URL.canParse(url) ? [new URL(url).hostname] : []);

export const inHome = (env: NodeJS.ProcessEnv, name: string): string => path.join(env.HOME ?? os.homedir(), name);

/** The time limit for one command. A commit runs the checks, which may take as long as the turn has. */
export const commandMilliseconds = ({ seconds }: Attempt): string =>
  `${Math.min(Math.ceil(seconds) * 1000, 2 ** 31 - 1)}`;

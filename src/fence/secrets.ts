// Which values are secrets. Output is masked by `plain` and by the fence, and a turn that holds one is refused.

import fs from 'node:fs';
import path from 'node:path';
import { parseEnv } from 'node:util';
import { listFolder, readText, statOrNothing } from '../base/files.js';
import { addSecret, findSecret, orNothing } from '../base/messages.js';
import { HOME, TURNS } from '../base/paths.js';
import { currentBranch, listDefaultBranches } from '../git/refs.js';
import { type Repo, records, tryGit } from '../git/repo.js';
import type { AgentId } from '../schema/agents.js';
import { WITHHOLD_ENV } from '../schema/config.js';
import type { Config } from '../schema/types.js';
import { matchesVariable } from './env.js';

/** Globs of the variables that each CLI needs for its own API. */
export const AGENT_KEYS: Record<AgentId, string[]> = {
  'claude-code': [
    'ANTHROPIC_*',
    '{,DISPUT_}CLAUDE_CODE_OAUTH_TOKEN',
    'AWS_BEARER_TOKEN_BEDROCK',
    'AWS_{,DEFAULT_}REGION',
  ],
  vibe: ['MISTRAL_API_KEY'],
  codex: ['OPENAI_API_KEY', 'CODEX_API_KEY', 'CODEX_ACCESS_TOKEN'],
  gemini: ['GEMINI_API_KEY', 'GOOGLE_API_KEY'],
  opencode: ['OPENCODE_API_KEY'],
};

type Variable = [name: string, value: string | undefined];

const SECRET_NAME = /(key|token|secret|pass(word|wd|phrase)?|_pwd|_pat|credential|salt)s?(_?\d+)?$/i;
const ENV_FILE = /^(\.env(rc|[.-].+)?|.+\.env)(?<!\.(example|sample|template|dist))$/i;

/** Whether it is made of words and numbers, as `us-east-1`, `MyShop` and `python3.12` are, and no generated key is. */
const isReadable = (value: string): boolean =>
  value
    .split(/[^A-Za-z\d]+/)
    .every((part) => part.length <= 4 || /^([A-Z]?[a-z]{2,16}(?![a-z])){0,4}\d{0,10}$|^[A-Z]{1,16}$/.test(part));

function isOrdinary(name: string, value: string): boolean {
  const isPath = /^(~|\.{0,2})\//.test(value);
  if (!SECRET_NAME.test(name)) return value.length < 8 || isPath || isReadable(value);
  if (isPath) return isReadable(value) || fs.existsSync(value);
  // A turn could not speak of `postgres` or `changeme`, and `${OTHER}` is not the value.
  return /^(.{0,5}|[a-z]{1,11}|\d{1,7}|\$\{?[A-Z_]+\}?)$/.test(value);
}

/** A URL is secret by its password, or by a generated part such as a webhook has. */
function readUrl(value: string): string[] {
  const { username, password, hostname, pathname, search } = new URL(value);
  const parts = [...(isOrdinary('password', password) ? [] : [password]), ...(isReadable(username) ? [] : [username])];
  const isElsewhere = hostname.includes('.') && hostname !== '127.0.0.1';
  const isSecret = (password && isElsewhere) || !isReadable(pathname + search);
  return isSecret ? [value, ...parts] : parts;
}

/** The parts of a variable's value that are secret. Output is read by the line, so each line of a long key counts. */
function readSecrets(name: string, value: string): string[] {
  if (/^[\w+.-]+:\/\/\S+$/.test(value) && URL.canParse(value)) return readUrl(value);
  const lines = value.split(/\r?\n|\\n/).map((line) => line.trim());
  return lines.filter((line) => !isOrdinary(lines.length > 1 ? '' : name, line));
}

function addAll(variables: Variable[], isPublic?: (value: string) => boolean): string[] {
  return variables.flatMap(([name, value = '']) =>
    readSecrets(name, value).map((secret) => {
      let known: boolean | undefined;
      addSecret(secret, { name, isPublic: isPublic && (() => (known ??= isPublic(secret))) });
      return secret;
    }),
  );
}

/** The `.env` files that git ignores. Of a folder that it ignores whole, and that may be huge, only the top is read. */
function listEnvFiles(home: Repo): string[] {
  // Git would walk every dispute's folder, even under a pathspec that excludes it.
  const folders = ['', HOME]
    .flatMap((top) => listFolder(path.join(home.root, top)).map((name) => path.join(top, name)))
    .filter((name) => name !== HOME && name !== TURNS && statOrNothing(path.join(home.root, name))?.isDirectory())
    .map((name) => `:(literal)${name}`);
  const query = ['ls-files', '-z', '--others', '--ignored', '--exclude-standard', '--directory', '--', ...folders];
  const inside = (folder: string) => (orNothing(() => fs.readdirSync(folder)) ?? []).map((name) => folder + name);
  return ['./', `${HOME}/`, ...records(tryGit(home, query).stdout, '\0')]
    .map((entry) => path.join(home.root, entry))
    .flatMap((entry) => (entry.endsWith('/') ? inside(entry) : entry))
    .filter((file) => ENV_FILE.test(path.basename(file)) && orNothing(() => fs.statSync(file))?.isFile());
}

/** Node's parser takes a BOM, and any lines without `=` above a variable, for a part of its name. */
const readEnvFile = (file: string): Variable[] =>
  Object.entries(parseEnv(readText(file))).map(([name, value]) => [name.replace(/^.*[^\w.-]/s, ''), value]);

/** A commit that is not pushed can still be amended away. A local default branch counts only where none is pushed. */
function isCommitted(home: Repo, value: string): boolean {
  const others = listDefaultBranches(home).filter((ref) => ref !== currentBranch(home));
  const branch = others.find((ref) => ref.startsWith('refs/remotes/origin/')) ?? others.at(-1);
  return !!branch && tryGit(home, ['grep', '-qF', '-f', '-', branch, '--'], { input: value }).code === 0;
}

/** Makes the agents' keys and the withheld variables known to `mask` and `findSecret`, and gives their values. */
export function listSecretVariables(globs: string[] = WITHHOLD_ENV): string[] {
  const watched = [...Object.values(AGENT_KEYS).flat(), ...globs];
  const suspects = Object.entries(process.env).filter(([name, value = '']) => readSecrets(name, value).length > 0);
  return addAll(suspects.filter(([name]) => matchesVariable(name, watched)));
}

/** The same for all that disput knows in this work tree: also the participants' `env`, and the `.env` files. */
export function listSecrets(home: Repo, { guardrails, participants }: Config): string[] {
  const envs = participants.flatMap((each) => [each, ...(each.fallback ?? [])]).map(({ env = [] }) => env);
  const kept = envs.flatMap((env) => (Array.isArray(env) ? env : []));
  const set = envs.flatMap((env) => (Array.isArray(env) ? [] : Object.entries(env)));
  return [
    ...listSecretVariables([...guardrails.withhold_env, ...kept]),
    ...addAll([...set, ...listEnvFiles(home).flatMap(readEnvFile)], (value) => isCommitted(home, value)),
  ];
}

/** Globs of the variables that somebody else's code does not get, whatever the config says. An agent keeps its own. */
export const listCredentialVariables = (): string[] => [
  ...WITHHOLD_ENV,
  ...Object.values(AGENT_KEYS).flat(),
  // A CI hands git its token through GIT_CONFIG_COUNT.
  ...['*SECRET*', 'CI_JOB_JWT*', 'GIT_CONFIG_COUNT', 'GIT_ASKPASS'],
  ...Object.keys(process.env).filter((name) => SECRET_NAME.test(name) || findSecret(process.env[name] ?? '')),
];

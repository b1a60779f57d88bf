import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import type { SandboxRuntimeConfig } from '@anthropic-ai/sandbox-runtime';
import { configSources } from '../../git/config-sources.js';
import { keyFolder, listKeyFiles } from '../key-files.js';
import type { FenceOptions } from '../types.js';
import { cannotStart } from './requirements.js';

const CREDENTIALS = [
  ...['.ssh', '.gnupg', '.netrc', '.git-credentials', '.pgpass', '.my.cnf', '.vault-token'],
  ...['.aws', '.azure', '.kube', '.oci', '.fly', '.wrangler', '.docker/config.json', '.pulumi/credentials.json'],
  ...['.terraformrc', '.terraform.d/credentials.tfrc.json', '.npmrc', '.pypirc', '.gem/credentials'],
  ...['.cargo/credentials', '.cargo/credentials.toml'],
];
const CREDENTIALS_IN_CONFIG = ['gcloud', 'gh', 'glab-cli', 'doctl', 'netlify', '.wrangler', 'git/credentials'];
const CREDENTIAL_VARIABLES = [
  ...['AWS_SHARED_CREDENTIALS_FILE', 'AWS_CONFIG_FILE', 'AZURE_CONFIG_DIR', 'CLOUDSDK_CONFIG'],
  ...['GOOGLE_APPLICATION_CREDENTIALS', 'KUBECONFIG', 'GH_CONFIG_DIR'],
];
/** The runner's commit runs the hooks that these hold, outside the sandbox. */
const HOOK_MANAGERS = /^(\.husky|\.githooks|\.?lefthook.*|\.pre-commit-config\.yaml|\.?simple-git-hooks\..*)$/;
/** sandbox-runtime opens these unasked. */
const OPENED_BY_RUNTIME = ['/tmp/claude', '~/.npm/_logs', '~/.claude/debug'];

export const isWithin = (folder: string, file: string): boolean => `${file}/`.startsWith(path.join(folder, '/'));

const existing = (files: string[]) => files.filter((file) => fs.existsSync(file)).map((file) => fs.realpathSync(file));

/** A variable that the program keeps names a credential that it may read: its own API's. */
function credentials(env: NodeJS.ProcessEnv): string[] {
  const configs = ['~/.config', process.env.XDG_CONFIG_HOME].filter(Boolean);
  return [
    ...CREDENTIALS.map((name) => `~/${name}`),
    ...configs.flatMap((folder) => CREDENTIALS_IN_CONFIG.map((name) => `${folder}/${name}`)),
    ...CREDENTIAL_VARIABLES.flatMap((name) => (env[name] ? [] : (process.env[name] ?? '').split(':'))).filter(Boolean),
  ];
}

/**
 * What the sandbox allows. All of the git directory is read-only: `commondir`, `config.worktree` or a submodule's
 * config would each let a program choose what the runner's git executes.
 */
export function sandboxSettings(options: FenceOptions, shared: string): SandboxRuntimeConfig {
  const { place, guardrails, needs, env = {} } = options;
  const lists = typeof guardrails.sandbox === 'object' ? guardrails.sandbox : {};
  const absolute = (file: string) => path.resolve(place.root, file.replace(/^~(?=\/|$)/, os.homedir));

  // A path in the work tree is open already, and the program could have made it a link to anywhere.
  const writes = [...(needs?.writes ?? []), ...(lists.allow_write ?? [])]
    .map((file) => absolute(file.replace(/\/\*\*$/, '')))
    .filter((file) => !isWithin(place.root, file));
  // On Linux sandbox-runtime takes such a path for a pattern, and silently drops it.
  const pattern = [place.root, place.commonDir, ...writes].find((file) => /[*?[\]]/.test(file));
  if (pattern) throw cannotStart(`it cannot open a path with * ? [ or ]: ${pattern}`, 'use a plain path');
  // Only what exists can be opened, and a CLI's first run has yet to create its folder.
  for (const file of writes) if (!fs.existsSync(file) && !path.extname(file)) fs.mkdirSync(file, { recursive: true });
  const allowWrite = existing([place.root, shared, ...writes]);

  const { files, hookFolders } = configSources(place.root);
  const managers = fs.readdirSync(place.root).filter((name) => HOOK_MANAGERS.test(name));
  const git = ['.git', place.gitDir, place.commonDir, ...files, ...hookFolders, ...managers];
  const unasked = existing(OPENED_BY_RUNTIME.map(absolute)).filter(
    (folder) => !allowWrite.some((open) => isWithin(open, folder) || isWithin(folder, open)),
  );
  return {
    network: { allowedDomains: [...(needs?.domains ?? []), ...(lists.allow_domains ?? [])], deniedDomains: [] },
    filesystem: {
      allowWrite,
      // For a denied path that does not exist, bubblewrap would create a placeholder.
      denyWrite: [...existing(git.map(absolute)).filter((file) => !isWithin(file, place.root)), ...unasked],
      denyRead: [...credentials(env), keyFolder(), ...listKeyFiles(place), ...(lists.deny_read ?? [])].map(absolute),
    },
  };
}

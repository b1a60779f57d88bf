import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import type { SandboxRuntimeConfig } from '@anthropic-ai/sandbox-runtime';
import { listFolder } from '../../base/files.js';
import { configSources } from '../../git/config-sources.js';
import { readSeatLabel } from '../../record/seat.js';
import { keyFolder, listKeyFiles } from '../key-files.js';
import type { FenceOptions, Place } from '../types.js';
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
/** In an agent CLI's own folder, what it would obey the next time that the person starts it. */
const CLI_SETTINGS =
  /^(settings.*|.*config\.toml|opencode\.jsonc?|\.env|.*\.md|hooks.*|trusted.*|policies|(plugin|skill|agent|command|extension|rule|tool)s?)$/;
const CLI_CONVERSATIONS = /^(projects|sessions|history.*|file-history|logs)$/;
const CLI_FOLDERS = [
  '.claude',
  '.claude.json',
  '.codex',
  '.gemini',
  '.vibe',
  '.config/opencode',
  '.local/share/opencode',
];
const CLI_FOLDER_VARIABLES = ['CLAUDE_CONFIG_DIR', 'CODEX_HOME', 'VIBE_HOME'];
const SHELL_FILES = /^\.(env|(bash_|z)?profile|(ba|z)shrc|zshenv|.*_history)$/;
/** sandbox-runtime opens these unasked. */
const OPENED_BY_RUNTIME = ['/tmp/claude', '~/.npm/_logs', '~/.claude/debug'];

export const isWithin = (folder: string, file: string): boolean => `${file}/`.startsWith(path.join(folder, '/'));

const existing = (files: string[]) => files.filter((file) => fs.existsSync(file)).map((file) => fs.realpathSync(file));

const entriesOf = (folders: string[], names: RegExp) =>
  folders.flatMap((folder) => listFolder(folder).flatMap((name) => (names.test(name) ? path.join(folder, name) : [])));

/**
 * What somebody else's code may not read besides: the person's work trees and git directory, the other seats, and the
 * files that hold keys. `own` are the folders of the agent CLI that runs. The seat borrows the objects, which stay open.
 */
function hideFromStranger(seat: Place, origins: string[], own: string[], runtime: string) {
  const objects = fs.readFileSync(path.join(seat.gitDir, 'objects/info/alternates'), 'utf8').trimEnd();
  const gitDir = path.dirname(objects);
  // A seat is `seats/REPOSITORY/SEAT/tree/PROJECT`, and its config includes a file in `SEAT/private`.
  const folder = path.resolve(seat.root, '../..');
  const clis = [
    ...CLI_FOLDERS.map((name) => path.join(os.homedir(), name)),
    ...CLI_FOLDER_VARIABLES.flatMap((name) => process.env[name] || []),
  ].filter((each) => !own.includes(each));
  const secrets = [...clis, path.dirname(keyFolder()), ...entriesOf([os.homedir()], SHELL_FILES)];
  // Node, disput and the sandbox's own helper may be installed in a work tree.
  const programs = existing([
    process.execPath,
    path.resolve(runtime, '../..'),
    ...existing([process.argv[1] ?? '']).map(path.dirname),
  ]);
  return {
    deny: existing([
      ...origins,
      gitDir,
      path.resolve(folder, '../..'),
      ...secrets,
      ...entriesOf(own, CLI_CONVERSATIONS),
    ]),
    allow: [
      ...existing([path.join(folder, 'private'), objects, path.join(gitDir, 'lfs/objects')]),
      ...['modules', 'worktrees/*/modules'].map((modules) => path.join(gitDir, modules, '**/objects')),
      ...programs.filter((program) => !origins.includes(program)),
    ],
  };
}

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
export function sandboxSettings(options: FenceOptions, shared: string, runtime: string): SandboxRuntimeConfig {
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
  const label = readSeatLabel(place);
  const hidden = label?.untrusted ? hideFromStranger(place, label.origins, needs?.writes ?? [], runtime) : undefined;
  // Claude Code's MCP servers are in a file that it also uses for its state.
  const settings = [...entriesOf(needs?.writes ?? [], CLI_SETTINGS), ...(hidden ? ['~/.claude.json'] : [])];
  const readOnly = existing([...git, ...settings].map(absolute));
  return {
    network: { allowedDomains: [...(needs?.domains ?? []), ...(lists.allow_domains ?? [])], deniedDomains: [] },
    filesystem: {
      allowWrite,
      // For a denied path that does not exist, bubblewrap would create a placeholder.
      denyWrite: [...readOnly.filter((file) => !isWithin(file, place.root)), ...unasked],
      denyRead: [
        ...credentials(env),
        keyFolder(),
        ...listKeyFiles(place),
        ...(hidden?.deny ?? []),
        ...(lists.deny_read ?? []),
      ].map(absolute),
      allowRead: hidden?.allow,
    },
  };
}

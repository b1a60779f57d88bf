// Runs a fenced program under sandbox-runtime: what that needs, what it allows, and the run.

import fs from 'node:fs';
import { createRequire } from 'node:module';
import os from 'node:os';
import path from 'node:path';
import type { SandboxRuntimeConfig } from '@anthropic-ai/sandbox-runtime';
import spawn from 'cross-spawn';
import { listFolder, mayAccess } from '../base/files.js';
import { Failure, shellQuote } from '../base/messages.js';
import { configSources } from '../git/config.js';
import { readSeatLabel } from '../record/layout.js';
import { DEFAULT_PATH, keyFolder, listKeyFiles, programFinder } from './env.js';
import { platform } from './platform/index.js';
import { type Job, type JobResult, supervise } from './supervise.js';
import type { FenceOptions, Mark, Place } from './types.js';

/**
 * Where the installed build tools keep their caches, without which even `go test` fails in a sandbox. Each has the
 * variable that moves it, if it can start empty. The folder of all caches is not among them, since it holds the seats.
 */
export function listCaches(env: NodeJS.ProcessEnv): { folder: string; variable?: string }[] {
  const home = env.HOME ?? os.homedir();
  const xdg = env.XDG_CACHE_HOME || path.join(home, '.cache');
  const native = os.type() === 'Darwin' ? path.join(home, 'Library/Caches') : xdg;
  const cargo = env.CARGO_HOME || path.join(home, '.cargo');
  const caches: [program: string, folder: string, variable?: string][] = [
    ['npm', path.join(home, '.npm'), 'npm_config_cache'],
    ['go', path.join(native, 'go-build'), 'GOCACHE'],
    ['go', path.join(env.GOPATH?.split(':')[0] || path.join(home, 'go'), 'pkg')],
    ['uv', path.join(xdg, 'uv'), 'UV_CACHE_DIR'],
    ['cargo', path.join(cargo, 'registry')],
    ['cargo', path.join(cargo, 'git')],
    ['mvn', path.join(home, '.m2/repository')],
  ];
  const isInstalled = programFinder('/', env.PATH ?? DEFAULT_PATH);
  return caches
    .filter(([program]) => isInstalled(program))
    .map(([, folder, variable]) => ({ folder: (variable && env[variable]) || folder, variable }));
}

const RUNTIME = '@anthropic-ai/sandbox-runtime';
const ALLOW_NAMESPACES = 'install bubblewrap, socat and ripgrep, and allow unprivileged user namespaces';

const cannotStart = (why: string, fix = ALLOW_NAMESPACES): Failure =>
  new Failure(
    `the sandbox cannot start: ${why}`,
    `${fix}\nor do without: for --branch and --pr a person adds --no-sandbox; else set guardrails.sandbox to false in .disput/config.yaml`,
  );

function resolveRuntime(): string {
  // The hooks run from a copy under the git directory, with no node_modules beside it.
  const installed = process.env.DISPUT_PACKAGE;
  try {
    const from = installed
      ? path.join(fs.realpathSync(installed), 'package.json')
      : fs.realpathSync(process.argv[1] ?? '');
    return createRequire(from).resolve(`${RUNTIME}/dist/cli.js`);
  } catch {
    throw cannotStart(
      `${RUNTIME} is not installed`,
      'install disput again with its dependencies and run `disput init`',
    );
  }
}

/** The path of sandbox-runtime's command line, if it and the programs that it calls are installed. */
function findRuntime(searchPath: string): string {
  const installed = programFinder('/', searchPath);
  const missing = Object.entries(platform.sandbox.packages)
    .filter(([program]) => !installed(program))
    .map(([, name]) => name);
  if (missing.length) {
    throw cannotStart(
      `it needs ${missing.join(', ')}`,
      `on Debian or Ubuntu, run \`apt install ${missing.join(' ')}\``,
    );
  }
  return resolveRuntime();
}

export function checkSandbox(): void {
  findRuntime(process.env.PATH ?? DEFAULT_PATH);
  const [program, ...args] = platform.sandbox.probe ?? [];
  const tried = program && spawn.sync(program, args, { encoding: 'utf8' });
  if (tried && tried.status !== 0) throw cannotStart(tried.error?.message ?? tried.stderr.trim());
}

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
export const HOOK_MANAGERS = /^(\.husky|\.githooks|\.?lefthook.*|\.pre-commit-config\.yaml|\.?simple-git-hooks\..*)$/;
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
function sandboxSettings(options: FenceOptions, shared: string, runtime: string): SandboxRuntimeConfig {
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
  // The other seats, and what `setup` made, have copies of what `deny_read` names.
  const pool = label && !hidden && lists.deny_read?.length ? [path.resolve(place.root, '../../..')] : [];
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
        ...(hidden?.deny ?? pool),
        ...(lists.deny_read ?? []),
      ].map(absolute),
      allowRead: hidden?.allow ?? pool.map(() => path.resolve(place.root, '../../private')),
    },
  };
}

const ALLOWED_HOSTS = 'in allow_domains, write example.com, *.example.com or example.com:443';

interface Folders {
  /** For sandbox-runtime's sockets, whose paths are limited to 107 bytes. */
  host: string;
  /** The part of `host` that the program can write to. */
  shared: string;
}

export function sandboxFolders({ id }: Mark): Folders {
  const host = path.join(os.tmpdir(), `disput-${id}`);
  return { host, shared: path.join(host, 'shared') };
}

/** A sandbox around this process binds its children too, and a second one could not open its sockets. */
export const isSandboxed = ({ gitDir }: Place): boolean =>
  process.env.SANDBOX_RUNTIME === '1' && !mayAccess(gitDir, 'W_OK');

/** Loopback is the sandbox's own, so a name for it skips the proxy unless it is allowed: then it means the machine's. */
function direct(allowed: string[]): string {
  const hosts = allowed.map((domain) => domain.replace(/:\d+$/, '').replace(/^\[|\]$/g, ''));
  return ['localhost', '127.0.0.1', '::1'].filter((host) => !hosts.includes(host)).join(',');
}

/** The script that runs inside. It leaves two files, since sandbox-runtime exits 1 if it fails and 0 if it is ended. */
function entry({ cwd, command, env }: Job, shared: string, { network, filesystem }: SandboxRuntimeConfig): string {
  const noProxy = direct(network.allowedDomains);
  const { PATH, NODE_OPTIONS } = env;
  const variables: NodeJS.ProcessEnv = {
    PATH,
    NODE_OPTIONS,
    TMPDIR: `${shared}/tmp`,
    NO_PROXY: noProxy,
    no_proxy: noProxy,
  };
  // zsh writes a here-document to /tmp, whatever TMPDIR says.
  variables.TMPPREFIX = `${shared}/tmp/zsh`;
  // A cache that is not open starts empty.
  for (const { folder, variable } of listCaches(env))
    if (variable && !filesystem.allowWrite.some((open) => isWithin(open, folder)))
      variables[variable] = `${shared}/${variable}`;
  return [
    platform.sandbox.prelude,
    ...Object.entries(variables).map(([name, value]) =>
      value === undefined ? '' : `export ${name}=${shellQuote(value)}`,
    ),
    `cd ${shellQuote(cwd)} && : >${shellQuote(`${shared}/started`)} || exit`,
    `(exec ${command.map(shellQuote).join(' ')})`,
    `code=$?; : >${shellQuote(`${shared}/ended`)}; exit $code\n`,
  ].join('\n');
}

/**
 * Runs a job under sandbox-runtime's command line, itself inside the fence, so that its proxy ends with the call.
 * It starts in a folder that the program cannot write to: in another it would put placeholders for `.bashrc` and a dozen more.
 */
export async function superviseInSandbox(job: Job & FenceOptions, { host, shared }: Folders): Promise<JobResult> {
  const [scratch] = job.folders;
  // What sandbox-runtime itself executes is outside the sandbox, so it must not come from the work tree.
  const hostPath = (job.env.PATH ?? '')
    .split(':')
    .filter((folder) => path.isAbsolute(folder) && !isWithin(job.cwd, folder) && !isWithin(scratch, folder))
    .join(':');
  const runtime = findRuntime(hostPath);
  fs.mkdirSync(host, { mode: 0o700 });
  fs.mkdirSync(path.join(shared, 'tmp'), { recursive: true });
  const settings = sandboxSettings(job, shared, runtime);
  fs.writeFileSync(path.join(host, 'sandbox.json'), JSON.stringify(settings));
  const script = path.join(scratch, 'entry.sh');
  fs.writeFileSync(script, entry(job, shared, settings));

  const result = await supervise({
    ...job,
    cwd: host,
    env: { ...job.env, PATH: hostPath, NODE_OPTIONS: undefined, TMPDIR: host },
    command: [process.execPath, runtime, '--settings', 'sandbox.json', '-c', `exec /bin/sh ${shellQuote(script)}`],
  });
  const left = (name: string) => fs.existsSync(path.join(shared, name));
  if (left('ended')) return result;
  if (left('started') || result.code === null) return { ...result, code: null };
  const why = result.tail.trim();
  throw why.includes('allowedDomains')
    ? cannotStart(`a host is invalid among ${settings.network.allowedDomains.join(', ')}`, ALLOWED_HOSTS)
    : cannotStart(why);
}

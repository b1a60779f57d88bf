import { invalid, type Parsed, type Problem, type Source, textOf } from '../base/messages.js';
import type { ConfigFile } from './config.generated.js';
import type { Config, Limits } from './types.js';
import { validateConfig } from './validators.js';
import { type Dialect, explain, nearest, newerFormat, type Path, readYaml, type Yaml } from './yaml.js';

export const LIMITS: Limits = { turns: 20, rounds: 3, attempts: 3, turn_seconds: 1800, wait_seconds: 21600 };

/** What `init` writes for `limits.revisions`. An absent one means no limit. */
export const REVISIONS = 4;

/** Deploy and publish commands: what an absent `deny_commands` means. */
const DENY_COMMANDS = [
  ...['npm publish', 'npm unpublish', 'pnpm publish', 'yarn publish', 'yarn npm publish', 'cargo publish'],
  ...['twine upload', 'uv publish', 'poetry publish', 'gem push', 'mvn deploy', 'docker push'],
  ...['gh release', 'gh pr merge', 'gh workflow run'],
  ...['terraform apply', 'terraform destroy', 'tofu apply', 'tofu destroy', 'pulumi up', 'pulumi destroy'],
  ...['kubectl apply', 'kubectl delete', 'helm install', 'helm upgrade', 'helm uninstall'],
  ...['cdk deploy', 'serverless deploy', 'vercel deploy', 'netlify deploy', 'wrangler deploy'],
  ...['fly deploy', 'flyctl deploy', 'firebase deploy', 'gcloud app deploy', 'gcloud run deploy'],
];

/** Cloud, forge, registry and database credentials: what an absent `withhold_env` means. */
export const WITHHOLD_ENV = [
  ...['AWS_*', 'AZURE_*', 'ARM_CLIENT_*', 'GOOGLE_APPLICATION_CREDENTIALS', 'CLOUDSDK_AUTH_*', 'CLOUDFLARE_*'],
  ...['DIGITALOCEAN_*', 'HEROKU_API_KEY', 'VERCEL_TOKEN', 'NETLIFY_AUTH_TOKEN', 'FLY_API_TOKEN'],
  ...['KUBECONFIG', 'VAULT_TOKEN', 'TF_TOKEN_*', 'PULUMI_ACCESS_TOKEN'],
  ...['GH_TOKEN', 'GH_ENTERPRISE_TOKEN', 'GITHUB_TOKEN', 'GITLAB_TOKEN', 'CI_JOB_TOKEN', 'SSH_AUTH_SOCK'],
  ...['NPM_TOKEN', 'NODE_AUTH_TOKEN', 'TWINE_*', 'PYPI_TOKEN', 'CARGO_REGISTRY_TOKEN', 'DOCKER_PASSWORD'],
  ...['*DATABASE_URL', 'PGPASSWORD', 'MYSQL_PWD', 'MONGODB_URI', 'REDIS_URL', 'PROD*'],
];

/** What `init` writes. An absent `protected_paths` means none. */
export const PROTECTED_PATHS = [
  ...['.github/workflows/**', '.github/actions/**', '.gitlab-ci.yml', '.circleci/**', '.ci/**', 'Jenkinsfile'],
  ...['.husky/**', '.githooks/**', '{,.}lefthook*.{yml,yaml,toml,json}', '.lefthook/**', '.pre-commit-config.yaml'],
  ...['{,.}simple-git-hooks.*', '**/.env', '**/.env.*', '!**/.env*.{example,sample,template,dist}'],
  ...['**/AGENTS.md', '**/CLAUDE.md', '**/GEMINI.md', '.mcp.json', 'opencode.{json,jsonc}'],
  ...['.claude/**', '.vibe/**', '.codex/**', '.gemini/**', '.opencode/**', '.agents/**'],
];

const RESERVED = ['user', 'done'];
const ONE_PROGRAM = 'write exactly one of "agent", "command" and "acp", such as `agent: codex`';
const asIs = (value: string) => value;
const lower = (value: string) => value.trim().toLowerCase();
const DIALECT: Dialect = {
  text: {
    ...{ role: lower, order: lower, agent: lower, effort: lower, instructions: (value: string) => value.trim() },
    ...{ command: asIs, args: asIs, env: asIs, model: asIs, acp: asIs, checks: asIs, run: asIs, setup: asIs },
  },
  optional: ['limits', 'guardrails', 'on_stop', 'protected_paths', 'review'],
  named: ['roles', 'participants.env'],
};

function withDefaults(written: ConfigFile): Config {
  return {
    ...written,
    roles: Object.fromEntries(Object.entries(written.roles).filter(([name]) => !name.startsWith('x-'))),
    order: written.order ?? 'rotation',
    checks: (written.checks ?? []).map((check) => (typeof check === 'string' ? { run: check } : check)),
    setup: written.setup ?? [],
    limits: { ...LIMITS, ...written.limits },
    guardrails: {
      protected_paths: [],
      deny_commands: DENY_COMMANDS,
      withhold_env: WITHHOLD_ENV,
      sandbox: false,
      between_disputes: true,
      ...written.guardrails,
    },
  };
}

/** What the schema cannot say. */
function* inconsistencies({ participants, roles, user_keys }: Config, yaml: Yaml): Generator<Problem> {
  const at = (path: Path, message: string, fix: string) => invalid(yaml.file, yaml.lineOf(...path), message, fix);
  const roleNames = Object.keys(roles);
  for (const [name, role] of Object.entries(roles)) {
    if (RESERVED.includes(name)) yield at(['roles', name], `the name "${name}" is reserved`, 'rename the role');
    if (Boolean(role.writes) === Boolean(role.approves)) {
      const fix = 'give it either `writes: ["**"]` or `approves: true`';
      yield at(['roles', name], `the role "${name}" must either write or approve`, fix);
    }
  }
  for (const [index, { name, role, agent, command, acp, fallback = [], key, parts }] of participants.entries()) {
    const path = ['participants', index];
    if (RESERVED.includes(name)) yield at(path, `the name "${name}" is reserved`, 'rename the participant');
    if (participants.findIndex((other) => other.name === name) < index) {
      yield at(path, `two participants are named "${name}"`, 'rename one');
    }
    if (!roleNames.includes(role)) {
      const fix = `define it under "roles"${roleNames.length ? `, or write "${nearest(role, roleNames)}"` : ''}`;
      yield at([...path, 'role'], `${name} has the unknown role "${role}"`, fix);
    }
    if ([agent, command, acp].filter(Boolean).length !== 1) {
      yield at(path, `${name} needs either "agent" or "command"`, ONE_PROGRAM);
    }
    if (fallback.length && (agent === 'human' || agent === 'manual')) {
      yield at([...path, 'fallback'], `${name} plays by hand, so no fallback would ever play`, 'remove it');
    }
    for (const [place, { agent, command, acp, model, effort, args, env }] of fallback.entries()) {
      // With no program of its own, it is the same one with other settings.
      const programs = [agent, command, acp].filter(Boolean).length;
      if (programs === 1 || (programs === 0 && (model || effort || args || env))) continue;
      yield at([...path, 'fallback', place], `a fallback of ${name} needs either "agent" or "command"`, ONE_PROGRAM);
    }
    if (parts && roles[role]?.writes) {
      yield at([...path, 'parts'], `${name} writes, and only an approver reads in parts`, 'remove it');
    }
    if (key && !user_keys?.length) {
      const fix = 'add `user_keys: ["ssh-ed25519 AAAA..."]` with your own public key';
      yield at([...path, 'key'], `${name} has a key, but without "user_keys" anyone could replace it`, fix);
    }
  }
  if (!participants.some(({ role }) => roles[role]?.approves)) {
    yield at(['participants'], 'no participant approves', 'add one whose role has "approves"');
  }
}

type GlobList = [Path, string[] | undefined];

function listGlobs({ roles, checks, guardrails, gate, review, participants }: Config): GlobList[] {
  return [
    ...Object.entries(roles).map(([name, { writes }]): GlobList => [['roles', name, 'writes'], writes]),
    ...checks.map(({ paths }, index): GlobList => [['checks', index, 'paths'], paths]),
    ...participants.map(({ env }, index): GlobList => [['participants', index, 'env'], Array.isArray(env) ? env : []]),
    [['guardrails', 'protected_paths'], guardrails.protected_paths],
    [['guardrails', 'withhold_env'], guardrails.withhold_env],
    [['gate', 'exempt'], gate?.exempt],
    [['review', 'ignore'], review?.ignore],
  ];
}

/** Matching is always quick, but picomatch takes minutes to read a glob with thousands of nested brackets. */
function* hugeGlobs(config: Config, yaml: Yaml): Generator<Problem> {
  const fix = 'split it: a glob has at most 30,000 characters, 20 "(", and 300 "[" or "{"';
  for (const [path, globs = []] of listGlobs(config)) {
    for (const [index, glob] of globs.entries()) {
      if (glob.length <= 30_000 && glob.split('(').length <= 21 && glob.split(/[[{]/).length <= 301) continue;
      yield invalid(yaml.file, yaml.lineOf(...path, index), `the glob "${glob.slice(0, 40)}…" is too large`, fix);
    }
  }
}

export function readConfig(source: Source): Parsed<Config> {
  const text = textOf(source);
  if (text.value === undefined) return { problems: text.problems };
  const { value: yaml, problems: unreadable } = readYaml(source.file, text.value, DIALECT);
  if (!yaml) return { problems: unreadable };
  const newer = newerFormat(yaml);
  if (newer) return { problems: [newer] };
  if (!validateConfig(yaml.data)) return { problems: [...yaml.slips, ...explain(yaml, validateConfig.errors ?? [])] };
  const config = withDefaults(yaml.data as ConfigFile);
  const problems = [...yaml.slips, ...inconsistencies(config, yaml), ...hugeGlobs(config, yaml)];
  return problems.length ? { problems } : { value: config, problems: [] };
}

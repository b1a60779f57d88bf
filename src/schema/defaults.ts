import type { Limits } from './types.js';

export const LIMITS: Limits = { turns: 20, rounds: 3, attempts: 3, turn_seconds: 1800, wait_seconds: 21600 };

/** What `init` writes for `limits.revisions`. An absent one means no limit. */
export const REVISIONS = 4;

/** Deploy and publish commands: what an absent `deny_commands` means. */
export const DENY_COMMANDS = [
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

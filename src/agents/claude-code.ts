import path from 'node:path';
import { loadJson } from '../base/files.js';
import { shellQuote } from '../base/messages.js';
import { AGENT_KEYS } from '../fence/secrets.js';
import { type AgentEvent, type Attempt, jsonLines, lineAdapter } from './adapter.js';
import { action, apiFailure, conversationId, guessFailure, output, retried, sum, used } from './events.js';
import {
  chosen,
  commandMilliseconds,
  denied,
  hostOf,
  inHome,
  option,
  scratchFile,
  writeProfileCleaner,
} from './shared.js';

interface Block {
  text?: string;
  name?: string;
  input?: Record<string, unknown>;
  content?: string | Block[];
}

interface Line {
  type: string;
  subtype?: string;
  message?: { content?: string | Block[] };
  model?: string;
  session_id?: string;
  rate_limit_info?: { status: string; resetsAt?: number; isUsingOverage?: boolean };
  error?: string;
  error_status?: number | null;
  attempt: number;
  retry_delay_ms: number;
  is_error?: boolean;
  api_error_status?: number | null;
  terminal_reason?: string;
  result?: string;
  total_cost_usd?: number;
  /** By model, subagents included. */
  modelUsage?: Record<string, Record<string, number>>;
}

function blocks(content: string | Block[] = []): AgentEvent[] {
  if (typeof content === 'string') return output(content);
  return content.flatMap((block) =>
    block.name ? action(block.name, block.input) : blocks(block.text ?? block.content),
  );
}

/** It retries for three minutes. The first two retries are left to it: they renew a token, or outlast a short limit. */
function retry({ attempt, retry_delay_ms, error_status, error }: Line): AgentEvent[] {
  const detail = `${error} (${error_status ?? 'no response'})`;
  if (error === 'cloud_credential_error') return [{ kind: 'login', detail }];
  if (attempt < 3 && retry_delay_ms < 30_000) return output(`retrying after ${detail}`);
  // No status means that no response came.
  const failure = apiFailure(error_status ?? 503, detail, Math.ceil(retry_delay_ms / 1000));
  return [failure.kind === 'outage' && retry_delay_ms < 30_000 ? retried(failure) : failure];
}

/** A subscription's limit. `overageStatus` can say "rejected" on healthy calls, and paid overage goes on past the limit. */
function quota({ status, resetsAt, isUsingOverage }: NonNullable<Line['rate_limit_info']>): AgentEvent[] {
  if (status !== 'rejected' || isUsingOverage) return [];
  const detail = "the subscription's usage limit is reached";
  return [{ kind: 'limit', detail, lasting: true, resetsAt: Number(resetsAt) * 1000 || undefined }];
}

/** A failed API call ends with `subtype: success` too: only `is_error` tells. */
function result(line: Line): AgentEvent[] {
  const total = (...names: string[]) =>
    sum(...Object.values(line.modelUsage ?? {}).flatMap((each) => names.map((name) => each[name])));
  const read = total('inputTokens', 'cacheReadInputTokens', 'cacheCreationInputTokens');
  const usage = used(read, total('outputTokens'), line.total_cost_usd);
  if (!line.is_error) return [usage, { kind: 'finished' }];
  const detail = line.result ?? `${line.subtype}`;
  const hasNoResponse = !line.api_error_status && line.terminal_reason === 'api_error';
  return [usage, hasNoResponse ? guessFailure(detail) : apiFailure(line.api_error_status, detail)];
}

const configFolder = (env: NodeJS.ProcessEnv) => env.CLAUDE_CONFIG_DIR ?? inHome(env, '.claude');

/** The cloud may be chosen by a variable, or by `env` in the user's settings. */
function usesCloud(env: NodeJS.ProcessEnv, cloud: 'BEDROCK' | 'VERTEX'): boolean {
  const settings = loadJson<{ env?: NodeJS.ProcessEnv }>(path.join(configFolder(env), 'settings.json'));
  return /^(1|true|yes|on)$/i.test({ ...env, ...settings?.env }[`CLAUDE_CODE_USE_${cloud}`] ?? '');
}

function cloudLogin(env: NodeJS.ProcessEnv): RegExp | undefined {
  if (usesCloud(env, 'VERTEX')) return /^GOOGLE_APPLICATION_CREDENTIALS$/;
  return usesCloud(env, 'BEDROCK') && !env.AWS_BEARER_TOKEN_BEDROCK ? /^AWS_/ : undefined;
}

/** It asks before writing a tool's settings, such as `.npmrc`, whatever a rule allows. Its own and git's stay refused. */
const dotFilesHook = (root: string) => String.raw`
const { tool_input } = JSON.parse(require('node:fs').readFileSync(0, 'utf8'));
const file = require('node:path').relative(${JSON.stringify(root)}, String(tool_input.file_path));
const isTools = /(^|\/)\./.test(file) && !/(^|\/)\.(\.|git|claude|claude\.json|mcp\.json|env.*)(\/|$)/i.test(file);
const hookSpecificOutput = { hookEventName: 'PermissionRequest', decision: { behavior: 'allow' } };
if (isTools) console.log(JSON.stringify({ hookSpecificOutput }));
`;

/** Hooks that allow each tool that would ask. The rules that deny or ask, the user's and ours, still come first. */
function writeHooks(attempt: Attempt) {
  const allow = JSON.stringify({ hookSpecificOutput: { hookEventName: 'PreToolUse', permissionDecision: 'allow' } });
  const script = scratchFile(attempt, 'dot-files.cjs', dotFilesHook(attempt.root));
  const hook = (matcher: string, command: string) => [{ matcher, hooks: [{ type: 'command', command }] }];
  return {
    PreToolUse: hook('*', `cat >/dev/null; echo ${shellQuote(allow)}`),
    PermissionRequest: hook('Write|Edit', [process.execPath, script].map(shellQuote).join(' ')),
  };
}

/** Nothing of the project's, and none of the tools that list other sessions or write to them. */
const AS_APPROVER = [
  ...['--setting-sources', 'user', '--strict-mcp-config'],
  '--tools=Bash,Read,Edit,Write,Glob,Grep,WebFetch,WebSearch,Skill',
];

/** It removes its token from its shell's variables, so a disput that it starts gets the token under another name or not at all. */
const TOKEN_FOR_DISPUT = 'DISPUT_CLAUDE_CODE_OAUTH_TOKEN';

const explainLogin = (detail: string) =>
  process.env.CLAUDECODE
    ? `${detail} (Claude Code keeps CLAUDE_CODE_OAUTH_TOKEN from its commands: if you use one, set ${TOKEN_FOR_DISPUT} to it too)`
    : detail;

export const claudeCode = lineAdapter({
  program: 'claude',
  tested: '2.1.358',
  install: 'npm install --global @anthropic-ai/claude-code',
  login: 'claude auth login',
  keys: AGENT_KEYS['claude-code'],
  cloudLogin,
  commits: true,
  reportsCost: true,
  tellsTotal: true,
  inlinesFiles: true,
  needs: (env) => ({
    domains: ['api.anthropic.com', 'platform.claude.com', ...hostOf(env.ANTHROPIC_BASE_URL)],
    writes: env.CLAUDE_CONFIG_DIR ? [env.CLAUDE_CONFIG_DIR] : [inHome(env, '.claude'), inHome(env, '.claude.json')],
  }),
  launch(attempt) {
    // `--dangerously-skip-permissions` fails as root, and `dontAsk` refuses without asking the hooks. With `--print`,
    // what is still left to ask is refused.
    const permissions = {
      allow: ['Bash', 'Read', 'Edit', 'Write', 'NotebookEdit', 'WebFetch', 'WebSearch', 'Skill'],
      deny: denied(attempt).map((command) => `Bash(${command}:*)`),
    };
    const hooks = writeHooks(attempt);
    const settings = scratchFile(attempt, 'settings.json', JSON.stringify({ permissions, hooks }));
    const milliseconds = commandMilliseconds(attempt);
    const { env, role, participant, conversation } = attempt;
    const headless = ['--print', '--output-format', 'stream-json', '--verbose'];
    return {
      args: [
        ...[...headless, '--permission-mode', 'acceptEdits', '--settings', settings],
        ...(role.approves ? AS_APPROVER : []),
        ...option('--effort', participant.effort),
        ...option('--resume', conversation.id),
        ...chosen(attempt),
      ],
      env: {
        CLAUDE_CODE_OAUTH_TOKEN: env.CLAUDE_CODE_OAUTH_TOKEN ?? env[TOKEN_FOR_DISPUT],
        [TOKEN_FOR_DISPUT]: undefined,
        // The variable would win over the option.
        ...(participant.effort && { CLAUDE_CODE_EFFORT_LEVEL: undefined }),
        // With a command in the background it stays alive for many minutes after the model has stopped.
        CLAUDE_CODE_DISABLE_BACKGROUND_TASKS: '1',
        BASH_DEFAULT_TIMEOUT_MS: milliseconds,
        BASH_MAX_TIMEOUT_MS: milliseconds,
        // It runs before each command, after the profile.
        CLAUDE_ENV_FILE: writeProfileCleaner(attempt, env.CLAUDE_ENV_FILE),
      },
      stdin: attempt.prompt,
    };
  },
  read: jsonLines<Line>((line) => {
    if (line.subtype === 'api_retry') return retry(line);
    if (line.subtype === 'init' && line.model)
      return [{ kind: 'model', text: line.model }, ...conversationId(line.session_id)];
    if (line.rate_limit_info) return quota(line.rate_limit_info);
    if (line.type === 'result') return result(line);
    const said = blocks(line.message?.content);
    // Neither has a status of its own: no request is made without a login, and an empty balance is a 400.
    const detail = said.map((event) => ('text' in event ? event.text : '')).join(' ');
    if (line.error === 'authentication_failed' || line.error === 'cloud_credential_error')
      return [{ kind: 'login', detail: explainLogin(detail) }];
    if (line.error === 'billing_error') return [{ kind: 'limit', detail, lasting: true }];
    return line.type === 'assistant' && !line.error ? [{ kind: 'answered' }, ...said] : said;
  }),
});

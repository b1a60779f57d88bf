import fs from 'node:fs';
import path from 'node:path';
import { listFolder, remove } from '../base/files.js';
import { Failure } from '../base/messages.js';
import { AGENT_KEYS } from '../fence/secrets.js';
import { type AgentEvent, type Attempt, type Invocation, jsonLines, lineAdapter } from './adapter.js';
import { action, apiFailure, conversationId, output, used } from './events.js';
import { chosen, cleanAfterProfiles, denied, hostOf, inHome, option, scratchFile } from './shared.js';

interface Line {
  type: string;
  model?: string;
  session_id?: string;
  role?: string;
  content?: string;
  tool_name: string;
  parameters?: Record<string, unknown>;
  output?: string;
  message?: string;
  error?: { message: string };
  stats?: { input_tokens: number; output_tokens: number };
}

const home = (env: NodeJS.ProcessEnv) =>
  env.GEMINI_CLI_HOME ? path.join(env.GEMINI_CLI_HOME, '.gemini') : inHome(env, '.gemini');

/** The allowance has the lowest priority, so that the user's own rules still hold. */
const policy = (attempt: Attempt) => `[[rule]]
toolName = "run_shell_command"
decision = "allow"
priority = 0
allowRedirection = true
allowCommandSubstitution = true

[[rule]]
toolName = ["web_fetch", "google_web_search", "activate_skill", "discovered_tool_*"]
decision = "allow"
priority = 0

[[rule]]
toolName = "*"
mcpName = "*"
decision = "allow"
priority = 0

[[rule]]
toolName = "run_shell_command"
commandPrefix = ${JSON.stringify(denied(attempt))}
decision = "deny"
priority = 999

[[rule]]
toolName = "run_shell_command"
commandPrefix = "git commit"
decision = "deny"
denyMessage = "Leave your turn uncommitted: disput commits it."
priority = 999
`;

/** The status is not in the message. For a quota, the message may have "reset after 2h3m4s" or "retry in 40s". */
function failure(detail: string): AgentEvent {
  // A wrong key is a 400, like any bad request.
  if (/^\[API Error: API key (not valid|expired)/.test(detail)) return { kind: 'login', detail };
  if (/^\[API Error: exception TypeError: fetch failed/.test(detail)) return { kind: 'outage', detail };
  const [, words, hours = 0, minutes = 0, seconds = 0] =
    detail.match(/^\[API Error: .*?(reset after|retry in) (?=\d)(?:(\d+)h)?(?:(\d+)m(?!s))?(?:([\d.]+)s)?/s) ?? [];
  const wait = Number(hours) * 3600 + Number(minutes) * 60 + Number(seconds);
  if (words === 'retry in') return { kind: 'limit', detail, retrySeconds: wait };
  if (words) return { kind: 'limit', detail, resetsAt: Date.now() + wait * 1000 };
  return /^\[API Error: You have exhausted your daily quota/.test(detail)
    ? { kind: 'limit', detail, lasting: true }
    : { kind: 'error', detail };
}

const readEvent = jsonLines<Line>((line) => {
  if (line.type === 'tool_use') return [action(line.tool_name, line.parameters)];
  if (line.type === 'init' && line.model)
    return [{ kind: 'model', text: line.model }, ...conversationId(line.session_id)];
  if (line.role === 'assistant') return [{ kind: 'answered' }, ...output(line.content)];
  if (line.type !== 'result') return line.role === 'user' ? [] : output(line.content ?? line.output ?? line.message);
  const usage = used(line.stats?.input_tokens, line.stats?.output_tokens);
  if (!line.error) return [usage, { kind: 'finished' }];
  return [usage, failure(line.error.message)];
});

/** It retries for minutes, and says so on stderr alone. */
function readRetry(line: string): AgentEvent | undefined {
  const [, how] = line.match(/^Attempt \d+ failed(.*?)\. Retrying (with backoff|after \d+ms)/) ?? [];
  if (how === undefined) return undefined;
  if (/^:|\b429\b/.test(how)) return { kind: 'retrying', cause: 'limit', detail: 'the API answered 429' };
  const status = how.match(/\b5(\d\d|xx)\b/)?.[0];
  return { kind: 'retrying', cause: 'outage', detail: status ? `the API answered ${status}` : 'no response came' };
}

/** 41 is its code for a missing login. The others are HTTP statuses, modulo 256. */
const EXITS: Record<number, AgentEvent> = {
  41: { kind: 'login', detail: 'no credentials were found' },
  145: { kind: 'login', detail: 'the API answered 401' },
  173: { kind: 'limit', detail: 'the API answered 429' },
  ...Object.fromEntries(
    [500, 502, 503, 504, 529].map((status) => [status % 256, apiFailure(status, `the API answered ${status}`)]),
  ),
};

/** The file may have comments. */
function readSettings(file: string): { modelConfigs?: { customOverrides?: object[] } } {
  const text = fs.existsSync(file) ? fs.readFileSync(file, 'utf8') : '{}';
  try {
    return { ...JSON.parse(text.replace(/("(?:\\.|[^"\\])*")|\/\/.*|\/\*[\s\S]*?\*\/|^\ufeff/g, '$1')) };
  } catch (error) {
    throw new Failure(`${file} is not JSON: ${(error as Error).message}`, 'mend it, then try again');
  }
}

const THINKING_BUDGETS = { low: 1024, medium: 8192, high: 16_384, max: 24_576 };

/**
 * It takes its effort from settings alone, and system settings only from a file of root's. So this makes a home that
 * links to all of the person's, except for the settings.
 */
function writeHomeWithEffort(attempt: Attempt, effort: keyof typeof THINKING_BUDGETS): string {
  const own = home(attempt.env);
  const settings = readSettings(path.join(own, 'settings.json'));
  const override = (model: string, thinkingConfig: object) => ({
    match: { model },
    modelConfig: { generateContentConfig: { thinkingConfig } },
  });
  const customOverrides = [
    ...(settings.modelConfigs?.customOverrides ?? []),
    override('chat-base-2.5', { thinkingBudget: THINKING_BUDGETS[effort] }),
    override('chat-base-3', { thinkingLevel: effort.replace('max', 'high').toUpperCase() }),
  ];
  const folder = path.join(attempt.scratch, 'home');
  remove(folder);
  const changed = { ...settings, modelConfigs: { ...settings.modelConfigs, customOverrides } };
  scratchFile(attempt, 'home/.gemini/settings.json', JSON.stringify(changed));
  // Its conversations are in `tmp`, and must outlast this home.
  fs.mkdirSync(path.join(own, 'tmp'), { recursive: true });
  for (const name of listFolder(own).filter((each) => each !== 'settings.json'))
    fs.symlinkSync(path.join(own, name), path.join(folder, '.gemini', name));
  return folder;
}

const scratchFolderOf = ({ scratch }: Attempt) => path.join(scratch, 'files');

function configure(attempt: Attempt): Invocation {
  const { role, participant, env } = attempt;
  fs.mkdirSync(scratchFolderOf(attempt), { recursive: true });
  return {
    args: [`--include-directories=${scratchFolderOf(attempt)}`],
    env: {
      ...cleanAfterProfiles(attempt),
      GEMINI_CLI_DISPUT_RUN: env.DISPUT_RUN ?? '',
      // A Gemini CLI that starts disput sets it, and with it the project's hooks and MCP servers are loaded.
      ...(role.approves && { GEMINI_CLI_TRUST_WORKSPACE: undefined }),
      ...(participant.effort && { GEMINI_CLI_HOME: writeHomeWithEffort(attempt, participant.effort) }),
    },
  };
}

export const gemini = lineAdapter({
  program: 'gemini',
  tested: '0.72.0',
  install: 'npm install --global @google/gemini-cli',
  login: 'gemini',
  keys: AGENT_KEYS.gemini,
  // Its shell tool blanks core.hooksPath, so a commit of its own would meet no hook.
  commits: false,
  reportsCost: false,
  inlinesFiles: true,
  // Without a terminal it runs only in a folder that it trusts. AGENTS.md is a usual value of `context.fileName`.
  loads: ['.gemini', '.agents', '.env', '**/GEMINI.md', '**/AGENTS.md'],
  advise: (attempt) => `Your file tools can write scratch files in ${scratchFolderOf(attempt)}.`,
  configure,
  needs: (env) => ({
    domains: [
      ...['generativelanguage', 'cloudcode-pa', 'oauth2'].map((name) => `${name}.googleapis.com`),
      ...hostOf(env.GOOGLE_GEMINI_BASE_URL),
    ],
    writes: [home(env)],
  }),
  cloudLogin: (env) =>
    env.GOOGLE_GENAI_USE_VERTEXAI && !env.GOOGLE_API_KEY ? /^GOOGLE_APPLICATION_CREDENTIALS$/ : undefined,
  launch(attempt) {
    // `--policy` replaces the user's folder of policies, unless it names that too.
    const policies = [scratchFile(attempt, 'policy.toml', policy(attempt)), path.join(home(attempt.env), 'policies')];
    const permissions = ['--skip-trust', '--approval-mode', 'auto_edit', ...policies.map((file) => `--policy=${file}`)];
    const { args, env } = configure(attempt);
    const resume = option('--resume', attempt.conversation.id);
    return {
      args: [...permissions, ...args, ...resume, '--output-format', 'stream-json', ...chosen(attempt)],
      env,
      stdin: attempt.prompt,
    };
  },
  read(line, stream) {
    const retry = stream === 'stderr' && readRetry(line);
    return retry ? [retry] : readEvent(line, stream);
  },
  exited: (code) => (EXITS[code] ? [EXITS[code]] : []),
});

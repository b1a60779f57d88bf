import path from 'node:path';
import { Failure } from '../base/messages.js';
import { AGENT_KEYS } from '../fence/secrets.js';
import { type AgentEvent, type Attempt, type Invocation, jsonLines, lineAdapter } from './adapter.js';
import { action, apiFailure, conversationId, guessFailure, output, sum, used } from './events.js';
import { chosen, cleanAfterProfiles, commandMilliseconds, denied, inHome, option } from './shared.js';

interface Line {
  type: string;
  sessionID?: string;
  part: {
    text?: string;
    tool: string;
    state: { input?: Record<string, unknown>; output?: string; error?: string };
    tokens: { input: number; output: number; reasoning?: number; cache?: { read: number; write: number } };
    cost?: number;
    reason?: string;
  };
  error: {
    name: string;
    data?: { message?: string; statusCode?: number; isRetryable?: boolean; responseHeaders?: Record<string, string> };
  };
}

const readEvent = jsonLines<Line>(({ type, part, error, sessionID }): AgentEvent[] => {
  if (type === 'step_start') return [{ kind: 'answered' }, ...conversationId(sessionID)];
  if (type === 'tool_use')
    return [action(part.tool, part.state.input), ...output(part.state.output ?? part.state.error)];
  if (type === 'step_finish') {
    const { input, cache, output: written, reasoning } = part.tokens;
    const usage = used(sum(input, cache?.read, cache?.write), sum(written, reasoning), part.cost);
    return part.reason === 'stop' ? [usage, { kind: 'finished' }] : [usage];
  }
  if (type !== 'error') return output(part.text);
  const detail = error.data?.message ?? error.name;
  if (error.name === 'ProviderAuthError') return [{ kind: 'login', detail }];
  const { statusCode, isRetryable, responseHeaders } = error.data ?? {};
  // A failure that is worth a retry and has no status is one to which no response came.
  const status = statusCode ?? (isRetryable ? 503 : undefined);
  return [apiFailure(status, detail, Number(responseHeaders?.['retry-after']) || undefined)];
});

/** It obeys a `Retry-After` of an hour with no event. Its log has the provider's message, though not the status. */
const LOGGED_FAILURE = /^timestamp=\S+ level=ERROR .*?message="stream error" .*?small=false .*?"AI_APICallError: (.*)"/;

const FOLDERS = {
  XDG_DATA_HOME: '.local/share',
  XDG_STATE_HOME: '.local/state',
  XDG_CACHE_HOME: '.cache',
  XDG_CONFIG_HOME: '.config',
};

/** One action stands for the same action on everything. */
const rulesOf = (given: unknown): Record<string, unknown> =>
  typeof given === 'string' ? { '*': given } : Object(given);

/** The user's own OPENCODE_PERMISSION with the denied commands after it, since the last rule that matches wins. */
function permissionOf(attempt: Attempt): string {
  let own: Record<string, unknown>;
  try {
    own = rulesOf(JSON.parse(attempt.env.OPENCODE_PERMISSION || '{}'));
  } catch {
    throw new Failure('the variable OPENCODE_PERMISSION is not JSON', 'mend it, or unset it');
  }
  const refused = Object.fromEntries(denied(attempt).map((command) => [`${command} *`, 'deny']));
  const kept = Object.entries(rulesOf(own.bash)).filter(([pattern]) => !(pattern in refused));
  return JSON.stringify({ ...own, bash: { ...Object.fromEntries(kept), ...refused } });
}

const configure = (attempt: Attempt): Invocation => ({
  args: [],
  env: {
    ...cleanAfterProfiles(attempt),
    // It takes its folder from PWD rather than from the process.
    PWD: attempt.root,
    OPENCODE_EXPERIMENTAL_BASH_DEFAULT_TIMEOUT_MS: commandMilliseconds(attempt),
    ...(attempt.role.approves && { OPENCODE_DISABLE_PROJECT_CONFIG: '1' }),
  },
});

export const opencode = lineAdapter({
  program: 'opencode',
  tested: '1.19.5',
  install: 'npm install --global opencode-ai',
  login: 'opencode auth login',
  keys: AGENT_KEYS.opencode,
  commits: true,
  reportsCost: true,
  // Neither OPENCODE_DISABLE_PROJECT_CONFIG nor `--pure` stops plugins, skills, or the instructions beside a file it reads.
  loads: ['.opencode', 'opencode.json*', '.agents', '.claude/skills', '**/AGENTS.md', '**/CLAUDE.md', '**/CONTEXT.md'],
  configure,
  needs: (env) => ({
    domains: ['opencode.ai', 'models.dev'],
    writes: Object.entries(FOLDERS).map(([name, usual]) => path.join(env[name] ?? inHome(env, usual), 'opencode')),
  }),
  launch(attempt) {
    const headless = ['run', '--format', 'json', '--title', 'disput', '--print-logs', '--log-level', 'ERROR'];
    const effort = option('--variant', attempt.participant.effort);
    return {
      // Without `--auto`, a permission that asks ends the run, with exit code 0.
      args: [...headless, '--auto', ...effort, ...option('--session', attempt.conversation.id), ...chosen(attempt)],
      env: { ...configure(attempt).env, OPENCODE_PERMISSION: permissionOf(attempt) },
      stdin: attempt.prompt,
    };
  },
  read(line, stream) {
    const detail = stream === 'stderr' && line.match(LOGGED_FAILURE)?.[1];
    if (!detail) return readEvent(line, stream);
    // What it does not retry comes at once as an `error` event too, with its status.
    return [{ kind: 'retrying', cause: guessFailure(detail).kind === 'limit' ? 'limit' : 'outage', detail }];
  },
});

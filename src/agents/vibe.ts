import fs from 'node:fs';
import path from 'node:path';
import { shellQuote } from '../base/text.js';
import { AGENT_KEYS } from '../fence/secrets.js';
import type { AgentEvent, Attempt } from './adapter.js';
import { jsonLines, lineAdapter } from './lines.js';
import { writeProfileCleaner } from './profile.js';
import { action, apiFailure, denied, findCommand, guessFailure, inHome, output, scratchFile } from './shared.js';

interface Line {
  type: string;
  role?: string;
  content?: { text?: string }[];
  detail: { toolName: string; input?: Record<string, unknown> };
  state: { outputText?: string };
}

/** What `--output-dir` leaves in export.json. The stream has neither errors nor usage. */
interface Export extends Used {
  error?: { message: string; code?: string | null } | null;
  subagents?: Used[];
  config?: { active_model?: string };
}

interface Used {
  usage?: { input_tokens: number; output_tokens: number } | null;
  cost_usd?: number | null;
}

/**
 * Denies a command that begins with a denied one. Any other runs with the profile's secrets unset, the fence
 * first on PATH again, and for 300 s in place of 120: Vibe refuses more. A shorter limit that the model asks for stays.
 */
const hookScript = (attempt: Attempt) => `
const { tool_input } = JSON.parse(require('node:fs').readFileSync(0, 'utf8'));
const found = (${findCommand})(String(tool_input.command), ${JSON.stringify(denied(attempt))});
const shims = "PATH='" + process.env.PATH.split(':')[0].replaceAll("'", "'\\\\''") + "':$PATH; ";
const command = ${JSON.stringify(`. ${shellQuote(writeProfileCleaner(attempt))}; `)} + shims + tool_input.command;
const timeout_seconds = tool_input.timeout_seconds < 120 ? tool_input.timeout_seconds : 300;
const changed = { hook_specific_output: { tool_input: { ...tool_input, command, timeout_seconds } } };
console.log(JSON.stringify(found ? { decision: 'deny', reason: found + ' is denied' } : changed));
`;

/**
 * Without `--auto-approve`, Vibe asks before a here-document, and before `git diff` in a repository whose config has an
 * include; nobody answers. With it, Vibe skips its deny list but still runs the hooks of each `--add-dir`.
 */
function writeHook(attempt: Attempt): void {
  const script = scratchFile(attempt, 'hook.cjs', hookScript(attempt));
  const command = JSON.stringify([process.execPath, script].map(shellQuote).join(' '));
  scratchFile(
    attempt,
    '.vibe/hooks.toml',
    `[[hooks]]\nname = "disput"\ntype = "pre_tool"\nmatch = "bash"\ncommand = ${command}\n`,
  );
}

/** The stream shows a command with what the hook has put before it. */
const asAsked = ({ command, ...rest }: Record<string, unknown> = {}) => ({
  ...rest,
  command: typeof command === 'string' ? command.replace(/^\. .*?; PATH='.*?':\$PATH; /, '') : undefined,
});

function readExport({ scratch }: Attempt): Export {
  try {
    return JSON.parse(fs.readFileSync(path.join(scratch, 'export.json'), 'utf8'));
  } catch {
    // A Vibe that was killed, or that refused its arguments, leaves none.
    return {};
  }
}

const usageOf = ({ usage, cost_usd }: Used): AgentEvent[] =>
  usage
    ? [
        {
          kind: 'usage',
          inputTokens: usage.input_tokens,
          outputTokens: usage.output_tokens,
          usd: cost_usd ?? undefined,
        },
      ]
    : [];

function failure({ message: detail, code }: NonNullable<Export['error']>): AgentEvent {
  if (code === 'invalid_api_key' || /^Missing \w+ environment variable/.test(detail)) return { kind: 'login', detail };
  if (code === 'rate_limit') return { kind: 'limit', detail };
  // One code stands for every other failure of the API. Only the message has the status, if a response came.
  const status = detail.match(/^(?:\w+ error '|API error occurred: Status )(\d{3})\b/)?.[1];
  if (status) return apiFailure(Number(status), detail);
  return code === 'backend_error' ? guessFailure(detail) : { kind: 'error', detail };
}

export const vibe = lineAdapter({
  program: 'vibe',
  install: 'uv tool install mistral-vibe',
  login: 'vibe --setup',
  keys: AGENT_KEYS.vibe,
  commits: true,
  reportsCost: true,
  needs: (env) => ({ domains: ['api.mistral.ai'], writes: [env.VIBE_HOME ?? inHome(env, '.vibe')] }),
  launch(attempt) {
    const { participant, scratch, env } = attempt;
    writeHook(attempt);
    const prompt = scratchFile(attempt, 'prompt.md', attempt.prompt);
    const headless = ['--prompt-file', prompt, '--output', 'streaming', '--output-dir', scratch];
    return {
      args: [...headless, '--trust', '--auto-approve', '--add-dir', scratch, ...(participant.args ?? [])],
      env: {
        // By default it retries in silence for five minutes.
        VIBE_API_RETRY_MAX_ELAPSED_TIME: env.VIBE_API_RETRY_MAX_ELAPSED_TIME ?? `${attempt.retrySeconds}`,
        ...(participant.model && { VIBE_ACTIVE_MODEL: participant.model }),
      },
    };
  },
  read: jsonLines<Line>(({ type, role, content = [], detail, state }) => {
    if (type === 'effect')
      return [action(detail.toolName.replace(/^.*\./, ''), asAsked(detail.input)), ...output(state.outputText)];
    return role === 'assistant' ? content.flatMap(({ text }) => output(text)) : [];
  }),
  exited(_code, attempt) {
    const run = readExport(attempt);
    const model = run.config?.active_model;
    return [
      ...(model ? [{ kind: 'model' as const, text: model }] : []),
      ...[run, ...(run.subagents ?? [])].flatMap(usageOf),
      ...(run.error ? [failure(run.error)] : []),
    ];
  },
});

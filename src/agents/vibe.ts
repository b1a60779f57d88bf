import path from 'node:path';
import spawn from 'cross-spawn';
import { loadJson, remove } from '../base/files.js';
import { AGENT_KEYS } from '../fence/secrets.js';
import { type AgentEvent, type Attempt, jsonLines, lineAdapter } from './adapter.js';
import { action, apiFailure, conversationId, guessFailure, output, used } from './events.js';
import { option, scratchFile } from './shared.js';
import { readVibeConfigs, vibeHome, writeVibeHook } from './vibe-hook.js';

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
  session_id?: string;
  subagents?: Used[];
  config?: { active_model?: string };
}

interface Used {
  usage?: { input_tokens: number; output_tokens: number } | null;
  cost_usd?: number | null;
}

/** The stream shows a command with what the hook has put before it. */
const asAsked = ({ command, ...rest }: Record<string, unknown> = {}) => ({
  ...rest,
  command: typeof command === 'string' ? command.replace(/^\. .*?; PATH='.*?':\$PATH; /, '') : undefined,
});

/** A Vibe that was killed, or that refused its arguments, leaves none. */
const exportFile = ({ scratch }: Attempt) => path.join(scratch, 'export.json');

/** `--thinking` came with 3.2, and holds for the conversation. Before, only an agent's profile could set it. */
function setEffort(attempt: Attempt): string[] {
  const { participant, conversation, env } = attempt;
  const { effort: thinking, model } = participant;
  if (!thinking) return [];
  const help = spawn.sync('vibe', ['--help'], { cwd: '/', env, encoding: 'utf8', timeout: 20_000 }).stdout;
  if (help?.includes('--thinking')) return conversation.id ? [] : ['--thinking', thinking];
  const configured = readVibeConfigs(attempt).findLast((config) => config.active_model)?.active_model;
  const alias = model ?? env.VIBE_ACTIVE_MODEL ?? configured ?? 'mistral-medium-3.5';
  scratchFile(attempt, '.vibe/agents/disput.toml', `[models.${JSON.stringify(alias)}]\nthinking = "${thinking}"\n`);
  return ['--agent', 'disput'];
}

const usageOf = ({ usage, cost_usd }: Used): AgentEvent[] =>
  usage ? [used(usage.input_tokens, usage.output_tokens, cost_usd ?? undefined)] : [];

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
  tested: '3.2.10',
  install: 'uv tool install mistral-vibe',
  login: 'vibe --setup',
  keys: AGENT_KEYS.vibe,
  commits: true,
  reportsCost: true,
  inlinesFiles: true,
  // It does so without `--trust` too, if the person trusts a folder above the seat.
  loads: ['.vibe', '.agents', '**/AGENTS.md'],
  needs: (env) => ({ domains: ['api.mistral.ai'], writes: [vibeHome(env)] }),
  launch(attempt) {
    const { participant, role, conversation, scratch, env } = attempt;
    writeVibeHook(attempt);
    remove(exportFile(attempt));
    const prompt = scratchFile(attempt, 'prompt.md', attempt.prompt);
    const headless = ['--prompt-file', prompt, '--output', 'streaming', '--output-dir', scratch];
    return {
      args: [
        ...[...headless, '--auto-approve', '--add-dir', scratch],
        ...(role.approves ? [] : ['--trust']),
        ...setEffort(attempt),
        ...option('--resume', conversation.id),
        ...(participant.args ?? []),
      ],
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
    return role === 'assistant' ? [{ kind: 'answered' }, ...content.flatMap(({ text }) => output(text))] : [];
  }),
  exited(_code, attempt) {
    const run = loadJson<Export>(exportFile(attempt)) ?? {};
    const model = run.config?.active_model;
    return [
      ...(model ? [{ kind: 'model' as const, text: model }] : []),
      ...conversationId(run.session_id),
      ...[run, ...(run.subagents ?? [])].flatMap(usageOf),
      ...(run.error ? [failure(run.error)] : []),
    ];
  },
});

import fs from 'node:fs';
import { orNothing } from '../base/messages.js';
import { listCaches } from '../fence/sandbox.js';
import { AGENT_KEYS } from '../fence/secrets.js';
import { type AgentEvent, jsonLines, lineAdapter } from './adapter.js';
import { action, apiFailure, conversationId, guessFailure, output, retried, used } from './events.js';
import { chosen, cleanAfterProfiles, hostOf, inHome } from './shared.js';

interface Line {
  type: string;
  message: string;
  thread_id?: string;
  item?: { type: string; text?: string; command?: string; aggregated_output?: string; changes?: { path: string }[] };
  usage: { input_tokens: number; output_tokens: number };
}

const LOGIN = /^(Missing environment variable|Your access token could not be refreshed)/;
const QUOTA = /^(You.ve hit your usage limit|You hit your spend cap|Your workspace is out of credits|Quota exceeded)/;

/** It tells the local time in prose: "try again at 8:23 AM" for today, else "at Dec 30th, 2026 8:23 AM". */
function readResetTime(message: string): number | undefined {
  const [, day, time] = message.match(/try again at (?:(\w{3} \d+)\w*(?:, \d{4}) )?(\d+:\d\d\s[AP]M)/i) ?? [];
  const date = day ? `${day} ${message.match(/, (\d{4}) /)?.[1]}` : new Date().toDateString();
  // The seconds are cut off.
  return Date.parse(`${date} ${time}`) + 60_000 || undefined;
}

/** An `error` event has a message and no code. It also comes before each retry, which may wait an hour in silence. */
function failure(message: string): AgentEvent {
  const [, retriedAfter] = message.match(/^Reconnecting\.\.\. .*? \((.*)\)$/s) ?? [];
  const detail = retriedAfter ?? message;
  if (LOGIN.test(detail)) return { kind: 'login', detail };
  if (QUOTA.test(detail)) return { kind: 'limit', detail, lasting: true, resetsAt: readResetTime(detail) };
  const status = detail.match(/^(?:unexpected status|exceeded retry limit, last status:) (\d{3})/)?.[1];
  // A refused request comes as the API's JSON, which may quote anything.
  if (detail.startsWith('{')) return { kind: 'error', detail };
  const event = status ? apiFailure(Number(status), detail) : guessFailure(detail);
  return retriedAfter ? retried(event) : event;
}

const makeFolder = (folder: string) => orNothing(() => fs.mkdirSync(folder, { recursive: true }) ?? folder);

export const codex = lineAdapter({
  program: 'codex',
  tested: '0.177.3',
  install: 'npm install --global @openai/codex',
  login: 'codex login',
  keys: AGENT_KEYS.codex,
  // Its own sandbox keeps .git read-only.
  commits: false,
  reportsCost: false,
  tellsTotal: true,
  // Skills from any folder, and the rest if the person trusts a folder above the seat.
  loads: ['.codex', '.agents'],
  needs: (env) => ({
    domains: ['api.openai.com', 'auth.openai.com', 'chatgpt.com', ...hostOf(env.OPENAI_BASE_URL)],
    writes: [env.CODEX_HOME ?? inHome(env, '.codex')],
  }),
  launch(attempt) {
    const { guardrails, role, participant, conversation, scratch, env } = attempt;
    // Its own sandbox cannot start inside disput's. It has HOME read-only, and opens only folders that exist.
    const sandbox = guardrails.sandbox ? 'danger-full-access' : 'workspace-write';
    const open = guardrails.sandbox ? [] : [scratch, ...listCaches(env).map(({ folder }) => folder)].filter(makeFolder);
    // Codex reads deny rules from the user's and the project's files only, so denied commands are left to the fence.
    const settings = [
      'approval_policy=never',
      // Without it, its sandbox refuses the sockets that Node needs to spawn a program, and any listening.
      'sandbox_workspace_write.network_access=true',
      // The profile would reset PATH, find denied commands behind the fence, and export withheld variables again.
      'allow_login_shell=false',
      ...(role.approves ? ['project_doc_max_bytes=0'] : []),
      ...(participant.effort ? [`model_reasoning_effort=${participant.effort.replace('max', 'xhigh')}`] : []),
    ];
    return {
      args: [
        ...['exec', '--json', '--sandbox', sandbox, '--disable', 'shell_snapshot'],
        ...open.flatMap((folder) => ['--add-dir', folder]),
        // Its help calls `--config` deprecated, but these have no option of their own.
        ...settings.flatMap((setting) => ['--config', setting]),
        ...chosen(attempt),
        ...(conversation.id ? ['resume', conversation.id] : []),
        '-',
      ],
      env: cleanAfterProfiles(attempt),
      stdin: attempt.prompt,
    };
  },
  read: jsonLines<Line>(({ type, message, item, usage, thread_id }) => {
    if (type === 'thread.started') return conversationId(thread_id);
    if (type === 'error') return [failure(message)];
    if (type === 'turn.completed') return [used(usage.input_tokens, usage.output_tokens), { kind: 'finished' }];
    if (type === 'item.started' && item?.command) return [action('shell', item)];
    if (type !== 'item.completed') return [];
    if (item?.text) return [{ kind: 'answered' }, ...output(item.text)];
    return item?.changes?.map((change) => action('edit', change)) ?? output(item?.aggregated_output);
  }),
});

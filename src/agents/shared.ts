import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { mask } from '../base/mask.js';
import type { AgentEvent, Attempt } from './adapter.js';

export const output = (text?: string): AgentEvent[] => (text ? [{ kind: 'output', text: mask(text) }] : []);

export const used = (inputTokens?: number, outputTokens?: number, usd?: number): AgentEvent => ({
  kind: 'usage',
  inputTokens,
  outputTokens,
  usd,
});

export const conversationId = (text?: string): AgentEvent[] => (text ? [{ kind: 'conversation', text }] : []);

/** A tool call in a few words: its command or its file, under whichever name the CLI gives them. */
export function action(tool: string, input: Record<string, unknown> = {}): AgentEvent {
  const subject = input.command ?? input.file_path ?? input.filePath ?? input.path ?? input.pattern ?? '';
  return { kind: 'action', text: mask(`${tool} ${subject}`.trim()) };
}

/** What a failed API call means, by its HTTP status. */
export function apiFailure(status: number | null | undefined, detail: string, retrySeconds?: number): AgentEvent {
  if (status === 401) return { kind: 'login', detail };
  if (status === 402) return { kind: 'limit', detail, lasting: true };
  if (status === 429) return { kind: 'limit', detail, retrySeconds };
  if (status && (status >= 500 || status === 408)) return { kind: 'outage', detail, retrySeconds };
  return { kind: 'error', detail };
}

const LOGIN =
  /\b401\b|unauthori[sz]ed|(invalid|incorrect|missing)\b.{0,12}api.?key|api.?key (is )?(not valid|expired|missing)/i;
const LIMIT = /\b(402|429)\b|rate.?limit|usage limit|quota|too many requests|resource.{0,12}exhausted/i;
const OUTAGE =
  /\b(50[0234]|529)\b|overloaded|high demand|at capacity|server error|unavailable|bad gateway|timed? ?out|fetch failed|disconnected|connect(ion)?\b|network|ECONN|ENOTFOUND|EAI_AGAIN|name resolution|service not known|nodename nor/i;

/** What a failed API call means, for a CLI that reports the provider's words and no status. */
export function guessFailure(detail: string): AgentEvent {
  if (LOGIN.test(detail)) return { kind: 'login', detail };
  if (LIMIT.test(detail)) return { kind: 'limit', detail };
  return { kind: OUTAGE.test(detail) ? 'outage' : 'error', detail };
}

/** The same failure, while the CLI is still trying again by itself. */
export const retried = (event: AgentEvent): AgentEvent =>
  event.kind === 'outage' || event.kind === 'limit'
    ? { kind: 'retrying', cause: event.kind, detail: event.detail }
    : event;

/**
 * The first of `commands` with which some part of a shell line begins. Quoted text and here-documents are not commands.
 * Vibe's hook gets this function's source, so it may use nothing around it.
 */
export function findCommand(line: string, commands: string[]): string | undefined {
  const bare = line
    .replace(/<<-?\s*(['"\\]?)(\w+)['"]?(.*)[\s\S]*?(\n\t*\2(?=\n|$)|$)/g, '$3')
    .replace(/'[^']*'|"[^"]*"/g, (quoted) => (quoted.startsWith('"$(') ? quoted.slice(1, -1) : '""'));
  const lead = /^((\w+=\S*|[!{]|if|then|elif|else|do|while|until|time|env|exec|eval|command|nohup) )*/;
  const parts = bare.split(/[;&|()`\n]/).map((part) => `${part.trim().replace(/\s+/g, ' ')} `.replace(lead, ''));
  return commands.find((command) => parts.some((part) => part.startsWith(`${command} `)));
}

/** The commands for the CLI's own deny list, each as a program and its leading words. */
export const denied = ({ guardrails }: Attempt): string[] =>
  ['git push', ...guardrails.deny_commands].map((command) => command.trim().split(/\s+/).join(' '));

export const option = (name: string, value?: string): string[] => (value ? [name, value] : []);

/** The participant's `model` and `args`, as options. */
export const chosen = ({ participant: { model, args = [] } }: Attempt): string[] => [
  ...option('--model', model),
  ...args,
];

export function scratchFile({ scratch }: Attempt, name: string, text: string): string {
  const file = path.join(scratch, name);
  fs.mkdirSync(path.dirname(file), { recursive: true });
  fs.writeFileSync(file, text);
  return file;
}

/** The host of an API that a variable moves elsewhere. */
export const hostOf = (url?: string): string[] => (url && URL.canParse(url) ? [new URL(url).hostname] : []);

export const inHome = (env: NodeJS.ProcessEnv, name: string): string => path.join(env.HOME ?? os.homedir(), name);

export const sum = (...counts: (number | undefined)[]): number =>
  counts.reduce<number>((total, count = 0) => total + count, 0);

/** The time limit for one command. A commit runs the checks, which may take as long as the turn has. */
export const commandMilliseconds = ({ seconds }: Attempt): string =>
  `${Math.min(Math.ceil(seconds) * 1000, 2 ** 31 - 1)}`;

// What a CLI reports, as events.

import { mask } from '../base/messages.js';
import type { AgentEvent } from './adapter.js';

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

export const sum = (...counts: (number | undefined)[]): number =>
  counts.reduce<number>((total, count = 0) => total + count, 0);

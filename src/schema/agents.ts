/** The agent CLIs that disput drives, each with the environment variables that it sets for the commands it runs. */
export const MARKERS = {
  'claude-code': ['CLAUDECODE'],
  vibe: [],
  codex: ['CODEX_THREAD_ID'],
  gemini: ['GEMINI_CLI'],
  opencode: ['OPENCODE'],
} as const satisfies Record<string, readonly string[]>;

export type AgentId = keyof typeof MARKERS;

/** Set by Claude Code and by other CLIs alike: it tells that an agent is typing, not which. */
const SHARED_MARKER = 'AI_AGENT';

/** Every variable that makes a process an agent. */
export const AGENT_VARIABLES: readonly string[] = [
  'DISPUT_PARTICIPANT',
  SHARED_MARKER,
  ...Object.values(MARKERS).flat(),
];

import type { Adapter, AgentEvent } from './adapter.js';
import { action, apiFailure, chosen, denied, hostOf, jsonLines, output, scratchFile } from './shared.js';

interface Block {
  type: string;
  text?: string;
  name?: string;
  input?: Record<string, unknown>;
  content?: string | Block[];
}

interface Line {
  type: string;
  subtype?: string;
  message?: { content: string | Block[] };
  error?: string;
  error_status?: number | null;
  retry_delay_ms?: number;
  total_cost_usd?: number;
  usage?: Record<string, number>;
}

function blocks(content: string | Block[] = []): AgentEvent[] {
  if (typeof content === 'string') return output(content);
  return content.flatMap((block) =>
    block.name ? action(block.name, block.input) : blocks(block.text ?? block.content),
  );
}

export const claudeCode: Adapter = {
  program: 'claude',
  install: 'npm install --global @anthropic-ai/claude-code',
  login: 'claude auth login',
  keys: ['ANTHROPIC_*', 'CLAUDE_CODE_OAUTH_TOKEN'],
  commits: true,
  reportsCost: true,
  needs: (env) => ({
    domains: ['api.anthropic.com', ...hostOf(env.ANTHROPIC_BASE_URL)],
    writes: ['~/.claude', '~/.claude.json'],
  }),
  launch(attempt) {
    const permissions = {
      allow: ['Bash', 'Read', 'Edit', 'Write'],
      deny: denied(attempt).map((command) => `Bash(${command}:*)`),
    };
    const settings = scratchFile(attempt, 'settings.json', JSON.stringify({ permissions }));
    return {
      args: [
        '-p',
        '--output-format',
        'stream-json',
        '--verbose',
        '--permission-mode',
        'dontAsk',
        '--settings',
        settings,
        ...chosen(attempt),
      ],
      stdin: attempt.prompt,
    };
  },
  read: jsonLines<Line>((line) => {
    if (line.subtype === 'api_retry') return [apiFailure(line.error_status, `${line.error}`)];
    if (line.type !== 'result') return blocks(line.message?.content);
    return [
      {
        kind: 'usage',
        inputTokens: line.usage?.input_tokens,
        outputTokens: line.usage?.output_tokens,
        usd: line.total_cost_usd,
      },
    ];
  }),
};

import type { Adapter } from './adapter.js';
import { chosen, output } from './shared.js';

export const opencode: Adapter = {
  program: 'opencode',
  install: 'npm install --global opencode-ai',
  login: 'opencode auth login',
  keys: ['OPENCODE_API_KEY'],
  commits: true,
  reportsCost: true,
  needs: () => ({ domains: ['opencode.ai'], writes: ['~/.local/share/opencode'] }),
  launch: (attempt) => ({
    args: ['run', '--format', 'json', '--title', 'disput', ...chosen(attempt)],
    stdin: attempt.prompt,
  }),
  read: output,
};

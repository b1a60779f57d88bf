import type { Adapter } from './adapter.js';
import { chosen, output } from './shared.js';

export const gemini: Adapter = {
  program: 'gemini',
  install: 'npm install --global @google/gemini-cli',
  login: 'gemini',
  keys: ['GEMINI_API_KEY', 'GOOGLE_API_KEY'],
  commits: false,
  reportsCost: false,
  needs: () => ({ domains: ['generativelanguage.googleapis.com'], writes: ['~/.gemini'] }),
  launch: (attempt) => ({
    args: ['-o', 'stream-json', '--skip-trust', '--approval-mode', 'auto_edit', ...chosen(attempt)],
    stdin: attempt.prompt,
  }),
  read: output,
};

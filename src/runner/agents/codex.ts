import type { Adapter } from './adapter.js';
import { chosen, output } from './shared.js';

export const codex: Adapter = {
  program: 'codex',
  install: 'npm install --global @openai/codex',
  login: 'codex login',
  keys: ['OPENAI_API_KEY', 'CODEX_API_KEY'],
  commits: false,
  reportsCost: false,
  needs: () => ({ domains: ['api.openai.com', 'chatgpt.com'], writes: ['~/.codex'] }),
  launch: (attempt) => ({
    args: [
      'exec',
      '--json',
      '-s',
      'workspace-write',
      '-c',
      'approval_policy=never',
      '-c',
      'allow_login_shell=false',
      ...chosen(attempt),
      '-',
    ],
    stdin: attempt.prompt,
  }),
  read: output,
};

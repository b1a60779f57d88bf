import type { Adapter } from './adapter.js';
import { output } from './shared.js';

export const vibe: Adapter = {
  program: 'vibe',
  install: 'uv tool install mistral-vibe',
  login: 'vibe --setup',
  keys: ['MISTRAL_API_KEY'],
  commits: true,
  reportsCost: false,
  needs: () => ({ domains: ['api.mistral.ai'], writes: ['~/.vibe'] }),
  launch: ({ prompt, participant }) => ({
    args: ['-p', prompt, '--trust', '--auto-approve', '--output', 'streaming', ...(participant.args ?? [])],
  }),
  read: output,
};

import fs from 'node:fs';
import path from 'node:path';
import { readText } from '../base/files.js';
import type { Place } from './types.js';

const REFUSAL = 'disput: refused [push]: agents, checks and proofs do not push';
/** `git send-pack` quotes only the name of the file. */
const FILE = 'disput-refuses-pushes';

/**
 * `git push` dies on a bad `push.recurseSubmodules` before it looks at any remote, and quotes the value; `git send-pack`
 * dies on a bad `push.gpgSign`. No other command reads either. Unlike a rewritten URL, this also covers a remote
 * that is added during the turn.
 */
const CONFIG = `[push]
recurseSubmodules = "(set by disput)\\n${REFUSAL}\\n  leave the commits on the branch: a person pushes them"
gpgSign = refused
`;

/** The git directories of the repository, its linked worktrees and its submodules, as `includeIf.gitdir` patterns. */
function gitDirPatterns({ root, commonDir }: Place): string[] {
  const modules = path.join(root, '.gitmodules');
  const listed = fs.statSync(modules, { throwIfNoEntry: false })?.isFile() ? readText(modules) : '';
  // A repository that `git submodule add` found in place keeps its git directory there.
  const embedded = [...listed.matchAll(/^\s*path\s*=\s*"?(.+?)"?\s*$/gm)].map(([, at = '']) =>
    path.join(root, at, '.git'),
  );
  return [commonDir, ...embedded.filter((folder) => fs.existsSync(path.join(folder, 'HEAD')))]
    .map((folder) =>
      fs.realpathSync
        .native(folder)
        .replace(/[\\*?[]/g, '\\$&')
        .replaceAll('\n', '?'),
    )
    .flatMap((pattern) => [pattern, `${pattern}/`]);
}

/** The variables that make a push fail in this repository and in no other, after any config that `env` already passes. */
export function blockPushes(place: Place, scratch: string, env: NodeJS.ProcessEnv): NodeJS.ProcessEnv {
  const file = path.join(scratch, FILE);
  fs.writeFileSync(file, CONFIG);
  const added: NodeJS.ProcessEnv = {};
  let count = Number(env.GIT_CONFIG_COUNT) || 0;
  for (const pattern of gitDirPatterns(place)) {
    added[`GIT_CONFIG_KEY_${count}`] = `includeIf.gitdir:${pattern}.path`;
    added[`GIT_CONFIG_VALUE_${count++}`] = file;
  }
  return { ...added, GIT_CONFIG_COUNT: String(count) };
}

export const tracePushes = (trace: string): NodeJS.ProcessEnv => ({
  GIT_TRACE2_EVENT: trace,
  GIT_TRACE2_EVENT_BRIEF: '1',
  GIT_TRACE2_EVENT_NESTING: '1',
});

const TRACE_BYTES = 4 << 20;

/** The command lines of the git processes that died of the refusal, among the last few thousand. */
export function refusedPushes(trace: string): string[] {
  const stats = fs.lstatSync(trace, { throwIfNoEntry: false });
  if (!stats?.isFile()) return [];
  const end = Buffer.alloc(Math.min(stats.size, TRACE_BYTES));
  const file = fs.openSync(trace, 'r');
  fs.readSync(file, end, 0, end.length, stats.size - end.length);
  fs.closeSync(file);
  const refuses = (text: string | Buffer) => text.includes(REFUSAL) || text.includes(FILE);
  if (!refuses(end)) return [];

  const commands = new Map<string, string>();
  const refused: string[] = [];
  for (const line of end.toString().split('\n')) {
    try {
      const { event, sid, argv, msg } = JSON.parse(line);
      if (event === 'start') commands.set(sid, ['git', ...argv.slice(1)].join(' '));
      if (event === 'error' && refuses(msg)) refused.push(commands.get(sid) ?? 'git push');
    } catch {
      // The first line may be cut, and so may that of a killed git.
    }
  }
  return refused;
}

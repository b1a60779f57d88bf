// What a review holds and what it leaves out, which each call says first.

import { count, listOf, shortId } from '../../base/messages.js';
import { readChange } from '../../brief/change.js';
import { revList } from '../../git/refs.js';
import type { Repo } from '../../git/repo.js';
import { matcher } from '../../protocol/globs.js';
import { listChangedCode, type Work } from '../../runner/review/work.js';

export interface Scope extends Pick<Work, 'base' | 'baseName' | 'leftOut'> {
  commits: number;
  files: string[];
  added: number;
  removed: number;
}

/** What a call knows beside the record. */
export interface CallFacts {
  scope: Scope;
  warnings: string[];
  /** By id, what an open objection's proof prints on the work as it is now. */
  outputs: Record<string, string>;
  /** For somebody else's work, the option that each advised command needs, such as `--branch origin/x`. */
  others?: string;
}

const steersAgents = matcher([
  '**/{AGENTS,AGENTS.override,CLAUDE,CLAUDE.local,GEMINI,REVIEW}.md',
  '**/{.mcp.json,opencode.json,opencode.jsonc}',
  '**/.{agents,claude,codex,gemini,opencode,vibe}{,/**}',
]);

export async function readScope(repo: Repo, { base, baseName, head, tree, leftOut }: Work): Promise<Scope> {
  const { files } = await readChange(repo, base, tree);
  const sum = (side: 'added' | 'removed') => files.reduce((total, file) => total + file[side], 0);
  const commits = revList(repo, head, `^${base}`).length;
  return {
    base,
    baseName,
    commits,
    files: files.map(({ path }) => path),
    added: sum('added'),
    removed: sum('removed'),
    leftOut,
  };
}

export const describeScope = ({ base, baseName, commits, files, added, removed }: Scope): string =>
  `reviewing from ${baseName ? `${baseName} (${shortId(base)})` : shortId(base)}: ${count(commits, 'commit')}, ` +
  `${count(files.length, 'file')}, ${count(added + removed, 'line')} (+${added} -${removed})`;

export async function listWarnings(repo: Repo, work: Work): Promise<string[]> {
  const { config, leftOut } = work;
  const steering = (await listChangedCode(repo, work)).filter(steersAgents);
  return [
    config.warning,
    leftOut.length > 0 &&
      `untracked, and no part of the work until you \`git add\` them (protected, ignored by the base, or a repository): ${listOf(leftOut)}`,
    steering.length > 0 &&
      `the work changes agents' settings or instructions, which no approver follows; read them yourself: ${steering.join(', ')}`,
  ].filter((warning) => typeof warning === 'string');
}

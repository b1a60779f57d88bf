// The project's own rules for reviewers and agents, as the base has them: the work cannot write its judge's rules.
import path from 'node:path';
import { entryAt, isTree, readCommit, readEntry } from '../git/objects.js';
import type { Repo } from '../git/repo.js';
import { listFoldersAbove } from './change.js';

export interface RuleFile {
  path: string;
  /** Empty for a file of over 1 MB. */
  text: string;
}

const NAMES = ['REVIEW.md', 'AGENTS.md', 'CLAUDE.md'];
const SYMLINK = '120000';

/** Follows links within the tree. */
async function readRuleFile(repo: Repo, tree: string, file: string, links = 0): Promise<RuleFile | undefined> {
  const entry = await entryAt(repo, tree, file);
  if (!entry || isTree(entry) || links > 8) return undefined;
  const { bytes, size } = await readEntry(repo, entry, file);
  const text = new TextDecoder(bytes[0] === 0xff && bytes[1] === 0xfe ? 'utf-16le' : 'utf-8').decode(bytes);
  if (entry.mode === SYMLINK) return readRuleFile(repo, tree, path.posix.join(file, '..', text), links + 1);
  // A CLAUDE.md often only imports its neighbour.
  const isEmpty = /^\s*(@(\.\/)?AGENTS\.md\s*)?$/.test(text) && size === bytes.length;
  return isEmpty ? undefined : { path: file, text: text.replace(/\r\n/g, '\n').trim() };
}

/** Those of the root and of the folders above the files, outermost first, and each text once. */
export async function readProjectRules(repo: Repo, base: string, files: string[]): Promise<RuleFile[]> {
  const { tree } = await readCommit(repo, base);
  const names = listFoldersAbove(files).flatMap((folder) => NAMES.map((name) => folder + name));
  const found = (await Promise.all(names.map((name) => readRuleFile(repo, tree, name)))).flatMap((file) => file ?? []);
  return found.filter((file, index) => found.findIndex(({ text }) => text === file.text) === index);
}

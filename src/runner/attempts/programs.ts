// The work never chooses its judge: a file that an approver's command names is as the base has it.

import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { statOrNothing } from '../../base/files.js';
import { Failure, shellQuote } from '../../base/messages.js';
import { type Commit, git, type Repo, tryGit } from '../../git/repo.js';
import { entryAt, isRegular, listChanges, readEntry } from '../../git/trees.js';
import { PATHS_ON_STDIN } from '../../git/work-tree.js';
import { unguarded } from '../../record/layout.js';
import type { Participant } from '../../schema/types.js';

/** What may be a path in a line of shell, or in an option's value. */
const TOKEN = /[^\s'"`=;&|()<>]+/g;

const isFile = (file: string) => statOrNothing(file)?.isDirectory() === false;
const isWithin = (file: string, folder: string) => `${file}/`.startsWith(`${folder}/`);

/** The path from the root that a word names, if it names one: also through `~`, a variable, or a link from outside. */
function findInHome({ root }: Repo, word: string): string | undefined {
  const expanded = word
    .replace(/^(~|\$\{?HOME\}?)(?=\/)/, os.homedir)
    .replace(/^\$\{?(PWD|DISPUT_HOME)\}?(?=\/)/, () => root);
  const file = path.resolve(root, expanded);
  return [file, ...(fs.existsSync(file) ? [fs.realpathSync(file)] : [])]
    .map((each) => path.relative(root, each))
    .find((each) => each && !/^\.\.(\/|$)/.test(each));
}

/** What stands before a folder from which the later words of a command are read. */
const ENTERS = /^(cd|pushd|-C|--(chdir|cwd|prefix|directory))$/;
/** An interpreter's option, with its value where that is a word of its own. */
const OPTION = /-(r|W|X|C|tags|ldflags|mod|-(require|import|loader|env-file|conditions|config)) \S+|-(?!-test)\S+/
  .source;
/** What stands before a program that may be a folder or a module. Any other folder may be the work that is to be read. */
const RUNS = new RegExp(
  `(\\b(node|tsx|ts-node|python[\\d.]*|(go|deno|bun) run)( (${OPTION}))*|--[^\\s=]*(plugin|extension)[^\\s=]*)$`,
);
const ENDINGS = ['', '.js', '.cjs', '.mjs', '.ts', '.json', '.py', '.rb', '/index.js', '/__init__.py'];

/** The files that an interpreter may take a module's name for. */
const spellModule = (name: string): string[] =>
  [name, name.replace(/\b\.\b/g, '/')].flatMap((stem) => ENDINGS.map((ending) => stem + ending));

/** The paths that a command names, and among them the `programs`, which count with all that lies below them. */
function listNamed(home: Repo, { command = [], acp = [], args = [] }: Participant) {
  const [program] = [...command, ...acp];
  const onPath = program ? (process.env.PATH ?? '').split(':').map((folder) => path.join(folder, program)) : [];
  const words = [...command, ...acp, ...args];
  const line = words.join(' ').replace(/['"\s]+/g, ' ');
  const find = (names: string[]) => names.flatMap((name) => findInHome(home, name) ?? []);
  const [files, programs, folders] = [find([...onPath, ...words]), [] as string[], [] as string[]];
  for (const { 0: token, index } of line.matchAll(TOKEN)) {
    const before = line.slice(0, index).replace(/[ =]+$/, '');
    const named = [token, ...folders.map((folder) => path.join(folder, token))];
    if (ENTERS.test(before.match(TOKEN)?.at(-1) ?? '')) folders.push(...find(named));
    if (RUNS.test(before)) programs.push(...find(named.flatMap(spellModule)));
    files.push(...find(named));
  }
  return { files: [...files, ...programs], programs };
}

/** The files in or below `folder` that the base's version of a script names. */
async function listLoaded(home: Repo, base: Commit, script: string, folder: string): Promise<string[]> {
  const entry = await entryAt(home, base.tree, script);
  if (!entry || !isRegular(entry)) return [];
  const text = Buffer.from((await readEntry(home, entry, script)).bytes).toString();
  const tokens = text.includes('\0') ? [] : (text.match(TOKEN) ?? []);
  return tokens
    .flatMap((token, index) => {
      const isModule = /^\.\.?\//.test(token) || /^(from|import|require_relative)$/.test(tokens[index - 1] ?? '');
      // A variable at the start stands for the script's folder, or for the root.
      return isModule ? spellModule(token) : token.replace(/^(.*\}|\$\w+)/, '');
    })
    .flatMap((name) => [path.join(path.dirname(script), name), path.join('.', name)])
    .filter((file) => file.startsWith(`${folder}/`));
}

/** As many as Linux follows. */
const MOST_LINKS = 40;

/** A path, and each that it becomes by the base's links. */
async function followLinks(home: Repo, base: Commit, file: string, links = 0): Promise<string[]> {
  const names = file.split('/');
  for (let end = 1; end <= names.length && links < MOST_LINKS; end++) {
    const link = names.slice(0, end).join('/');
    const entry = await entryAt(home, base.tree, link);
    if (entry?.mode !== '120000') continue;
    const target = Buffer.from((await readEntry(home, entry, link)).bytes).toString();
    const next = findInHome(home, path.resolve(home.root, path.dirname(link), target, ...names.slice(end)));
    return [file, ...(next ? await followLinks(home, base, next, links + 1) : [])];
  }
  return [file];
}

/** The files of the work that would decide how this approver plays, where they differ from the base's. */
export async function listJudgingFiles(home: Repo, player: Participant, base: Commit, work: Commit): Promise<string[]> {
  const follow = async (files: string[]) =>
    (await Promise.all(files.map((file) => followLinks(home, base, file)))).flat();
  const { files, programs } = listNamed(home, player);
  const folderOf = new Map((await follow(files)).map((file) => [file, path.dirname(file)]));
  for (const [script, folder] of folderOf)
    for (const file of await follow(await listLoaded(home, base, script, folder))) folderOf.set(file, folder);
  const [named, folders] = [[...folderOf.keys()], await follow(programs)];
  const judging = (await listChanges(home, work.tree, [base.tree])).filter(
    ({ path: file }) => named.some((each) => isWithin(each, file)) || folders.some((each) => isWithin(file, each)),
  );
  for (const { path: file, status } of judging) {
    // The seat has a submodule's files only as the work has them.
    if (status !== 'added' && (await entryAt(home, base.tree, file))?.mode !== '160000') continue;
    throw new Failure(
      `${player.name}'s command names ${file}, which is part of the work that ${player.name} is to judge`,
      'commit that file before the work starts, or keep it outside the repository',
    );
  }
  return judging.map((change) => change.path);
}

/** Gives the seat these files as the base has them. Its git does not take that for the approver's edit. */
export function restoreFromBase(seat: Repo, base: Commit, files: string[]): void {
  if (files.length === 0) return;
  const input = files.join('\0');
  unguarded(seat, ['--literal-pathspecs', 'restore', `--source=${base.id}`, ...PATHS_ON_STDIN], { input });
  for (const file of files) tryGit(seat, ['update-index', '--skip-worktree', '--', file]);
}

/** The tracked files that an approver's seat has in another state on purpose, as above or because its CLI would load them. */
export const listReplaced = (seat: Repo): Set<string> =>
  new Set(git(seat, ['ls-files', '-tz']).match(/(?<=(?:^|\0)S )[^\0]+/g));

/** The player with its command aimed at the seat's files, or at the person's where only they have one, as an untracked script. */
export function locatePrograms(home: Repo, seat: Repo, player: Participant): Participant {
  const find = (word: string) => {
    const file = findInHome(home, word);
    if (!file) return word.startsWith('../') && isFile(path.join(home.root, word)) ? path.join(home.root, word) : word;
    const found = [seat, home].map(({ root }) => path.join(root, file)).find(isFile);
    return found && found !== path.resolve(seat.root, word) ? found : word;
  };
  const findInLine = (token: string, at: number, line: string) => {
    const found = token.includes('/') ? find(token) : token;
    return found === token || /['"]/.test(line[at - 1] ?? '') ? found : shellQuote(found);
  };
  const locate = (word: string) => (find(word) === word ? word.replace(TOKEN, findInLine) : find(word));
  // A program's bare name is looked up on PATH.
  const locateProgram = (word: string) => {
    const onPath = (process.env.PATH ?? '').split(':').map((folder) => path.resolve(home.root, folder, word));
    const file = onPath.find(isFile);
    return file && findInHome(home, file) ? find(file) : word;
  };
  const all = (words?: string[]) =>
    words?.map((word, index) => (index || word.includes('/') ? locate(word) : locateProgram(word)));
  return {
    ...player,
    command: all(player.command),
    acp: all(player.acp),
    args: player.args?.map(locate),
  } as Participant;
}

import fs from 'node:fs';
import path from 'node:path';
import { Failure } from '../base/messages.js';
import { type GitPlace, git, type Repo, tryGit } from './repo.js';

/** Every file that git reads its config from, and every folder of hooks that one names, overridden or not. */
export function configSources(root: string): { files: string[]; hookFolders: string[] } {
  const listing = git({ root }, ['config', '--list', '--show-origin', '-z']);
  const entries = [...listing.matchAll(/([^\0]*)\0([^\0]*)\0/g)];
  const values = (column: 1 | 2, prefix: string) => [
    ...new Set(entries.flatMap(({ [column]: text }) => (text?.startsWith(prefix) ? [text.slice(prefix.length)] : []))),
  ];
  return { files: values(1, 'file:'), hookFolders: values(2, 'core.hookspath\n') };
}

/** A key as git spells it, and a value. */
export type Setting = [key: string, value: string];

export const isTurnedOn = (repo: Repo, key: string): boolean =>
  tryGit(repo, ['config', '--type=bool', key]).stdout.trim() === 'true';

const configFile = ({ commonDir }: Repo) => path.join(commonDir, 'config');

/** The directory that git takes this work tree's hooks from. */
export function hooksDirectory(repo: Repo): string {
  // An empty core.hooksPath makes git look at the root of the file system, and this query fail.
  const { stdout } = tryGit(repo, ['rev-parse', '--path-format=absolute', '--git-path', 'hooks']);
  return stdout.replace(/\n$/, '') || '/';
}

/** Where the core.hooksPath in force is set: `global`, `local`, `worktree`, `command`... */
export const hooksPathScope = (repo: Repo): string =>
  tryGit(repo, ['config', '--show-scope', '--get', 'core.hooksPath']).stdout.split('\t')[0] ?? '';

/** The main work tree, if the git directory tells where it is. A submodule's does, by core.worktree. */
export function mainWorkTree(repo: Repo): string | undefined {
  if (path.basename(repo.commonDir) === '.git') return path.dirname(repo.commonDir);
  const { code, stdout } = tryGit(repo, ['config', '--file', configFile(repo), 'core.worktree']);
  return code === 0 ? path.resolve(repo.commonDir, stdout.replace(/\n$/, '')) : undefined;
}

export function removeInclude(repo: Repo, included: string): void {
  const entry = ['include.path', included];
  const config = ['config', '--file', configFile(repo), '--fixed-value'];
  if (tryGit(repo, [...config, '--get-all', ...entry]).code === 0) git(repo, [...config, '--unset-all', ...entry]);
}

/** `git config --add` would join an earlier [include] section, so this appends one, under git's own lock. */
export function includeLast(repo: Repo, included: string): void {
  removeInclude(repo, included);
  const file = fs.realpathSync(configFile(repo));
  const lock = `${file}.lock`;
  if (fs.existsSync(lock))
    throw new Failure(`the git config is locked: ${lock}`, 'if no git is running, delete that file');
  const text = fs.readFileSync(file);
  const section = `${text.at(-1) === 0x0a ? '' : '\n'}[include]\n\tpath = ${included}\n`;
  fs.writeFileSync(lock, Buffer.concat([text, Buffer.from(section)]), { flag: 'wx' });
  fs.chmodSync(lock, fs.statSync(file).mode);
  fs.renameSync(lock, file);
}

let version: string | undefined;

/** As in `2.39.5`. */
export function gitVersion(repo: Repo): string {
  version ??= git(repo, ['version']).match(/\d+(\.\d+)+/)?.[0] ?? '';
  return version;
}

export const isGitAtLeast = (repo: Repo, least: string): boolean =>
  gitVersion(repo).localeCompare(least, 'en', { numeric: true }) >= 0;

/** The hooks that git's config defines, as `hook.<name>.event`. */
export function listConfigHooks(repo: Repo): { name: string; event: string }[] {
  const { stdout } = tryGit(repo, ['config', '--get-regexp', '^hook\\..*\\.event$']);
  return [...stdout.matchAll(/^hook\.(.*)\.event (.*)$/gm)].map(([, name = '', event = '']) => ({ name, event }));
}

/** The settings of the repository's own config files, and of those that they include. */
export const listOwnSettings = (repo: Repo): Setting[] => listSettings(repo, [], /^(local|worktree)$/);

/** The settings in force, in the order in which git reads them. `options` are git's own. */
export function listSettings(place: GitPlace, options: string[], scopes = /./): Setting[] {
  const listing = git(place, [...options, 'config', '--show-scope', '--list', '-z']);
  const entries = [...listing.matchAll(/(\w+)\0([^\n\0]+)(?:\n([^\0]*))?\0/g)];
  return entries.filter(([, scope = '']) => scopes.test(scope)).map(([, , key = '', value = 'true']) => [key, value]);
}

export const quoteValue = (value: string): string => `"${value.replace(/[\\"]/g, '\\$&').replaceAll('\n', '\\n')}"`;

/** As the text of a config file. */
export const formatSettings = (settings: Setting[]): string =>
  settings
    .map(([key, value]) => {
      const [, section, middle, name] = /^([^.]+)(?:\.(.*))?\.([^.]+)$/.exec(key) ?? [];
      return `[${section}${middle === undefined ? '' : ` ${quoteValue(middle)}`}]\n\t${name} = ${quoteValue(value)}\n`;
    })
    .join('');

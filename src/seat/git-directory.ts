// A seat's git directory borrows the objects of the repository that it comes from, and shares nothing else with it: what an
// agent does there to refs, the stash or the config stays there, and no seat sees another's commits.

import fs from 'node:fs';
import path from 'node:path';
import { remove, writeWhole } from '../base/files.js';
import { shellQuote } from '../base/text.js';
import { formatSettings } from '../git/config.js';
import type { Setting } from '../git/config-text.js';
import type { Repo } from '../git/repo.js';
import { git, records } from '../git/run.js';

/** What decides how a file looks in the work tree, and who commits. */
const OF_FILES =
  /^(user\.(name|email)|(filter|diff|merge)\..*\..*|branch\..*\.(remote|merge)|core\.(autocrlf|eol|filemode|ignorecase|symlinks|precomposeunicode|excludesfile|attributesfile))$/;
const OF_REMOTES = /^remote\..*\.(url|fetch|promisor|partialclonefilter)$/;
const OF_ACCESS = /^((credential|http|url|protocol|submodule)\..*|lfs\.(?!storage).*|core\.sshcommand)$/;
const FILTER = /^(filter\.(?!lfs\.).*\.(clean|smudge|process|required)|diff\..*\.textconv)$/;

export function readSettings(source: Repo): Setting[] {
  const listing = git({ root: source.root, isSubmodule: true }, ['--git-dir', source.gitDir, 'config', '-z', '--list']);
  return records(listing, '\0').map((entry) => {
    const [key = '', ...lines] = entry.split('\n');
    return [key, lines.length ? lines.join('\n') : 'true'];
  });
}

/** Somebody else's code gets files as they are stored: a filter other than LFS's may decrypt them. */
export const withoutFilters = (settings: Setting[]): Setting[] =>
  settings.filter(([key]) => FILTER.test(key) && key.startsWith('filter.')).map(([key]) => [key, '']);

/** A filter runs with the source's git directory, where git-crypt and its like keep their keys. So no key is copied. */
function lendFilter({ gitDir }: Repo, [key, value]: Setting): Setting {
  if (!FILTER.test(key) || key.endsWith('.required') || !value) return [key, value];
  const folder = /\.(clean|smudge)$/.test(key) ? gitDir.replaceAll('%', '%%') : gitDir;
  return [key, `export GIT_DIR=${shellQuote(folder)} GIT_WORK_TREE="$PWD"; ${value}`];
}

function lendRemote({ root }: Repo, [key, value]: Setting, isUntrusted?: boolean): Setting[] {
  if (!/^remote\..*\.url$/.test(key)) return [[key, value]];
  const url = /^[^/]*:|^~/.test(value) ? value : path.resolve(root, value);
  return [
    [key, isUntrusted ? url.replace(/^((?!ssh)[\w+]+:\/\/)[^/]*@|\?.*/g, '$1') : url],
    [key.replace(/url$/, 'pushurl'), 'disput-refuses-pushes'],
  ];
}

interface Lending {
  source: Repo;
  settings: Setting[];
  /** Where the settings of the remotes go. */
  remotesFile: string;
  isSha256: boolean;
  isSparse: boolean;
  isUntrusted?: boolean;
}

/** Writes a seat's config anew, and removes its hooks. */
export function writeConfig(gitDir: string, lending: Lending): void {
  const { source, settings, remotesFile, isSha256, isSparse, isUntrusted } = lending;
  const remotes = settings.filter(([key]) => OF_REMOTES.test(key) || (!isUntrusted && OF_ACCESS.test(key)));
  const lent = remotes.flatMap((each): Setting[] =>
    // An empty value resets the list. Otherwise a header of the person's global config would be sent twice.
    each === remotes.find(([key]) => key === each[0] && key.endsWith('.extraheader'))
      ? [[each[0], ''], each]
      : lendRemote(source, each, isUntrusted),
  );
  writeWhole(remotesFile, formatSettings(lent), { mode: 0o600 });
  const ofFiles = settings.filter(([key]) => OF_FILES.test(key) && !(isUntrusted && FILTER.test(key)));
  const own = {
    'core.repositoryFormatVersion': isSha256 ? '1' : '0',
    ...(isSha256 && { 'extensions.objectFormat': 'sha256' }),
    'core.bare': 'false',
    'core.hooksPath': '.git/hooks',
    'core.fsmonitor': 'false',
    'core.splitIndex': 'false',
    'core.sparseCheckout': String(isSparse),
    'gc.auto': '0',
    'maintenance.auto': 'false',
    'include.path': remotesFile,
  };
  const filters = isUntrusted ? withoutFilters(settings) : [];
  const config = [...ofFiles.map((each) => lendFilter(source, each)), ...filters, ...Object.entries(own)];
  writeWhole(path.join(gitDir, 'config'), formatSettings(config));
  for (const name of ['hooks', 'disput/hooks', 'index.lock', 'HEAD.lock']) remove(path.join(gitDir, name));
}

/** Fills an empty `gitDir`, with a copy of the branches and tags. HEAD is at `head`, on `branch` if there is one. */
export function writeGitDirectory(gitDir: string, source: Repo, head: string, branch?: string): void {
  const query = [
    'for-each-ref',
    '--format=%(objectname) %(refname) %(symref)',
    'refs/heads',
    'refs/remotes',
    'refs/tags',
  ];
  const listing = git({ root: source.root, isSubmodule: true }, ['--git-dir', source.gitDir, ...query]);
  const refs = records(listing).map((line) => line.split(' '));
  const sparse = path.join(source.gitDir, 'info/sparse-checkout');
  const files: Record<string, string> = {
    ...Object.fromEntries(refs.flatMap(([, ref, target]) => (target ? [[ref, `ref: ${target}\n`]] : []))),
    ...(branch ? { HEAD: `ref: ${branch}\n`, [branch]: `${head}\n` } : { HEAD: `${head}\n` }),
    'packed-refs': refs.map(([id, ref, target]) => (target ? '' : `${id} ${ref}\n`)).join(''),
    // LFS also finds the source's own objects by this file.
    'objects/info/alternates': `${path.join(source.commonDir, 'objects')}\n`,
    ...(fs.existsSync(sparse) && { 'info/sparse-checkout': `${fs.readFileSync(sparse, 'utf8')}\n/.disput/\n` }),
  };
  fs.mkdirSync(path.join(gitDir, 'refs'), { recursive: true });
  for (const [name, text] of Object.entries(files)) writeWhole(path.join(gitDir, name), text);
  for (const name of ['shallow', 'info/exclude', 'info/attributes']) {
    const from = path.join(source.commonDir, name);
    if (fs.existsSync(from)) writeWhole(path.join(gitDir, name), fs.readFileSync(from));
  }
}

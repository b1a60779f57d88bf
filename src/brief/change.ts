// What differs between two commits, file by file, and which of those files an approver is to read.
import path from 'node:path';
import { memo } from '../base/memo.js';
import { isCode } from '../base/paths.js';
import { readObject } from '../git/batch.js';
import { type Changed, changedFiles } from '../git/diff.js';
import { entryAt, isRegular } from '../git/objects.js';
import type { Repo } from '../git/repo.js';
import { git, records, tryGit } from '../git/run.js';
import { withOwnIndex } from '../git/snapshot.js';
import { GITLINK, openSubmodule } from '../git/submodules.js';
import { matcher } from '../protocol/globs.js';
import type { Config } from '../schema/types.js';

export interface ChangedFile extends Pick<Changed, 'path' | 'from' | 'status'> {
  added: number;
  removed: number;
  /** Why the brief names it and does not show it. */
  leftOut?: 'lock file' | 'generated' | 'ignored' | 'binary' | 'submodule that this clone lacks';
}

/** The files that changed in one repository: the outer one, or the submodule at `folder`. Paths start at the outer root. */
export interface RepoChange {
  folder: string;
  from: string;
  to: string;
  files: ChangedFile[];
  /** Where files are stored encrypted: the diff drivers whose `textconv` must give a file as it is checked out. */
  drivers: string[];
}

export interface CodeChange {
  files: ChangedFile[];
  /** The outer repository first. */
  repos: RepoChange[];
}

const isLockFile = matcher(
  [
    '{package-lock.json,npm-shrinkwrap.json,pnpm-lock.yaml,bun.lockb,packages.lock.json,Package.resolved}',
    '{go.sum,go.work.sum,gradle.lockfile,.terraform.lock.hcl,pylock.toml,MODULE.bazel.lock}',
    '{yarn,bun,deno,Cargo,poetry,uv,Pipfile,pdm,pixi,Gemfile,composer,flake,mix,pubspec,Podfile,renv}.lock',
  ].map((names) => `**/${names}`),
);

/** A larger file that git takes for binary is not opened to find out. */
const MOST_SNIFFED = 20_000_000;

/** The root, as '', and each folder above the files, outermost first. Each of those ends in a slash. */
export function listFoldersAbove(files: string[]): string[] {
  const folders = new Set(['']);
  for (const file of files) for (const { index } of file.matchAll(/\//g)) folders.add(file.slice(0, index + 1));
  return [...folders].sort((a, b) => a.split('/').length - b.split('/').length);
}

/** Git takes any file with a NUL for binary. Real binaries are full of bytes that no text has. */
function decodeText(bytes: Buffer): string | undefined {
  const text = bytes.toString();
  const isUtf16 = /^(fffe|feff)/.test(bytes.toString('hex', 0, 2));
  if (isUtf16 || !bytes.includes(0)) return text;
  const odd = text.length - text.replace(/[^\P{Cc}\s]|\ufffd/gu, '').length;
  return odd > 1 && odd > text.length / 10 ? undefined : text;
}

/** git-crypt and transcrypt give a filter and a diff driver the same name. */
function listDrivers(repo: Repo): string[] {
  const query = ['config', '--name-only', '--get-regexp', '^(diff\\..*\\.textconv|filter\\..*\\.smudge)$'];
  const keys = records(tryGit(repo, query).stdout);
  const drivers = keys.flatMap((key) => /^diff\.(.*)\.textconv$/.exec(key)?.[1] ?? []);
  return drivers.some((name) => name !== 'lfs' && keys.includes(`filter.${name}.smudge`)) ? [...new Set(drivers)] : [];
}

const driversByRepo = memo<string[]>(16);

/** One side of a file as text, or undefined for a real binary. */
async function readSide(repo: Repo, id: string, file: string, isFiltered: boolean): Promise<string | undefined> {
  const blob = /[^0]/.test(id) ? await readObject(repo, id) : undefined;
  if (!blob) return '';
  if (blob.size > MOST_SNIFFED) return undefined;
  if (!isFiltered && blob.bytes.length === blob.size) return decodeText(blob.bytes);
  const args = ['cat-file', ...(isFiltered ? ['--filters', `--path=${file}`] : ['blob']), id];
  const { code, stdout } = tryGit(repo, args, { encoding: 'latin1' });
  return code === 0 ? decodeText(Buffer.from(stdout, 'latin1')) : undefined;
}

/** The size of a change that git would not count. A line that only moved counts as unchanged. */
async function measure(repo: Repo, { ids, path: file, status }: Changed, isFiltered: boolean) {
  const [before, after] = await Promise.all(ids.map((id) => readSide(repo, id, file, isFiltered)));
  if ((status === 'removed' ? before : after) === undefined) return { leftOut: 'binary' as const };
  const counts = new Map<string, number>();
  for (const line of before?.match(/.*\n|.+/g) ?? []) counts.set(line, (counts.get(line) ?? 0) - 1);
  for (const line of after?.match(/.*\n|.+/g) ?? []) counts.set(line, (counts.get(line) ?? 0) + 1);
  const sum = (sign: number) => [...counts.values()].reduce((total, n) => total + Math.max(n * sign, 0), 0);
  return { added: sum(1), removed: sum(-1) };
}

function readSubmodule(outer: Repo, { path: inside, ids, modes }: Changed, folder: string) {
  const repo = openSubmodule(path.join(outer.root, inside));
  if (!repo) return undefined;
  const empty = git(repo, ['hash-object', '-t', 'tree', '--stdin'], { input: '' });
  const [from = '', to = ''] = ids.map((id, side) => (modes[side] === GITLINK ? id : empty));
  const isThere = (id: string) => tryGit(repo, ['cat-file', '-e', id]).code === 0;
  return isThere(from) && isThere(to) ? readRepos(repo, from, to, `${folder}${inside}/`) : undefined;
}

async function readRepos(repo: Repo, from: string, to: string, folder: string): Promise<RepoChange[]> {
  const changed = changedFiles(repo, [from, to], true).filter(
    (file) => folder || isCode(file.path) || isCode(file.from ?? file.path),
  );
  const own: RepoChange = {
    folder,
    from,
    to,
    files: [],
    drivers: changed.length ? await driversByRepo(repo.root, async () => listDrivers(repo)) : [],
  };
  const inner: RepoChange[] = [];
  for (const file of changed) {
    const named = { path: folder + file.path, from: file.from && folder + file.from, status: file.status };
    const isSubmodule = file.modes.includes(GITLINK);
    const inside = isSubmodule && (await readSubmodule(repo, file, folder));
    inner.push(...(inside || []));
    // A file that replaces a submodule, or that a submodule replaces, is shown too.
    const isFile = file.modes.some((mode) => mode !== GITLINK && Number(mode) > 0);
    if (inside && !isFile) continue;
    const size = isFile
      ? (file.size ?? (await measure(repo, file, own.drivers.length > 0)))
      : { leftOut: 'submodule that this clone lacks' as const };
    own.files.push({ ...named, added: 0, removed: 0, ...size });
  }
  return [own, ...inner];
}

/** The files that `base` marks `linguist-generated`. The work's own attributes could hide anything. */
async function findGenerated(repo: Repo, base: string, files: string[]): Promise<Set<string>> {
  const tree = (await readObject(repo, `${base}^{tree}`))?.id;
  let entries = '';
  for (const folder of listFoldersAbove(files)) {
    const entry = await entryAt(repo, tree, `${folder}.gitattributes`);
    if (entry && isRegular(entry)) entries += `${entry.mode} ${entry.id}\t${folder}.gitattributes\0`;
  }
  if (!entries || files.length === 0) return new Set();
  const output = withOwnIndex(repo, (env) => {
    git(repo, ['update-index', '-z', '--index-info'], { env, input: entries });
    const input = `${files.join('\0')}\0`;
    return git(repo, ['check-attr', '--cached', '-z', '--stdin', 'linguist-generated'], { env, input });
  });
  const values = [...output.matchAll(/([^\0]*)\0[^\0]*\0([^\0]*)\0/g)];
  return new Set(values.flatMap(([, file = '', value]) => (value === 'set' || value === 'true' ? file : [])));
}

const changes = memo<CodeChange>(4);

/** `from` and `to` are the ids of commits or trees. What `base` marks as generated is left out. */
export function readChange(repo: Repo, from: string, to: string, config?: Config, base = from): Promise<CodeChange> {
  const ignore = config?.review?.ignore ?? [];
  return changes(JSON.stringify([repo.root, from, to, base, ignore]), async () => {
    const repos = await readRepos(repo, from, to, '');
    const files = repos.flatMap((each) => each.files);
    const namesOf = (file: ChangedFile) => (file.from ? [file.from, file.path] : [file.path]);
    const generated = await findGenerated(repo, base, files.flatMap(namesOf));
    const isIgnored = matcher(ignore);
    const findReason = (name: string) =>
      isLockFile(name) ? 'lock file' : generated.has(name) ? 'generated' : isIgnored(name) ? 'ignored' : undefined;
    // Code that is renamed to or from such a name is still shown.
    for (const file of files) if (namesOf(file).every(findReason)) file.leftOut ??= findReason(file.path);
    return { files, repos };
  });
}

// A flag names a change that can make the checks pass without making the code right. It refuses nothing.

import nodePath from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { oneLine, orNothing, type Source } from '../../base/messages.js';
import { CONFIG, isCode } from '../../base/paths.js';
import { type Changed, changedFiles } from '../../git/diff.js';
import { type Commit, findCommit, type Repo } from '../../git/repo.js';
import { readEntry, readFile } from '../../git/trees.js';
import { matcher } from '../../protocol/globs.js';
import { configAt } from '../state.js';
import { findWeakenings, isTestFile, listAddedTests, mayHoldTests, type Weakening } from './tests.js';

// The files that decide what the checks run, and what a change did to one.

/** Any change to one of these counts. */
const isRunnerFile = matcher(
  [
    '{Makefile,makefile,GNUmakefile,*.mk,justfile,Justfile,Taskfile.yml,Taskfile.yaml,Rakefile,turbo.json}',
    '{jest,vitest,playwright,cypress,ava,eslint}.{config,setup,workspace}.*',
    '{karma.conf.*,.mocharc*,.nycrc*,.c8rc*,.eslintrc*,.eslintignore,biome.json,biome.jsonc,tsconfig.json}',
    '{pytest.ini,tox.ini,noxfile.py,conftest.py,.coveragerc,mypy.ini,ruff.toml,.ruff.toml,.flake8}',
    '{.rspec,.rubocop.yml,phpunit.xml,phpunit.xml.dist,.golangci.*,nextest.toml,clippy.toml,*.runsettings}',
  ].map((names) => `**/${names}`),
);

const SECTIONS =
  /^\[+(?:tool[.:])?(?:pytest|tox|coverage|mypy|pyright|ruff|flake8|poe|hatch\.envs|pdm\.scripts|test\b|lints)/;

const pickSections = (text: string) => text.split(/^(?=\[)/m).filter((section) => SECTIONS.test(section));
const pickLines = (pattern: RegExp) => (text: string) => text.split('\n').filter((line) => pattern.test(line));

/** Files that hold much else, each with what picks the parts that matter. */
const MIXED_FILES: [RegExp, (text: string) => string[]][] = [
  [/^(pyproject\.toml|setup\.cfg|Cargo\.toml)$/, pickSections],
  [
    /^(pom\.xml|build\.gradle(\.kts)?)$/,
    pickLines(/skip|surefire|failsafe|[ei][xn]clude|ignoreFailures|enabled|onlyIf/i),
  ],
  [/^CMakeLists\.txt$/, pickLines(/test/i)],
  [/^vite\.config\.\w+$/, (text) => text.match(/\btest: ?\{[\s\S]*/) ?? []],
];

const MANIFESTS = ['package.json', 'composer.json', 'deno.json'];
const TOOL_KEYS = ['jest', 'mocha', 'ava', 'nyc', 'c8', 'eslintConfig'];
const CHECKING_SCRIPT = /test|lint|check|verify/;

const INTERPRETER = /^(?:(?:ba|da|z)?sh|\.|source|node|tsx|ts-node|bun|deno|python[\d.]*|ruby|perl|php|pwsh)$/;
const PREFIX = /^(?:\w+=.*|-.*|!|env|exec|time|npx|uv|poetry|bundle|run|if|then|else|do)$/;

function parseManifest(text: string): { scripts: Record<string, unknown> } & Record<string, unknown> {
  const fields = orNothing(() => JSON.parse(text));
  return { ...fields, scripts: { ...fields?.tasks, ...fields?.scripts } };
}

/** The files that some shell starts, directly or through an interpreter. A file that it only reads is not one. */
function listPrograms(shell: string): string[] {
  return shell.split(/[\n;&|()`]/).flatMap((command) => {
    const words = command.replace(/['"]/g, '').split(/\s+/);
    const [first = '', ...rest] = words
      .map((word) => word.replace(/^@/, ''))
      .filter((word) => word && !PREFIX.test(word));
    const program = INTERPRETER.test(nodePath.basename(first))
      ? rest.find((word) => !INTERPRETER.test(word))
      : first.includes('/') && first;
    return program ? nodePath.normalize(program) : [];
  });
}

/** What the checks come to: the words of their commands, and the files that these start. */
interface Reach {
  words: Set<string>;
  programs: Set<string>;
}

/** Follows the checks through the root's package.json and Makefile, and through the shell scripts that they start. */
export async function followChecks(checks: string[], read: (path: string) => Promise<string>): Promise<Reach> {
  const scripts = new Map(Object.entries(parseManifest(await read('package.json')).scripts));
  const reach: Reach = { words: new Set(), programs: new Set() };
  const commands = [...checks];
  // The list grows as it is read.
  for (const command of commands) {
    for (const word of command.split(/[\s;&|()'"]+/)) {
      if (reach.words.has(word)) continue;
      reach.words.add(word);
      commands.push(...['pre', '', 'post'].map((when) => String(scripts.get(when + word) ?? '')));
      if (word === 'make') commands.push(await read('Makefile'));
    }
    for (const program of listPrograms(command)) {
      if (reach.programs.has(program)) continue;
      reach.programs.add(program);
      if (/\.(ba)?sh$|\/[^./]+$|^[^./]+$/.test(program)) commands.push(await read(program));
    }
  }
  return reach;
}

/** A check may change its folder first, so the end of the path is enough. */
const isStarted = (path: string, { programs }: Reach) =>
  [...programs].some((program) => path === program || path.endsWith(`/${program}`));

export function mayDecideChecks(path: string, reach: Reach): boolean {
  const name = nodePath.basename(path);
  const isMixed = MANIFESTS.includes(name) || MIXED_FILES.some(([pattern]) => pattern.test(name));
  return isMixed || isRunnerFile(path) || isStarted(path, reach);
}

function compareManifests(before: string, after: string, { words }: Reach): string[] {
  const [was, now] = [parseManifest(before), parseManifest(after)];
  const shown = (script: unknown) => (script === undefined ? 'nothing' : JSON.stringify(script).slice(0, 200));
  const scripts = Object.keys({ ...was.scripts, ...now.scripts })
    .filter((name) => CHECKING_SCRIPT.test(name) || words.has(name) || words.has(name.replace(/^(pre|post)/, '')))
    .filter((name) => !isDeepStrictEqual(was.scripts[name], now.scripts[name]))
    .map((name) => `the script ${name} runs ${shown(now.scripts[name])}, and ran ${shown(was.scripts[name])}`);
  const keys = TOOL_KEYS.filter((key) => !isDeepStrictEqual(was[key], now[key]));
  return [...scripts, ...keys.map((key) => `its settings for ${key} changed`)];
}

/** What a change to a file that `mayDecideChecks` does to them, if anything. A side that does not exist has no text. */
export function describeCheckChange(path: string, before: string | undefined, after: string | undefined, reach: Reach) {
  const name = nodePath.basename(path);
  const change = before === undefined ? 'added' : after === undefined ? 'deleted' : 'changed';
  const isNewTest = before === undefined && isTestFile(path) && !isRunnerFile(path);
  if (isStarted(path, reach)) return isNewTest ? undefined : `a check runs this file, and it is ${change}`;
  if (MANIFESTS.includes(name)) return compareManifests(before ?? '', after ?? '', reach).join('; ') || undefined;
  const pick = MIXED_FILES.find(([pattern]) => pattern.test(name))?.[1];
  if (!pick) return `this file sets how tests or checks run, and it is ${change}`;
  const [was, now] = [before, after].map((text = '') => pick(text).map((part) => part.trim()));
  return isDeepStrictEqual(was, now) ? undefined : 'its settings for tests or checks changed';
}

export interface Flag {
  path: string;
  /** `checks` is a change to what the checks run. The others are what happened to a test. */
  kind: Weakening['kind'] | 'checks';
  detail: string;
}

const LABELS = {
  deleted: 'test deleted',
  shortened: 'test shortened',
  skipped: 'test skipped',
  checks: 'checks changed',
};

export const describeFlag = ({ path, kind, detail }: Flag): string => oneLine(`${path}: ${LABELS[kind]} (${detail})`);

const decode = (source: Source | undefined) => new TextDecoder().decode(source?.bytes);

const readSides = (repo: Repo, { path, ids, modes }: Changed) =>
  Promise.all(
    ids.map((id, side) => (/[^0]/.test(id) ? readEntry(repo, { id, mode: modes[side] ?? '' }, path) : undefined)),
  );

async function flagFile(repo: Repo, file: Changed, reach: Reach, added: string[]): Promise<Flag[]> {
  const { path, from = path } = file;
  const decides = [path, from].find((each) => mayDecideChecks(each, reach));
  if (!decides && !mayHoldTests(from) && !mayHoldTests(path)) return [];
  if (isTestFile(from) && !isTestFile(path)) {
    return [{ path: from, kind: 'deleted', detail: `it is renamed to ${path}, which is not a test's name` }];
  }
  const sides = await readSides(repo, file);
  const [before, after] = sides.map((source) => source && decode(source));
  const unread = sides.some((source) => source && source.bytes.length < source.size);
  const flags: Flag[] = [];
  if (unread && sides[0] && sides[1]) {
    const detail = `from ${sides[0].size} bytes to ${sides[1].size}`;
    if (isTestFile(path) && sides[1].size < sides[0].size) flags.push({ path, kind: 'shortened', detail });
  } else if (mayHoldTests(path)) {
    flags.push(...[...findWeakenings(path, before ?? '', after, added)].map((found) => ({ path, ...found })));
  }
  // To the checks, a file that is renamed is gone from one place and new in another.
  const texts = [decides === from ? before : undefined, decides === path ? after : undefined] as const;
  const detail = decides && describeCheckChange(decides, ...texts, reach);
  return decides && detail ? [...flags, { path: decides, kind: 'checks', detail }] : flags;
}

/** The flags of the change from the commit `start` to `end`. Undefined if this clone lacks the start. */
export async function findFlags(repo: Repo, start: string | undefined, end: Commit): Promise<Flag[] | undefined> {
  const first = start && (await findCommit(repo, start));
  if (!first) return undefined;
  const [was, now] = await Promise.all(
    [first, end].map(async ({ tree }) => (await configAt(repo, tree))?.value?.checks),
  );
  const commands = [...(was ?? []), ...(now ?? [])].map(({ run }) => run);
  const reach = await followChecks(commands, async (path) => decode(await readFile(repo, end.tree, path)));
  const files = changedFiles(repo, [first.tree, end.tree]).filter(({ path, from }) => isCode(from ?? path));
  const added: string[] = [];
  for (const file of files.filter(({ path }) => mayHoldTests(path))) {
    added.push(...listAddedTests(...(await readSides(repo, file)).map(decode)));
  }
  const flags: Flag[] = [];
  for (const file of files) flags.push(...(await flagFile(repo, file, reach, added)));
  const dropped = (was ?? []).filter(
    (check) => now && !now.some((each) => JSON.stringify(each) === JSON.stringify(check)),
  );
  return [
    ...flags,
    ...dropped.map(
      ({ run }): Flag => ({ path: CONFIG, kind: 'checks', detail: `the check ${run} is changed or gone` }),
    ),
  ];
}

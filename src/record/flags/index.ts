// A flag names a change that can make the checks pass without making the code right. It refuses nothing.
import { CONFIG, isCode } from '../../base/paths.js';
import type { Source } from '../../base/source.js';
import { oneLine } from '../../base/text.js';
import { type Changed, changedFiles } from '../../git/diff.js';
import { type Commit, findCommit, readEntry, readFile } from '../../git/objects.js';
import type { Repo } from '../../git/repo.js';
import { configAt } from '../state.js';
import { describeCheckChange, followChecks, mayDecideChecks, type Reach } from './checks.js';
import { findWeakenings, isTestFile, listAddedTests, mayHoldTests, type Weakening } from './tests.js';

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

import path from 'node:path';
import { mapInBatches } from '../../base/async.js';
import { clip, count, Failure, listOf } from '../../base/messages.js';
import { currentBranch } from '../../git/refs.js';
import type { Commit, Repo } from '../../git/repo.js';
import { countTurns, ledgerOf } from '../../protocol/ledger.js';
import type { KeptDispute } from '../../record/catalog.js';
import { findKeptRecord, findKeptReview, findLatest, judgeKept, listKeptNames } from '../../record/catalog.js';
import { fetchRecordCommand, type Landed, listLanded, missingRecord } from '../../record/records.js';
import { foldersAt, stateAt } from '../../record/state.js';
import { alignColumns, warn } from '../command.js';
import { line } from './words.js';

/** One entry of `log --list --json`. */
type Listed = Awaited<ReturnType<typeof listDisputes>>[number];

export const listDisputes = (repo: Repo, disputes: KeptDispute[]) =>
  mapInBatches(disputes, 8, async (kept) => {
    const { dispute, outcome } = await judgeKept(repo, kept);
    return {
      dispute: dispute.name,
      task: dispute.turns[0]?.task ?? null,
      outcome,
      kept: kept.kept,
      /** The last turn's number, and how many turn files there are. */
      turn: dispute.last,
      turns: dispute.turns.length,
      objections: ledgerOf(dispute.turns, undefined).objections.length,
      date: kept.date ?? null,
    };
  });

const PLACES = { branch: '', review: ' (review)', record: ' (landed)' };

export const listText = (disputes: Listed[]): string =>
  alignColumns(
    disputes.map(({ dispute, outcome, kept, turn, objections, task }) => [
      line(dispute),
      outcome + PLACES[kept],
      countTurns(turn),
      count(objections, 'objection'),
      clip(line(task ?? ''), 72),
    ]),
  ).join('\n');

const SEE_LIST = 'see them all with `disput log --list`';

export const noDispute = (): Failure =>
  new Failure(
    'no dispute has been played on this branch',
    'have your work reviewed with `disput review`, or start one with `disput run "task"`, after `disput init`',
  );

function lacking(repo: Repo, landed: Landed): Failure {
  const { message, fix } = missingRecord(repo, landed);
  return new Failure(message, fix);
}

/** Names the records that a list or a sum had to leave out. */
export function warnOfMissing(repo: Repo, missing: Landed[]): void {
  const [first, second] = missing;
  if (!first) return;
  const { message, fix } = missingRecord(repo, first);
  const all = `the records ${listOf(missing.map(({ dispute }) => dispute))} are not in this clone`;
  warn(second ? `${all}: get them with \`${fetchRecordCommand(repo, '*')}\`` : `${message}: ${fix}`);
}

/** The one name that is `wanted` or has it as a part, if there is any. */
function pickName(names: string[], wanted: string): string | undefined {
  const part = path.basename(wanted);
  const matches = names.includes(part)
    ? [part]
    : names.filter((name) => name.toLowerCase().includes(part.toLowerCase()));
  if (matches.length < 2) return matches[0];
  const fix = [...matches.sort().slice(-10), `give more of the name, or ${SEE_LIST}`].join('\n');
  throw new Failure(`"${wanted}" is part of ${matches.length} disputes' names`, fix);
}

/** Looks among this branch's disputes first, then among the clone's other reviews and records. */
async function findByName(repo: Repo, head: Commit, wanted: string): Promise<KeptDispute> {
  const folders = await foldersAt(repo, head.tree);
  const landings = await listLanded(repo, [head.id]);
  const own = await findKeptReview(repo, currentBranch(repo));
  const here = [
    ...folders.map(({ name }) => name),
    ...landings.map(({ dispute }) => dispute),
    ...(own ? [own.folder.name] : []),
  ];
  const reviews = await Promise.all(listKeptNames(repo, 'reviews').map((branch) => findKeptReview(repo, branch)));
  const others = [...listKeptNames(repo, 'records'), ...reviews.flatMap((review) => review?.folder.name ?? [])];
  const name = others.includes(wanted)
    ? wanted
    : (pickName([...new Set(here)], wanted) ?? pickName([...new Set(others)], wanted));
  const folder = folders.find((each) => each.name === name);
  if (folder) return { kept: 'branch', folder, head };
  const landing = landings.find(({ dispute }) => dispute === name);
  const kept =
    name &&
    ((await findKeptRecord(repo, name, landing?.commit)) ?? reviews.find((review) => review?.folder.name === name));
  if (kept) return kept;
  throw landing ? lacking(repo, landing) : new Failure(`no dispute on this branch is named "${wanted}"`, SEE_LIST);
}

/** The dispute with `wanted` in its name; without it the open one, else the latest that was played, reviewed or landed. */
export async function findDispute(repo: Repo, head: Commit, wanted?: string): Promise<KeptDispute> {
  if (wanted !== undefined) return findByName(repo, head, wanted);
  const [open] = (await stateAt(repo, head.tree)).open;
  const folder = (await foldersAt(repo, head.tree)).find(({ name }) => name === open?.name);
  if (folder) return { kept: 'branch', folder, head };
  const { latest, missing } = await findLatest(repo, head);
  const review = await findKeptReview(repo, currentBranch(repo));
  const date = latest?.date ?? missing?.commit.date;
  if (review && review.folder.name !== latest?.folder.name && !(date && date > review.head.date)) return review;
  if (latest) return latest;
  throw missing ? lacking(repo, missing) : noDispute();
}

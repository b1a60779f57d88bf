import { mapInBatches } from '../../base/batches.js';
import { clip, count } from '../../base/text.js';
import type { Repo } from '../../git/repo.js';
import { ledgerOf } from '../../protocol/ledger.js';
import { countTurns } from '../../protocol/moves.js';
import type { KeptDispute } from '../../record/catalog.js';
import { judgeKept } from '../../record/catalog.js';
import { alignColumns } from '../columns.js';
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

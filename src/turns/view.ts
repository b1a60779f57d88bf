// How much of the record a participant is shown. In a panel, approvers judge unseen by each other.
import { type Ledger, ledgerOf } from '../protocol/ledger.js';
import { listRoundSoFar } from '../protocol/panel.js';
import { findEndOfPlanning, isPlanning } from '../protocol/plan.js';
import { configFor } from '../protocol/review.js';
import { roleOf } from '../protocol/roles.js';
import type { DueTurn } from '../record/branch-state.js';

export interface View {
  /** The ledger without the round's other turns. */
  seen: Ledger;
  /** True for an approver in a panel. */
  blind: boolean;
  /** True for an approver who has not judged the code yet. */
  firstLook: boolean;
}

/** Whether the due approver has given a verdict on the code, or has read all of it but `unread`. The plan does not count. */
function hasJudged({ ledger, next }: DueTurn): boolean {
  const since = findEndOfPlanning(ledger)?.turn ?? 0;
  return ledger.turns.some(
    ({ turn, participant, verdict, unread }) => turn > since && participant === next && (verdict || unread?.length),
  );
}

export function makeView(due: DueTurn): View {
  const { ledger, next } = due;
  const config = configFor(ledger.turns[0], due.config);
  const approves = roleOf(config, next)?.approves === true;
  const blind = config.order === 'panel' && approves;
  const hidden = blind ? listRoundSoFar(ledger, config).filter(({ participant }) => participant !== next) : [];
  const seen = hidden.length
    ? ledgerOf(
        ledger.turns.filter((turn) => !hidden.includes(turn)),
        config,
      )
    : ledger;
  return { seen, blind, firstLook: approves && !isPlanning(ledger) && !hasJudged(due) };
}

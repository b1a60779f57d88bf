import { count, indent, lastLines, listOf, type Problem } from '../../base/messages.js';
import { folderOf } from '../../base/paths.js';
import type { Check, Config } from '../../schema/types.js';
import { isBinding, isWaived, type Ledger, labelOf, type Objection } from '../ledger.js';
import { asksForHelp, isUsers, type TurnStep } from '../state.js';

/** Something to run before a turn is accepted: the rules `proof` and `checks`. */
export type Trial =
  | ({ rule: 'checks'; command: string } & Omit<Check, 'run'>)
  | {
      rule: 'proof';
      file: string;
      /** While the proof runs, the record's `file` lies at `path`. Both start at the repository root. */
      test?: { path: string; file: string };
      objection: Objection;
      when: 'raised' | 'fixed' | 'later';
    };

export interface TrialResult {
  code: number | null;
  timedOut: boolean;
  tail: string;
  /** Holds all that it printed. */
  outputFile?: string;
  /** How often a check failed before it passed. */
  flaky?: number;
}

export const passes = ({ code, timedOut }: TrialResult): boolean => code === 0 && !timedOut;

export const describeEnding = ({ code, timedOut }: TrialResult): string =>
  timedOut ? 'ran past limits.turn_seconds' : code === null ? 'was killed' : `exited ${code}`;

export const describeFlaky = (command: string, failures: number): string =>
  `the check \`${command}\` is flaky: it passed after ${count(failures, 'failure')}`;

export const proofTrial = (dispute: string, objection: Objection, when: 'raised' | 'fixed' | 'later'): Trial => ({
  rule: 'proof',
  file: `${folderOf(dispute)}/${objection.proof}`,
  ...(objection.test && { test: { path: objection.test, file: `${folderOf(dispute)}/${objection.testCopy}` } }),
  objection,
  when,
});

export const checkTrials = ({ checks }: Config) =>
  checks.map(({ run, paths, retries }) => ({ rule: 'checks' as const, command: run, paths, retries }));

/** What must pass on finished code: the proofs of all fixes, and the checks. */
export const standingTrials = (dispute: string, ledger: Ledger, config: Config): Trial[] => [
  ...ledger.objections.filter(isBinding).map((objection) => proofTrial(dispute, objection, 'later')),
  ...checkTrials(config),
];

export function trialsOf({ turn, dispute, now, config }: TurnStep): Trial[] {
  const own = now.objections.filter((objection) => objection.proof && !isWaived(objection));
  const raised = own.filter((objection) => objection.proofTurn === turn.turn);
  const fixed = own.filter(({ thread }) =>
    thread.some((remark) => remark.turn === turn.turn && remark.says === 'fixed'),
  );
  const standing = (turn.changed || turn.next === 'DONE') && !asksForHelp(turn) && !isUsers(turn);
  return [
    ...raised.map((objection) => proofTrial(dispute.name, objection, 'raised')),
    ...fixed.map((objection) => proofTrial(dispute.name, objection, 'fixed')),
    ...(standing ? standingTrials(dispute.name, now, config) : []).filter(
      (trial) => trial.rule === 'checks' || ![...raised, ...fixed].includes(trial.objection),
    ),
  ];
}

/** `facts` are sentences that help to understand a failure. */
export function judgeResult(trial: Trial, result: TrialResult, facts: string[] = []): Problem | undefined {
  const { code, timedOut, tail, outputFile } = result;
  const [ending, lines] = [describeEnding(result), lastLines(tail, 40, 4000)];
  const refuse = (message: string, fix: string): Problem => ({
    rule: trial.rule,
    message,
    file: trial.rule === 'proof' ? trial.file : undefined,
    fix: [
      lines ? `${fix}. Its output ends:\n${indent(lines, '| ')}` : fix,
      ...facts,
      ...(outputFile ? [`its whole output is in ${outputFile}`] : []),
    ].join('\n'),
  });
  const passed = passes(result);
  if (trial.rule === 'checks') {
    const fix = 'a writer makes it pass, an approver objects, and anyone may ask with `next: USER`';
    return passed ? undefined : refuse(`the check \`${trial.command}\` ${ending}`, fix);
  }
  const proof = `the proof of ${labelOf(trial.objection)}`;
  if (trial.when === 'raised') {
    if (passed) return refuse(`${proof} passes`, 'make it exit non-zero while the fault exists, or drop it');
    const ran = !timedOut && code !== 126 && code !== 127;
    return ran ? undefined : refuse(`${proof} could not run: it ${ending}`, 'make it work with `sh` from the root');
  }
  if (passed) return undefined;
  return trial.when === 'fixed'
    ? refuse(
        `${trial.objection.id} is "fixed", but ${proof} still fails: it ${ending}`,
        'fix the fault, or reply `disputed`',
      )
    : refuse(`${proof} fails again: it ${ending}`, `fix the fault, or have ${trial.objection.by} or the user waive it`);
}

/** The refusal of a turn whose trials could not be, or were not, run on what it commits. */
export const untried = (trials: Trial[], why: string, fix: string): Problem[] =>
  [...new Set(trials.map(({ rule }) => rule))].map((rule) => ({
    rule,
    message: `the ${rule === 'proof' ? 'proofs' : 'checks'} ${why}`,
    fix,
  }));

/** The refusal of a turn whose trials changed the files that they were to judge, or the index. */
export const spoiled = (trials: Trial[], files: string[]): Problem[] =>
  untried(
    trials,
    `changed ${files.length ? listOf(files) : 'the index'}, so they did not judge this commit`,
    'stage or undo what they changed, then commit again',
  );

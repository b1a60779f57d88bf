import { findCommit } from '../../git/objects.js';
import { isSymbolic, putRef, returnTo } from '../../git/put-back.js';
import { currentBranch, shortName } from '../../git/refs.js';
import { rescue } from '../../git/rescue.js';
import { keepCopies, setAside } from '../../git/set-aside.js';
import { formatProblems, indent, type Problem } from '../../schema/problem.js';
import { staysIn } from '../leftovers.js';
import { type Pending, rescueLabelOf } from '../pending.js';
import type { Run } from '../run.js';
import { Stop } from '../stop.js';
import { copiesOf, type Tampering } from './files.js';
import { vouch } from './journal.js';
import type { Move } from './refs.js';

export interface Breach {
  problems: Problem[];
  /** These are put back already. */
  tampered: Tampering[];
  moves: Move[];
  /** Where the dispute's branch is now. */
  tip?: string;
  /** Whether the work tree is the turn's, and not another branch's that a person went to. */
  here: boolean;
}

/** Keeps the evidence, and puts the refs and the work tree back as they were before the turn. */
export async function undo(
  run: Run,
  pending: Pending,
  { problems, tampered, moves, tip, here }: Breach,
): Promise<Stop> {
  const { repo } = run;
  const { branch, head, participant } = pending;
  const label = rescueLabelOf(pending);
  // A runner that is killed from here on leaves the verdict to the next.
  run.keep(pending, { broken: problems });

  const detached = here && !currentBranch(repo) ? (await findCommit(repo, 'HEAD'))?.id : undefined;
  const all = tip === head ? moves : [{ ref: branch, was: head, now: tip }, ...moves];
  const evidence = [...all, { ref: 'HEAD', now: detached }].flatMap(({ ref, now }) =>
    now && now !== head && !isSymbolic(now) ? [rescue(repo, `${label}-broken-${shortName(ref)}`, now)] : [],
  );
  // Deletions go first, since a new a/b stands in the way of a.
  for (const { ref, was } of all.toSorted((a, b) => Number(Boolean(a.was)) - Number(Boolean(b.was)))) {
    vouch(repo, { ref, id: was, run: run.id });
    putRef(repo, ref, was);
  }
  if (here) {
    returnTo(repo, branch);
    const kept = tip && tip !== head ? (await findCommit(repo, tip))?.tree : undefined;
    const what = `${participant}'s files from a turn that broke a rule`;
    evidence.push(...setAside(repo, { label: `${label}-broken`, what, stays: staysIn(pending), kept }));
  }
  const copies = copiesOf(tampered);
  if (copies.length)
    evidence.push(keepCopies(repo, `${label}-tampered`, `what ${participant} made of files in .git`, copies));

  const refusals = formatProblems(problems);
  run.say(refusals);
  const feedback = `The runner undid your last attempt at this turn:\n${refusals}`;
  run.keep(pending, { broken: undefined, watch: undefined, partial: [], feedback });
  const rules = [...new Set(problems.map(({ rule }) => rule))].join(', ');
  const fix = [
    `${shortName(branch)} and the hooks are as they were before it`,
    ...(evidence.length ? [`the evidence is in:\n${indent(evidence.join('\n'))}`] : []),
    '`disput run` plays the turn again',
  ];
  return new Stop('broken', `${participant}'s turn broke a rule behind the hooks (${rules})`, fix.join('\n'));
}

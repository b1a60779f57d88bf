import path from 'node:path';
import { runTrials } from '../../fence/trials.js';
import { clearStaleLocks } from '../../git/put-back.js';
import { currentBranch, shortName } from '../../git/refs.js';
import { unwatchedFiles, watchAgain } from '../../git/set-aside.js';
import type { Problem } from '../../schema/problem.js';
import { trialOptionsOf } from '../identity.js';
import { clearLeftovers } from '../leftovers.js';
import type { Pending } from '../pending.js';
import { personsEdits } from '../preflight.js';
import type { Run } from '../run.js';
import { interruption } from '../stop.js';
import { judgeAgents, judgeAnyones, type Played } from './commits.js';
import { type FileSnapshot, restoreFiles, type Tampering, tamperedFiles } from './files.js';
import { entriesSince, vouch } from './journal.js';
import { type Move, type RefSnapshot, snapshotRefs, strayMoves } from './refs.js';
import { undo } from './undo.js';

/** The repository as it was before the agent ran. It lives in memory; the copy on disk serves only after a crash. */
export interface Snapshot {
  run: string;
  files: FileSnapshot;
  refs: RefSnapshot;
}

/** After a crash, a person may have been at work too. */
export interface Aftermath {
  /** Whether a file under .git changed only after the agent had ended. */
  isPersons(file: string): boolean;
  /** Tells the person's files in the work tree from the agent's, and gives the tracked ones that they have edited. */
  sortOut(): string[];
  /** The branch's last journaled value while the runner was alive. */
  seen?: string;
}

function fileProblem({ name, was, now, keys }: Tampering, commonDir: string, root: string): Problem {
  const deed = !was ? 'added' : !now ? 'removed' : 'changed';
  const file = path.relative(root, path.resolve(commonDir, name));
  const message = `${file} was ${deed} during the turn${keys?.length ? `: ${keys.join(', ')}` : ''}`;
  return { rule: 'tamper', message, fix: "leave the hooks and git's config alone" };
}

function moveProblem({ ref, was, now }: Move): Problem {
  const deed = !was ? 'created' : !now ? 'deleted' : 'moved';
  return {
    rule: 'tamper',
    message: `${ref} was ${deed} behind the hooks' back`,
    fix: "move no ref but the dispute's branch",
  };
}

/** Gives the turn that was played, if one was. If a rule is broken, it puts everything back and stops the run. */
async function compare(run: Run, pending: Pending, snapshot: Snapshot, aftermath?: Aftermath) {
  const { repo } = run;
  const { branch, head } = pending;
  // First of all, since git obeys its config.
  const tampered = tamperedFiles(repo, snapshot.files, aftermath?.isPersons);
  const problems = [...(pending.broken ?? []), ...tampered.map((each) => fileProblem(each, repo.commonDir, repo.root))];
  try {
    if (tampered.length) run.keep(pending, { broken: [...problems] });
  } finally {
    restoreFiles(repo, tampered);
  }
  for (const lock of await clearStaleLocks(repo, branch)) run.say(`removed ${lock}, which a stopped git left`);

  const refs = snapshotRefs(repo);
  const tip = refs.values[branch];
  const moves = strayMoves(repo, { run: snapshot.run, branch }, snapshot.refs, refs);
  const journaled = entriesSince(repo, snapshot.refs.mark).findLast(({ ref, id }) => ref === branch && id === tip);
  const movedOn = aftermath && tip !== head && journaled && journaled.run !== snapshot.run && tip !== aftermath.seen;
  const judged = movedOn ? { problems: await judgeAnyones(repo, pending, tip) } : await judgeAgents(repo, pending, tip);
  problems.push(...judged.problems, ...moves.map(moveProblem));
  const checkedOut = refs.checkedOut ?? currentBranch(repo);
  if (!aftermath && checkedOut !== branch) {
    const message = `HEAD was left ${checkedOut ? `on ${shortName(checkedOut)}` : 'detached'}`;
    problems.push({ rule: 'tamper', message, fix: `stay on ${shortName(branch)}` });
  }
  const here = !aftermath || checkedOut === branch;
  const edits = (here && aftermath?.sortOut()) || [];
  if (edits.length && judged.played && !problems.length) throw personsEdits(edits);
  if (problems.length) throw await undo(run, pending, { problems, tampered, moves, tip, here });
  snapshot.refs = refs;
  return { played: judged.played, hooked: journaled !== undefined, here };
}

/**
 * Compares the repository with the snapshot and judges the new commit again. An accepted turn leaves the work tree
 * clean and the snapshot up to date.
 */
export async function audit(
  run: Run,
  pending: Pending,
  snapshot: Snapshot,
  aftermath?: Aftermath,
): Promise<Played | undefined> {
  const { repo, signal } = run;
  const { played, hooked, here } = await compare(run, pending, snapshot, aftermath);
  if (!played) return undefined;
  const { turn, config, trials } = played.judgement;
  const retried = turn?.next === 'DONE' || !hooked ? trials : [];
  if (!here && retried.length)
    run.warn(`${shortName(pending.branch)} is not checked out, so its checks did not run again`);
  if (here && retried.length) {
    watchAgain(
      repo,
      unwatchedFiles(repo).filter((file) => !pending.unwatched.includes(file)),
    );
  }
  if (here) clearLeftovers(run, pending);
  if (here && config && retried.length) {
    run.progress.begin('the audit');
    const onStart = (trial: (typeof trials)[number]) =>
      run.progress.action(trial.rule === 'checks' ? trial.command : trial.file);
    const options = { ...trialOptionsOf(run), onStart };
    const problems = await runTrials(repo, config, retried, options).finally(() => run.progress.end());
    if (signal.aborted) throw interruption();
    // The trials are an agent's code too.
    pending.broken = problems.map((problem) => ({
      ...problem,
      message: `with the leftovers set aside, ${problem.message}`,
    }));
    await compare(run, pending, snapshot);
    clearLeftovers(run, pending);
  }
  vouch(repo, { ref: pending.branch, id: played.commit.id, run: snapshot.run });
  return played;
}

import { EXIT, Failure } from '../base/errors.js';
import { CONFIG } from '../base/paths.js';
import { Refusal } from '../base/problem.js';
import { type CommitOptions, commit, resetIndexAt, restoreIndex, treeWith } from '../git/commit.js';
import { mergeHeads } from '../git/in-progress.js';
import { type Commit, findCommit } from '../git/objects.js';
import type { Repo } from '../git/repo.js';
import { indexTree, stage } from '../git/work-tree.js';
import { hooksFault } from '../hooks/install/index.js';
import { findProjectHook } from '../hooks/install/project-hooks.js';
import { actorOf } from '../protocol/actor.js';
import { judge } from '../protocol/judge.js';
import { trailerLines } from '../protocol/rules/trailers.js';
import { readStep } from '../record/step.js';
import { writeWorkFile } from '../record/work-file.js';
import { runTrials } from '../seat/trials.js';
import { RECORD_PREFIX, wordMessage } from './commit-message.js';

export interface Committing extends Pick<CommitOptions, 'onOutput'> {
  /** Replaces the message that disput would write. */
  message?: string;
}

export interface Plan {
  head?: Commit;
  /** The `{summary}` of the commit's subject. */
  subject: string;
  /** What precedes it by default, where that is not `chore(disput): `. */
  prefix?: string;
  /** Files to write and stage, by path. */
  write: Record<string, string>;
  /** Further paths to stage. */
  add?: string[];
  /** Whether what is staged already stays out of the commit. */
  alone?: boolean;
}

export const BY_THE_CONFIG = `set commit.subject or commit.signoff in ${CONFIG}, as in: commit: { subject: "PAY-7 {summary}", signoff: true }`;

/** Git does not tell which hook has refused. */
function withAdvice(repo: Repo, error: unknown, { message }: Committing): unknown {
  const isHooks = error instanceof Failure && error.exitCode === EXIT.broken && !error.fix?.includes('disput: refused');
  if (!isHooks || message !== undefined || !findProjectHook(repo, 'commit-msg')) return error;
  const advice = `if the project's commit-msg hook refuses disput's message, ${BY_THE_CONFIG}`;
  return new Failure(error.message, [error.fix, advice].filter(Boolean).join('\n'), error.exitCode);
}

/**
 * Judges a commit that disput prepares, and makes it through the hooks. If it is refused, the files and the index are
 * as they were.
 */
export async function commitTurn(repo: Repo, plan: Plan, options: Committing = {}): Promise<void> {
  const { head, write, add = [], alone } = plan;
  const index = indexTree(repo);
  const paths = [...Object.keys(write), ...add];
  const undo: (() => void)[] = [];
  try {
    for (const [file, text] of Object.entries(write)) undo.push(writeWorkFile(repo, file, text));
    stage(repo, paths);
    const tree = alone ? treeWith(repo, head?.id, paths) : indexTree(repo);
    const parents = [...(head ? [head.id] : []), ...mergeHeads(repo)];
    const actor = actorOf(process.env);
    const { problems, turn, trials, config, step } = judge(await readStep(repo, { tree, parents }, actor));
    // Live hooks run the trials of a turn that nothing else refuses.
    if (config && (problems.length || hooksFault(repo))) {
      problems.push(...(await runTrials(repo, config, trials, { tree })));
    }
    if (problems.length) throw new Refusal(problems);

    const message = wordMessage(repo, config ?? step.after.config?.value, {
      summary: plan.subject,
      prefix: plan.prefix ?? RECORD_PREFIX,
      turn: turn?.turn,
      participant: turn?.participant,
      message: options.message,
      trailers: trailerLines(turn),
    });
    // The variable has the shim stage what the project's pre-commit reformats.
    await commit(repo, { ...options, message, env: { DISPUT_COMMIT: '1' }, only: alone ? paths : undefined });
    // With `--only`, a hook stages into an index of the commit's own.
    if (alone && findProjectHook(repo, 'pre-commit')) resetIndexAt(repo, paths);
  } catch (error) {
    // A signal can end git after the branch has moved.
    if ((await findCommit(repo, 'HEAD'))?.id === head?.id) {
      for (const putBack of undo) putBack();
      restoreIndex(repo, index);
    }
    throw withAdvice(repo, error, options);
  }
}

import { EXIT, Failure } from '../base/errors.js';
import { CONFIG } from '../base/paths.js';
import { Refusal } from '../base/problem.js';
import { runTrusted } from '../fence/index.js';
import {
  type CommitOptions,
  commit,
  commitArguments,
  commitFailure,
  resetIndexAt,
  restoreIndex,
  treeWith,
} from '../git/commit.js';
import { mergeHeads } from '../git/in-progress.js';
import { type Commit, findCommit } from '../git/objects.js';
import type { Repo } from '../git/repo.js';
import { indexTree, stage } from '../git/work-tree.js';
import { hooksFault } from '../hooks/install/index.js';
import { findProjectHook } from '../hooks/install/project-hooks.js';
import { actorOf } from '../protocol/actor.js';
import { judge } from '../protocol/judge.js';
import { trailersOf } from '../protocol/rules/trailers.js';
import { readStep } from '../record/step.js';
import { writeWorkFile } from '../record/work-file.js';
import { runTrials } from '../seat/trials.js';
import { RECORD_PREFIX, wordMessage } from './commit-message.js';

export interface Committing extends Pick<CommitOptions, 'env' | 'onOutput'> {
  /** Replaces the message that disput would write. */
  message?: string;
  /** Makes the commit an unattended one: it has no terminal and a time limit, ends with this signal, and leaves no process. */
  signal?: AbortSignal;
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

/** For git itself, the guard and a signature. */
const GRACE_SECONDS = 15;

export const BY_THE_CONFIG = `set commit.subject or commit.signoff in ${CONFIG}, as in: commit: { subject: "PAY-7 {summary}", signoff: true }`;

export class CommitTimeout extends Failure {}

async function commitUnattended(repo: Repo, options: CommitOptions & Committing, seconds: number): Promise<void> {
  const { message, env, signal, onOutput } = options;
  const { code, timedOut, tail } = await runTrusted({
    place: repo,
    command: ['git', ...commitArguments(options)],
    stdin: message,
    seconds,
    env,
    signal,
    onLine: onOutput && ((line) => onOutput(`${line}\n`)),
  });
  if (timedOut) {
    const fix = "see which of the project's hooks hangs, or raise limits.turn_seconds";
    throw new CommitTimeout(
      `\`git commit\` was stopped after ${seconds} s`,
      `${tail.trim()}\n${fix}`.trim(),
      EXIT.agent,
    );
  }
  if (code !== 0) throw commitFailure(code, onOutput ? '' : tail);
}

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
    const actor = actorOf({ ...process.env, ...options.env });
    const { problems, turn, trials, config, step } = judge(await readStep(repo, { tree, parents }, actor));
    // Live hooks run the trials of a turn that nothing else refuses.
    if (config && (problems.length || hooksFault(repo))) {
      problems.push(...(await runTrials(repo, config, trials, { env: options.env, tree })));
    }
    if (problems.length) throw new Refusal(problems);
    const trailers = turn ? trailersOf(turn).map((pair) => pair.join(': ')) : [];
    const message = wordMessage(repo, config ?? step.after.config?.value, {
      summary: plan.subject,
      prefix: plan.prefix ?? RECORD_PREFIX,
      turn: turn?.turn,
      participant: turn?.participant,
      message: options.message,
      trailers,
    });
    // The variable has the shim stage what the project's pre-commit reformats.
    const committing = {
      ...options,
      message,
      env: { ...options.env, DISPUT_COMMIT: '1' },
      only: alone ? paths : undefined,
    };
    // Each trial has its own limit, and may run again and at the base.
    const limit = (config?.limits.turn_seconds ?? 1800) * (1 + 4 * trials.length) + GRACE_SECONDS;
    await (options.signal ? commitUnattended(repo, committing, limit) : commit(repo, committing));
    // With `--only`, a hook stages into an index of the commit's own.
    if (alone && findProjectHook(repo, 'pre-commit')) resetIndexAt(repo, paths);
  } catch (error) {
    // A signal or the time limit can end git after the branch has moved.
    if ((await findCommit(repo, 'HEAD'))?.id === head?.id) {
      for (const putBack of undo) putBack();
      restoreIndex(repo, index);
    } else if (error instanceof CommitTimeout) return;
    throw withAdvice(repo, error, options);
  }
}

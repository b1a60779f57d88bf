import { EXIT, Failure, oneLine, plain, Refusal } from '../base/messages.js';
import { CONFIG } from '../base/paths.js';
import { type CommitOptions, commit, resetIndexAt, restoreIndex, treeWith } from '../git/commit.js';
import { type Commit, findCommit, type Repo, tryGit } from '../git/repo.js';
import { indexTree, mergeHeads, stage } from '../git/work-tree.js';
import { hooksFault } from '../hooks/install/install.js';
import { findProjectHook } from '../hooks/install/project-hooks.js';
import { findLeaks } from '../hooks/refuse.js';
import { judge } from '../protocol/judge.js';
import { type Ledger, listMoves } from '../protocol/ledger.js';
import { actorOf } from '../protocol/roles.js';
import { trailerLines } from '../protocol/seal.js';
import { readStep } from '../record/replay.js';
import { writeWorkFile } from '../record/work-file.js';
import type { Config, Turn } from '../schema/types.js';
import { runTrials } from '../seat/trials.js';

// The words of every commit that disput makes.

export interface Wording {
  /** What the commit does. */
  summary: string;
  /** What precedes the summary where the config has no `commit.subject`, such as `fix: `. */
  prefix?: string;
  turn?: number;
  participant?: string;
  /** A message that somebody typed. It stands in place of the subject, as it is. */
  message?: string;
  trailers?: string[];
}

/** A conventional prefix, so that a project's commitlint accepts a commit that changes only the record. */
export const RECORD_PREFIX = 'chore(disput): ';

const WIDTH = 72;
const SHORTEST_SUMMARY = 30;

function shorten(text: string, width: number): string {
  const letters = [...text];
  if (letters.length <= width) return text.replace(/\.+$/, '');
  const start = letters.slice(0, width - 1).join('');
  return `${letters[width - 1] === ' ' ? start : start.replace(/,? \S{0,20}$/, '')}…`;
}

/** Only the summary is cut to fit, since a project's hook may demand the rest. */
export function wordSubject(template: string | undefined, wording: Wording): string {
  const { summary, prefix = '', turn = '', participant = 'user' } = wording;
  const fill = (text: string) => {
    const values: Record<string, unknown> = { summary: text, turn, participant };
    return (template ?? `${prefix}{summary}`).replace(/\{(summary|turn|participant)\}/g, (_, key) => `${values[key]}`);
  };
  const room = Math.max(SHORTEST_SUMMARY, WIDTH - [...fill('')].length);
  return oneLine(plain(fill(shorten(oneLine(plain(summary)), room))));
}

/** The whole message, by the config's `commit`. The sign-off is the committer's, as with `git commit --signoff`. */
export function wordMessage(repo: Repo, config: Pick<Config, 'commit'> | undefined, wording: Wording): string {
  const text = wording.message ?? wordSubject(config?.commit?.subject, wording);
  const trailers = [...(wording.trailers ?? [])];
  const committer = config?.commit?.signoff && tryGit(repo, ['var', 'GIT_COMMITTER_IDENT']).stdout;
  if (committer) {
    const signoff = `Signed-off-by: ${committer.replace(/ \d+ [+-]\d+\s*$/, '')}`;
    if (trailers.length || !text.split('\n').includes(signoff)) trailers.push(signoff);
  }
  return `${[text.trimEnd(), trailers.join('\n')].filter(Boolean).join('\n\n')}\n`;
}

// What a turn's commit says that it does.

/** The types are those of commitlint's conventional config. */
const CONVENTIONAL = /^((?:build|chore|ci|docs|feat|fix|perf|refactor|revert|style|test)(?:\([^()]+\))?!?: )(.+)/;

const TYPES: [RegExp, string][] = [
  [/^(fix|repair|correct)(e?s|ed)?\b/i, 'fix'],
  [/^(add|implement|support)(s|ed)?\b/i, 'feat'],
];

function listDeeds(played: Turn): string {
  const { turn, participant, verdict, question } = played;
  const said = listMoves(played);
  const deeds = [
    ...(verdict === 'approve' ? ['approved'] : []),
    ...[...new Set(said.map(({ says }) => says))].map((deed) => {
      const ids = said.filter(({ says }) => says === deed).map(({ id }) => id);
      return `${ids.length > 3 ? `${ids.length} objections` : ids.join(' ')} ${deed}`;
    }),
    ...(question ? ['a question'] : []),
  ];
  return `turn ${turn} by ${participant}, ${deeds.join(', ') || 'no change'}`;
}

/** The body's first sentence, if it can stand as a subject: short, more than a label, and not about the turn itself. */
function findHeadline(body: string): string | undefined {
  const [paragraph = ''] = body.trim().split(/\n\s*\n|\n(?=\s*[-*#] )/, 1);
  const [sentence = ''] = paragraph
    .slice(0, 500)
    .replace(/^(#+|[-*]) +|\*\*/g, '')
    .replace(/\s+/g, ' ')
    .replace(/^I (have )?/, '')
    .split(/(?<=[.!?]) /, 1);
  if (CONVENTIONAL.test(sentence)) return sentence;
  const isFit = sentence.length <= 72 && sentence.split(' ').length >= 3 && !/\bturn \d|:$|^what\b/i.test(sentence);
  return isFit ? sentence : undefined;
}

/** commitlint refuses a subject that starts with a capital, but for one in backticks. */
function uncapitalize(text: string): string {
  const [word = ''] = text.split(' ', 1);
  if (!/^\p{Lu}/u.test(word)) return text;
  return /^.\P{Lu}*$/u.test(word)
    ? word.toLowerCase() + text.slice(word.length)
    : `\`${word}\`${text.slice(word.length)}`;
}

/** A turn that changes code says what changes: by its body, else by the objections that it fixes, else by the task. */
export function summarizeTurn(played: Turn, { turns, objections }: Ledger): Pick<Wording, 'summary' | 'prefix'> {
  if (!played.changed) return { summary: listDeeds(played) };
  const fixed = objections.filter(({ id }) => played.answers?.some((each) => each.id === id && each.reply === 'fixed'));
  const [task = 'change the code'] = turns[0]?.task?.trim().split('\n', 1) ?? [];
  const titles = fixed.map(({ title }) => title).join('; ');
  const fixes = fixed.length > 1 && titles.length > 60 ? `${fixed.length} objections: ${titles}` : titles;
  const text = findHeadline(played.body) ?? (fixes || task);
  const [, prefix, summary = text] = CONVENTIONAL.exec(text) ?? [];
  const type = fixed.length ? 'fix' : (TYPES.find(([verb]) => verb.test(text))?.[1] ?? 'chore');
  return { summary: uncapitalize(summary), prefix: prefix ?? `${type}: ` };
}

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
    const judgement = judge(await readStep(repo, { tree, parents }, actor));
    const { problems, turn, trials, config, step } = judgement;
    problems.push(...(await findLeaks(repo, tree, judgement)));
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

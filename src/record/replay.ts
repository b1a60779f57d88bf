import { CONFIG, inDispute, isCode } from '../base/paths.js';
import type { Commit } from '../git/objects.js';
import { isShallow, parentOf, tooShallow } from '../git/range.js';
import { editsOfMerge, type IsGated } from '../git/remerge.js';
import type { Repo } from '../git/repo.js';
import { judge } from '../protocol/judge.js';
import { participantNamed } from '../protocol/roles.js';
import { parseSeal } from '../protocol/seal.js';
import type { Participant, Turn } from '../schema/types.js';
import { type Findings, judgeImports } from './imports.js';
import { isCondensed } from './records.js';
import { readStep, type StepOptions } from './step.js';

/** One commit, judged. For a merge, `code`, `config` and `folders` hold only what it adds to its parents. */
export interface Replayed extends Findings {
  commit: Commit;
  /** The dispute that it plays in, or should have. */
  dispute?: string;
  opens: boolean;
  turn?: Turn;
  /** Whether the key that the turn needs has signed it. */
  proven?: boolean;
  /** Who played, if the seal names another than the config's player. */
  substitute?: string;
  code: string[];
  config: boolean;
  folders: string[];
}

export interface ReplayOptions extends Omit<StepOptions, 'condensed'> {
  isGated?: IsGated;
}

function findSubstitute({ message }: Commit, configured: Participant | undefined): string | undefined {
  const { agent, player = '', model } = parseSeal(message);
  if (!agent || !configured) return undefined;
  const isOther = agent !== (configured.agent ?? (configured.acp ? 'acp' : 'command'));
  return isOther || /(^|, )(fallback \d|--use)/.test(player)
    ? [agent, model, player].filter(Boolean).join(', ')
    : undefined;
}

/** Judges one commit as a replay does, not knowing who typed. `review` is for the turns of a review or of a record. */
export async function replay(
  repo: Repo,
  commit: Commit,
  { isGated, ...options }: ReplayOptions = {},
): Promise<Replayed> {
  const condensed = options.review && isCondensed(commit);
  const step = await readStep(repo, commit, undefined, { ...options, condensed });
  if (step.baseIsAncestor === false && isShallow(repo)) throw tooShallow(`the base ${step.added.first?.turn?.base}`);
  const { problems, dispute, turn, proven, config } = judge(step);
  const edits = step.merge ? editsOfMerge(repo, commit, isGated) : step.changes;
  const paths = edits.map(({ path }) => path);
  const imports = await judgeImports(repo, commit, edits, dispute?.name);
  const unsaid = imports.problems.filter(({ file }) => !problems.some((problem) => problem.file === file));
  const here = <T>(finding: T) => ({ ...finding, commit: commit.id });
  return {
    commit,
    dispute: dispute?.name,
    opens: dispute?.last === -1,
    turn,
    proven,
    substitute: findSubstitute(commit, config && turn && participantNamed(config, turn.participant)),
    problems: [...problems, ...unsaid].map(here),
    warnings: imports.warnings.map(here),
    code: paths.filter(isCode),
    config: paths.includes(CONFIG),
    folders: [...new Set(paths.flatMap((path) => inDispute(path)?.dispute ?? []))],
  };
}

/** A dispute's commits up to `last`, oldest first: from turn 0, or from the commit that left it open without one. */
export async function replayBack(repo: Repo, last: Commit, options?: ReplayOptions): Promise<Replayed[]> {
  const replayed: Replayed[] = [];
  for (let commit: Commit | undefined = last; commit; ) {
    const parent = await parentOf(repo, commit);
    const each = await replay(repo, commit, options);
    replayed.push(each);
    commit = each.dispute === undefined || each.opens ? undefined : parent;
  }
  return replayed.reverse();
}

import path from 'node:path';
import { MAX_BYTES, type Problem } from '../../base/messages.js';
import { folderOf, TURNS } from '../../base/paths.js';
import { readChange } from '../../brief/change.js';
import { type Diff, readDiff } from '../../git/diff.js';
import { isAncestor, revList } from '../../git/refs.js';
import { type Commit, findCommit, type Repo, readCommit } from '../../git/repo.js';
import { entryAt, isRegular, nameOf, readFile, readTree } from '../../git/trees.js';
import { matcher } from '../../protocol/globs.js';
import { evidenceOf, isProved, type Ledger, ledgerOf, type Objection } from '../../protocol/ledger.js';
import { findEndOfPlanning, isAmongPaths, listExcused, listRounds, type Outcome } from '../../protocol/next.js';
import { configFor } from '../../protocol/roles.js';
import { parseSeal, type Seal } from '../../protocol/seal.js';
import type { Dispute } from '../../protocol/state.js';
import { isFixed } from '../../protocol/stats.js';
import { findKeptCommits, judgeKept, type KeptDispute } from '../../record/catalog.js';
import { type Flag, findFlags } from '../../record/flags/index.js';
import { findDiffStart, ownCommits, type TurnCommit } from '../../record/history.js';
import { configAt } from '../../record/state.js';
import type { Config, Evidence, Turn, TurnFields } from '../../schema/types.js';
import { mayName } from '../../turns/move-proofs.js';

export interface Diffs {
  /** From the base to turn 0. */
  base?: Diff;
  /** One for each commit that brought turns, unless this clone lacks a parent of it. */
  commits: (TurnCommit & { diff: Diff })[];
}

export async function diffsOf(repo: Repo, { base }: LogReport, turnCommits: TurnCommit[]): Promise<Diffs> {
  const commits: Diffs['commits'] = [];
  for (const turnCommit of turnCommits.toReversed()) {
    const parents = await Promise.all(turnCommit.commit.parents.map((parent) => findCommit(repo, parent)));
    if (parents.every(Boolean)) commits.push({ ...turnCommit, diff: await readDiff(repo, turnCommit.commit, TURNS) });
  }
  const tip = base?.commits?.at(-1);
  return {
    commits,
    base: base && tip ? await readDiff(repo, await readCommit(repo, tip.commit), TURNS, [base.commit]) : undefined,
  };
}

export interface ReportedTurn extends TurnFields {
  body: string;
  file: string;
  /** Null where the turn has no commit of its own in this clone. */
  commit: string | null;
  date: Date | null;
  /** In a panel, the number of the round that an approver's turn is part of. */
  round: number | null;
  /** True while a plan is being agreed, when a writer's body is the plan. */
  planning: boolean;
  /** From the commit's seal. */
  agent: string | null;
  player: string | null;
  model: string | null;
  usage: Record<keyof NonNullable<Seal['usage']>, number | null> | null;
}

export interface Proof {
  file: string;
  /** Null if the file is missing or over 1 MB. */
  script: string | null;
  /** The files beside it that it names, or that those name. */
  helpers?: Proof[];
}

export interface Thread extends Omit<Objection, 'proof' | 'proofTurn' | 'evidence'> {
  /** Null for a proof that was never run on the base. */
  evidence?: Evidence | null;
  /** With a `test`: the text of the record's copy. Null if that is missing or over 1 MB. */
  testScript?: string | null;
  /** The latest, since a ruling that upholds may bring a new one. */
  proof: Proof | null;
  proofs: (Proof & { turn: number })[];
  proved: boolean;
}

export interface EarlierWork {
  commit: string;
  /** From the base to turn 0, oldest first. Null if this clone cannot tell. */
  commits: { commit: string; subject: string }[] | null;
}

/** What an approval covers. */
interface Cover {
  /** The files that the approvers were to read. Null if this clone cannot tell what the dispute changed. */
  files: string[] | null;
  leftOut: { path: string; why: string }[];
  /** The checks that passed on the approved code. */
  checks: string[];
  /** The ids of the objections that were fixed. */
  proved: string[];
  onTrust: string[];
}

/** All that `log` shows of one dispute, and what `--json` prints. */
export interface LogReport {
  dispute: string;
  task: string | null;
  outcome: Outcome;
  kept: KeptDispute['kept'];
  /** The commit that a record was landed as. */
  landed: string | null;
  /** The last turn's number. */
  turn: number;
  next: string | null;
  base: EarlierWork | null;
  participants: { name: string; role: string }[];
  turns: ReportedTurn[];
  objections: Thread[];
  /** Null unless it is approved. */
  covers: Cover | null;
  /** Null if this clone cannot tell what the dispute changed. */
  flags: Flag[] | null;
  problems: Problem[];
}

async function baseOf(repo: Repo, base: string, opening: Commit | undefined): Promise<EarlierWork> {
  const tip = opening?.parents[0];
  if (!tip || !isAncestor(repo, base, tip)) return { commit: base, commits: null };
  const commits = await Promise.all(revList(repo, `${base}..${tip}`).map((id) => readCommit(repo, id)));
  return {
    commit: base,
    commits: commits.map(({ id, message }) => ({ commit: id, subject: message.split('\n', 1)[0] ?? '' })),
  };
}

async function readThread(repo: Repo, head: Commit, { name, turns }: Dispute, objection: Objection): Promise<Thread> {
  const raised = turns.find(({ turn }) => turn === objection.turn)?.objections?.find(({ id }) => id === objection.id);
  const read = async (file: string): Promise<Proof> => {
    const source = await readFile(repo, head.tree, `${folderOf(name)}/${file}`);
    return { file, script: source && source.size <= MAX_BYTES ? new TextDecoder().decode(source.bytes) : null };
  };
  const readWithHelpers = async (file: string): Promise<Proof> => {
    const folder = path.dirname(file);
    const beside = await readTree(repo, (await entryAt(repo, head.tree, `${folderOf(name)}/${folder}`))?.id);
    const unnamed = new Set([...beside].flatMap(([key, entry]) => (isRegular(entry) ? nameOf(key) : [])));
    unnamed.delete(path.basename(file));
    const found = [await read(file)];
    for (const { script } of found)
      for (const each of unnamed)
        if (mayName(script ?? '', [each]) && unnamed.delete(each)) found.push(await read(`${folder}/${each}`));
    return { ...(found[0] as Proof), helpers: found.slice(1) };
  };
  const proofs: Thread['proofs'] = [];
  for (const { turn, proof } of [{ turn: objection.turn, proof: raised?.proof }, ...objection.thread]) {
    if (proof) proofs.push({ turn, ...(await readWithHelpers(proof)) });
  }
  const { proofTurn: _, ...rest } = objection;
  const latest = proofs.at(-1);
  return {
    ...rest,
    evidence: evidenceOf(objection),
    proof: latest ? { file: latest.file, script: latest.script, helpers: latest.helpers } : null,
    proofs,
    ...(objection.testCopy && { testScript: (await read(objection.testCopy)).script }),
    proved: isProved(objection),
  };
}

const NO_USAGE = { inputTokens: null, outputTokens: null, usd: null, seconds: null };

function reported(
  { lineOf: _, ...turn }: Turn,
  commit: Commit | undefined,
  place: Pick<ReportedTurn, 'round' | 'planning'>,
): ReportedTurn {
  const { agent = null, player = null, model = null, usage } = parseSeal(commit?.message ?? '');
  const seal = { agent, player, model, usage: usage ? { ...NO_USAGE, ...usage } : null };
  return { ...turn, commit: commit?.id ?? null, date: commit?.date ?? null, ...place, ...seal };
}

type Range = { start: string; end: Commit } | undefined;

/** Where all that the dispute changed starts and ends. After a squash, that is what the squashed commit changed. */
async function findRange(repo: Repo, opening: Turn | undefined, turnCommits: TurnCommit[]): Promise<Range> {
  const first = turnCommits.find(({ turns }) => turns.includes(0));
  const end = turnCommits[0]?.commit;
  if (!first || !end) return undefined;
  const named =
    first.turns.length > 1 ? first.commit.parents[0] : findDiffStart(repo, ownCommits(turnCommits), opening);
  const start = named && (await findCommit(repo, named));
  return start ? { start: start.id, end } : undefined;
}

async function readCover(repo: Repo, ledger: Ledger, config: Config | undefined, range: Range): Promise<Cover> {
  const changed = range && (await readChange(repo, range.start, range.end.id, config)).files;
  const unread = listExcused(ledger);
  const isTouched = (globs: string[]) => changed?.map(({ path }) => path).some(matcher(globs));
  const fixed = ledger.objections.filter(isFixed);
  return {
    files: changed?.flatMap(({ path, leftOut }) => (leftOut || isAmongPaths(path, unread) ? [] : path)) ?? null,
    leftOut: [
      ...unread.map((path) => ({ path, why: 'unread' })),
      ...(changed ?? []).flatMap(({ path, leftOut }) =>
        leftOut && !isAmongPaths(path, unread) ? { path, why: leftOut } : [],
      ),
    ],
    checks: (config?.checks ?? []).flatMap(({ run, paths }) => (!paths || isTouched(paths) ? run : [])),
    proved: fixed.filter(isProved).map(({ id }) => id),
    onTrust: fixed.filter((objection) => !isProved(objection)).map(({ id }) => id),
  };
}

/** The report, and the commits that brought the turns, which the diffs are read from. */
export async function readReport(repo: Repo, kept: KeptDispute): Promise<[LogReport, TurnCommit[]]> {
  const { head } = kept;
  const turnCommits = await findKeptCommits(repo, kept);
  const { dispute, outcome, problems } = await judgeKept(repo, kept, turnCommits);
  const commits = ownCommits(turnCommits);
  const [first, last] = [dispute.turns[0], dispute.turns.at(-1)];
  // The config of its time: today's may have other participants.
  const written = (await configAt(repo, (turnCommits[0]?.commit ?? head).tree))?.value;
  const config = written && configFor(first, written);
  const ledger = ledgerOf(dispute.turns, config);
  const rounds = config?.order === 'panel' ? listRounds(ledger, config) : [];
  const roundOfTurn = new Map(rounds.flatMap((round, index) => round.map((turn) => [turn, index + 1] as const)));
  const planned = first?.plan ? (findEndOfPlanning(ledger)?.turn ?? dispute.last + 1) : 0;
  const placeOfTurn = (turn: Turn) => ({ round: roundOfTurn.get(turn) ?? null, planning: turn.turn < planned });
  const roles = new Map(dispute.turns.map(({ participant, role }) => [participant, role]));
  if (outcome === 'open') for (const { name, role } of config?.participants ?? []) roles.set(name, role);
  const range = await findRange(repo, first, turnCommits);
  const report: LogReport = {
    dispute: dispute.name,
    task: first?.task ?? null,
    outcome,
    kept: kept.kept,
    landed: kept.landed?.id ?? null,
    turn: dispute.last,
    next: outcome !== 'open' ? null : last && problems.length === 0 ? last.next : 'USER',
    base: first?.base ? await baseOf(repo, first.base, commits.get(0)) : null,
    participants: [...roles].map(([name, role]) => ({ name, role })),
    turns: dispute.turns.map((turn) => reported(turn, commits.get(turn.turn), placeOfTurn(turn))),
    objections: await Promise.all(ledger.objections.map((each) => readThread(repo, head, dispute, each))),
    covers: outcome === 'approved' ? await readCover(repo, ledger, config, range) : null,
    flags: (range && (await findFlags(repo, range.start, range.end))) ?? null,
    problems,
  };
  return [report, turnCommits];
}

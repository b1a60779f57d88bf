import fs from 'node:fs';
import path from 'node:path';
import { backlogAt, openedBacklog } from '../git/backlog.js';
import { remove } from '../git/disk.js';
import { readCommit } from '../git/objects.js';
import { currentBranch, listRefs, shortName } from '../git/refs.js';
import { openRepo, type Repo } from '../git/repo.js';
import { foldersAt, readDispute, standingOfFolder, stateAt } from '../git/state.js';
import { addWorktree, createBranch, switchTo, worktreesOf } from '../git/switch.js';
import { outcomeOf } from '../protocol/outcome.js';
import { type BacklogItem, isSameText, itemsFor, pendingWork, tookUp } from '../schema/backlog-item.js';
import { EXIT, Failure, Refusal } from '../schema/problem.js';
import { oneLine, shellQuote, shortId } from '../schema/text.js';
import type { Config } from '../schema/types.js';
import { setUp } from './chores.js';
import { asStop, playDispute, resume } from './dispute.js';
import { clearLeftovers } from './leftovers.js';
import { waitingIn } from './loop.js';
import { loadPending } from './pending.js';
import { assertNoEdits, checkPlayers, ensureHooks } from './preflight.js';
import { assertBudget } from './quota.js';
import { type Controls, type Run, withRun } from './run.js';
import { situationAt, situationOf } from './situation.js';
import { knownParticipant, slugOf } from './start.js';
import { interruption, type Reason, Stop } from './stop.js';
import { load, save, treeFile } from './store.js';
import type { Usage } from './usage.js';
import { branchFor, freeName, startOf, uncommittedPapers, worktreesFolder } from './worktree.js';

export interface Row {
  task: string;
  branch?: string;
  /** Absent for an item that was not reached, or that another work tree is playing. */
  stop?: Stop;
  turns?: number;
  /** Absent if nothing was played in this run. */
  usage?: Usage;
}

export interface Night {
  rows: Row[];
  usage: Usage;
  /** What ended the run before its last item. */
  cut?: Stop;
  exitCode: number;
}

/** Where the run set out from, saved while it is on an item's branch. */
interface Outing {
  /** A branch's full name, or a commit. */
  home: string;
  start: string;
  branch: string;
}

/** After these the next item would fare no better. */
const FATAL: Reason[] = ['interrupted', 'error', 'login', 'quota', 'budget'];
const PRECEDENCE: number[] = [EXIT.interrupted, EXIT.broken, EXIT.usage, EXIT.agent, EXIT.waiting];

const outingFile = (repo: Repo) => treeFile(repo, 'outing.json');

/** The local branches' disputes on the item that the starting commit does not have: finished first, broken last. */
async function disputesOn(repo: Repo, start: string, item: BacklogItem, branches: Map<string, string>): Promise<Row[]> {
  const old = new Set((await foldersAt(repo, (await readCommit(repo, start)).tree)).map(({ name }) => name));
  const rows: Row[] = [];
  const broken: Row[] = [];
  for (const [branch, id] of branches) {
    const head = await readCommit(repo, id);
    for (const folder of (await foldersAt(repo, head.tree)).filter(({ name }) => !old.has(name))) {
      const dispute = await readDispute(repo, folder);
      const [opening] = dispute.turns;
      if (!isSameText(opening?.task, item.text) || !tookUp(item, opening, await openedBacklog(repo, id, folder.name)))
        continue;
      const row = { task: item.text, branch, turns: dispute.last };
      const outcome = outcomeOf(dispute, await standingOfFolder(repo, folder));
      if (outcome === 'broken') {
        const fix = `see why: disput lint --range ${shellQuote(`${shortId(start)}..${shortName(branch)}`)}`;
        broken.push({ ...row, stop: new Stop('broken', `the record of ${folder.name} is broken`, fix) });
      } else if (outcome !== 'open') rows.unshift({ ...row, stop: new Stop('done', outcome) });
      else {
        const state = await stateAt(repo, head.tree);
        if (state.config?.value)
          rows.push({ ...row, stop: waitingIn(situationAt(repo, { branch, head, state, dispute })) });
      }
    }
  }
  return [...rows, ...broken];
}

interface Shift extends Omit<Outing, 'branch'> {
  config: Config;
  next?: string;
}

async function playItem(run: Run, { home, start, config, next }: Shift, item: BacklogItem): Promise<Row> {
  const { repo } = run;
  const branches = listRefs(repo, 'refs/heads');
  const [known] = await disputesOn(repo, start, item, branches);
  const elsewhere = worktreesOf(repo).flatMap(({ branch }) => (branch === currentBranch(repo) ? [] : (branch ?? [])));
  if (known && (known.stop || elsewhere.includes(known.branch ?? ''))) return known;
  if (run.signal.aborted) throw interruption();
  assertBudget(run, config.limits);

  // A branch that is still at the starting commit is one whose runner was killed before turn 0.
  const isFree = (name: string) => {
    const branch = branchFor(name, branches);
    return (branches.get(branch) ?? start) === start && branch !== home && !elsewhere.includes(branch);
  };
  const branch = known?.branch ?? branchFor(freeName(slugOf(item.text), isFree), branches);
  if (branch !== currentBranch(repo)) {
    leave(run, home);
    save(outingFile(repo), { home, start, branch } satisfies Outing);
    if (!branches.has(branch)) createBranch(repo, branch, start);
    switchTo(repo, branch);
  }
  run.say(`${shortName(branch)}: ${oneLine(item.text)}`);
  const { stop, usage } = await playDispute(run, known ? {} : { item, next }, { checked: true });
  run.say(`${shortName(branch)}: ${stop.message}`);
  const [now] = await disputesOn(repo, start, item, listRefs(repo, branch));
  return { task: item.text, branch, turns: now?.turns, stop, usage };
}

/** Goes back to where the run set out from. An unfinished turn's partial work goes to a rescue ref. */
function leave(run: Run, home: string): void {
  const { repo } = run;
  if (!load<Outing>(outingFile(repo))) return;
  const pending = loadPending(repo);
  if (pending?.partial.length && pending.branch === currentBranch(repo)) {
    clearLeftovers(run, { ...pending, untracked: assertNoEdits(repo, (file) => pending.partial.includes(file)) });
    run.keep(pending, { partial: [] });
  }
  switchTo(repo, home);
  remove(outingFile(repo));
}

/** Reads the starting commit's config and backlog, which every item's branch gets. */
async function plan(repo: Repo, start: string): Promise<{ config: Config; backlog: BacklogItem[] }> {
  const { tree } = await readCommit(repo, start);
  const [{ config }, backlog] = [await stateAt(repo, tree), await backlogAt(repo, tree)];
  if (!config?.value || !backlog.value) throw new Refusal([...(config?.problems ?? []), ...backlog.problems]);
  return { config: config.value, backlog: backlog.value };
}

async function setOut(repo: Repo): Promise<Omit<Outing, 'branch'>> {
  const situation = await situationOf(repo);
  const start = startOf(situation, '--all');
  const [paper] = uncommittedPapers(repo);
  if (paper)
    throw new Failure(`--all starts each item from a commit, and ${paper} is not committed`, 'commit it first');
  return { home: situation.branch ?? start, start };
}

/** `prepare` brings a worktree to the starting commit. */
async function work(run: Run, next: string | undefined, prepare?: () => Promise<void>): Promise<Night> {
  const { repo } = run;
  const resumed = await resume(run);
  const saved = load<Outing>(outingFile(repo));
  const outing = saved && saved.branch === currentBranch(repo) ? saved : undefined;
  if (!outing) remove(outingFile(repo));
  if (!outing) assertNoEdits(repo, (file) => file.startsWith('.disput/'));
  if (!outing) await prepare?.();
  const { home, start } = outing ?? (await setOut(repo));
  const { config, backlog } = await plan(repo, start);
  const shift = { home, start, config, next };
  const items = pendingWork(backlog);
  if (next) knownParticipant(config, next);
  checkPlayers(repo, config, run);
  ensureHooks(repo, run);

  const rows = new Map<BacklogItem, Row>(items.map((item) => [item, { task: item.text }]));
  // The item that was interrupted goes first, while its partial work is in place.
  const interrupted = outing ? itemsFor(backlog, (await situationOf(repo)).ledger.turns[0]) : [];
  const isResumed = (item: BacklogItem) => interrupted.includes(item);
  let cut = resumed && FATAL.includes(resumed.stop.reason) ? resumed.stop : undefined;
  for (const item of [...items.filter(isResumed), ...items.filter((each) => !isResumed(each))]) {
    if (cut) {
      const [known] = await disputesOn(repo, start, item, listRefs(repo, 'refs/heads'));
      if (known?.stop) rows.set(item, known);
      continue;
    }
    try {
      const isUndone = resumed?.stop.reason === 'broken' && isResumed(item);
      const row = isUndone ? { task: item.text, ...resumed } : await playItem(run, shift, item);
      rows.set(item, row);
      if (row.stop && FATAL.includes(row.stop.reason)) cut = row.stop;
    } catch (error) {
      cut = await asStop(run, error);
    }
  }
  if (cut?.reason !== 'interrupted' && !loadPending(repo)?.watch) leave(run, home);
  const codes = [cut, resumed?.stop, ...[...rows.values()].map(({ stop }) => stop)].map((stop) => stop?.exitCode);
  return {
    rows: [...rows.values()],
    usage: run.usage,
    cut,
    exitCode: PRECEDENCE.find((code) => codes.includes(code)) ?? EXIT.ok,
  };
}

/** Plays each pending item of the backlog on a branch of its own, here or in one worktree that is kept for it. */
export async function playAll(
  home: Repo,
  options: { next?: string; worktree?: boolean },
  controls: Controls,
): Promise<Night> {
  if (!options.worktree) return withRun(home, controls, (run) => work(run, options.next));
  const { start } = await setOut(home);
  const folder = path.join(worktreesFolder(home), '_backlog');
  if (!fs.existsSync(path.join(folder, '.git'))) addWorktree(home, folder, start);
  return withRun(openRepo(folder), controls, (run) =>
    work(run, options.next, async () => {
      switchTo(run.repo, start);
      await setUp(run, (await plan(run.repo, start)).config);
    }),
  );
}

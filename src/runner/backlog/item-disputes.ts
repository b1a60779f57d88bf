// What the branches have done with the backlog's items. A branch is read once for each commit that it is at.

import type { Usage } from '../../agents/adapter.js';
import { groupBy } from '../../base/async.js';
import { oneLine, shellQuote, shortId } from '../../base/messages.js';
import { turnFile } from '../../base/paths.js';
import { findHolders, firstParentOf, isAncestor, listRefs, shortName } from '../../git/refs.js';
import { type Commit, readCommit } from '../../git/repo.js';
import { entryAt } from '../../git/trees.js';
import { backlogAt, openedBacklog } from '../../record/backlog.js';
import { readOutcome } from '../../record/catalog.js';
import { listLanded } from '../../record/records.js';
import { branchStateAt, type Folder, foldersAt, readTurnEntry, stateAt } from '../../record/state.js';
import { type BacklogItem, essenceOf, pendingWork, tookUp } from '../../schema/backlog-item.js';
import { waitingIn } from '../dispute.js';
import { interruption, type Reason, Stop } from '../events.js';
import { fetchClaims } from '../relay/claims.js';
import type { Run } from '../run.js';

export interface ItemResult {
  task: string;
  branch?: string;
  /** Absent for an item that was not reached, or that another work tree is playing. */
  stop?: Stop;
  turns?: number;
  /** Absent if nothing was played in this run. */
  usage?: Usage;
  /** An interruption came before the item was looked up. */
  unread?: boolean;
}

/** A dispute that the starting commit does not have. It is judged only if an item has its task. */
interface Found {
  branch: string;
  task: string;
  judge(item: BacklogItem): Promise<Pick<ItemResult, 'stop' | 'turns'> | undefined>;
}

const keyOf = (task: string) => oneLine(task).normalize('NFC');

/** Enough to keep git busy. */
const BRANCHES_AT_ONCE = 16;

export class ItemDisputes {
  /** Each branch's commit, as last read. */
  branches = new Map<string, string>();
  /** The branches that this clone has. */
  local = new Set<string>();
  private claims = new Map<string, string>();
  private byTask = new Map<string, Found[]>();

  constructor(
    private readonly run: Run,
    private readonly start: string,
    /** Only with --sync. */
    readonly remote?: string,
  ) {}

  /** Whether this clone has turns on a branch that the remote lacks. */
  isUnsent(branch: string): boolean {
    return this.remote !== undefined && this.branches.get(branch) !== this.claims.get(branch);
  }

  /** Reads the branches that are new or have moved. With a remote, one that is further there is read from there. */
  async refresh(): Promise<void> {
    const { repo, signal } = this.run;
    if (this.remote) this.claims = await fetchClaims(this.run, this.remote);
    const branches = listRefs(repo, 'refs/heads');
    this.local = new Set(branches.keys());
    for (const [branch, theirs] of this.claims) {
      const ours = branches.get(branch) ?? theirs;
      if (ours === theirs || isAncestor(repo, ours, theirs)) branches.set(branch, theirs);
    }
    const isSame = (branch: string) => branches.get(branch) === this.branches.get(branch);
    const moved = new Map([...branches].filter(([branch]) => !isSame(branch)));
    const old = new Set((await foldersAt(repo, (await readCommit(repo, this.start)).tree)).map(({ name }) => name));
    const found = await this.readLanded(moved);
    for (const due = [...moved]; due.length; ) {
      if (signal.aborted) throw interruption();
      const some = due.splice(0, BRANCHES_AT_ONCE).map(([branch, id]) => this.readBranch(branch, id, old));
      found.push(...(await Promise.all(some)).flat());
    }
    const earlier = [...this.byTask.values()].flat().filter(({ branch }) => isSame(branch));
    this.byTask = groupBy([...earlier, ...found], ({ task }) => keyOf(task));
    this.branches = branches;
  }

  /** The item's dispute: a finished one before an open one, and a broken one last. */
  async find(item: BacklogItem): Promise<ItemResult | undefined> {
    const rows: ItemResult[] = [];
    for (const { branch, judge } of this.byTask.get(keyOf(item.text)) ?? []) {
      const judged = await judge(item);
      if (judged) rows.push({ task: item.text, branch, ...judged });
    }
    const withReason = (reason: Reason) => (row: ItemResult) => row.stop?.reason === reason;
    return rows.findLast(withReason('done')) ?? rows.find((row) => !withReason('broken')(row)) ?? rows[0];
  }

  private async readBranch(branch: string, id: string, old: Set<string>): Promise<Found[]> {
    const { repo } = this.run;
    const head = await readCommit(repo, id);
    const found: Found[] = [];
    for (const folder of (await foldersAt(repo, head.tree)).filter(({ name }) => !old.has(name))) {
      const file = turnFile(folder.name, 0, 'user');
      const entry = await entryAt(repo, head.tree, file);
      const opening = entry && (await readTurnEntry(repo, entry, file)).turn;
      if (!opening?.task) continue;
      const judge = async (item: BacklogItem) =>
        tookUp(item, opening, []) || tookUp(item, opening, await openedBacklog(repo, id, folder.name))
          ? this.judgeFolder(branch, head, folder)
          : undefined;
      found.push({ branch, task: opening.task, judge });
    }
    return found;
  }

  private async judgeFolder(branch: string, head: Commit, folder: Folder): ReturnType<Found['judge']> {
    const { repo } = this.run;
    const { dispute, outcome } = await readOutcome(repo, head, folder);
    const turns = dispute.last;
    if (outcome === 'broken') {
      const fix = `see why: disput lint --range ${shellQuote(`${shortId(this.start)}..${shortName(branch)}`)}`;
      return { turns, stop: new Stop('broken', `the record of ${folder.name} is broken`, fix) };
    }
    if (outcome !== 'open') return { turns, stop: new Stop('done', outcome) };
    const state = await stateAt(repo, head.tree);
    return (
      state.config?.value && { turns, stop: waitingIn(branchStateAt(repo, { branch, head, state, dispute }), this.run) }
    );
  }

  /** A landed commit has no turns, and its record may be missing. The items that it ticks tell what it did. */
  private async readLanded(branches: Map<string, string>): Promise<Found[]> {
    const { repo, signal } = this.run;
    const found: Found[] = [];
    const tips = new Map([...branches].map(([branch, id]) => [id, branch]));
    for (const { commit } of tips.size ? await listLanded(repo, [...tips.keys(), `^${this.start}`]) : []) {
      if (signal.aborted) throw interruption();
      const branch = tips.get(commit.id) ?? findHolders(repo, commit.id, ['refs/heads'])[0] ?? '';
      const parent = await firstParentOf(repo, commit.id);
      const [before = [], after = []] = [
        (await backlogAt(repo, parent?.tree)).value,
        (await backlogAt(repo, commit.tree)).value,
      ];
      const ticked = new Set(after.filter((item) => item.ticked).map(({ text }) => keyOf(text)));
      const isNamed = ({ text }: BacklogItem) => ticked.has(keyOf(text));
      const left = new Set(pendingWork(after).filter(isNamed).map(essenceOf));
      for (const { text: task, body } of pendingWork(before).filter(
        (item) => isNamed(item) && !left.has(essenceOf(item)),
      )) {
        const judge = async (item: BacklogItem) =>
          tookUp(item, { task, body }, []) ? { stop: new Stop('done', 'landed') } : undefined;
        found.push({ branch, task, judge });
      }
    }
    return found;
  }
}

import fs from 'node:fs';
import path from 'node:path';
import { listFolder, loadJsonFiles, remove, saveJson, statOrNothing } from '../base/files.js';
import { EXIT, Failure, indent, listOf } from '../base/messages.js';
import { endLeftovers, type Handle } from '../fence/index.js';
import { closeReader } from '../git/batch.js';
import { mainWorkTree } from '../git/config.js';
import { git, type Repo, readCommit } from '../git/repo.js';
import { passes } from '../protocol/rules/trials.js';
import { findDiffBase } from '../record/history.js';
import { ownPath, readSeatLabel, type SeatLabel } from '../record/layout.js';
import { identifyCode } from '../record/same-change.js';
import type { Config } from '../schema/types.js';
import { addWithFolders, allCheckouts, type Checking, checkOut, type SeatCheckout } from './checkout.js';
import { findInSeat, isDependency, isDiskFull, isTooLarge, listIgnored, listUntracked, mirror } from './mirror.js';
import type { SeatState } from './pool.js';
import { claimSeat, digest, discard, folderOfSeat, poolOf, readSeatState, stateFile, tidyPools } from './pool.js';
import { guardSeat } from './tamper.js';
import { runTrial } from './trial.js';

export interface SeatsOptions {
  signal: AbortSignal;
  warn(message: string): void;
  during<T>(setup: { command: string; participant?: string }, body: () => Promise<T>): Promise<T>;
  /** Names a review of somebody else's code. Its seats serve no other, and get no ignored file but dependencies. */
  untrusted?: string;
  /** Runs the seats' programs in the sandbox, whatever the config says. */
  sandbox?: boolean;
}

interface Seating extends Pick<SeatLabel, 'branch' | 'head' | 'participant' | 'number'> {
  name: string;
  /** What the files and the index hold, if not what `head` does. */
  tree?: string;
  config: Config;
  /** If the seat is still at this branch and head, its partial work stays as it is. */
  resume?: boolean;
}

export class SetupFailure extends Failure {}

/** One call of `open`. */
interface Opening extends Checking {
  seat: Repo;
  seating: Seating;
  state: SeatState;
}

const save = ({ folder, state }: Opening) => saveJson(stateFile(folder), state);

/** The seats that one call uses. */
export class Seats {
  private readonly pool: string;
  private readonly held = new Map<string, { seat: Repo; lock: string }>();
  /** By folder, the code on which `setup` last ran in this call. */
  private readonly setUpFor = new Map<string, string>();
  /** The folders whose copies were compared with the person's files since a writer last began. */
  private readonly scanned = new Set<string>();
  private readonly tooLarge = new Map<string, Promise<boolean>>();
  private readonly told = new Set<string>();

  constructor(
    private readonly home: Repo,
    private readonly options: SeatsOptions,
  ) {
    this.pool = poolOf(home);
  }

  /** Makes or updates a seat that no other live process holds. A name that is opened again gives the same seat. */
  async open(seating: Seating): Promise<Repo & { isResumed: boolean }> {
    const { signal } = this.options;
    const { branch, head, config, participant, number } = seating;
    try {
      const seat = await this.claim(seating);
      const folder = folderOfSeat(seat);
      const setup = config.setup.join('\n');
      const before = readSeatState(folder);
      const kept = before?.root === seat.root && before.setup === setup ? before : undefined;
      const isResumed = Boolean(
        seating.resume && before?.branch === branch && before.checkout?.head === head && fs.existsSync(seat.gitDir),
      );
      const blank = { setup, copies: [], privateCopies: [], excluded: [], followed: {} };
      const isWriters = participant !== undefined && number === undefined;
      if (isWriters) this.scanned.clear();
      const opening: Opening = {
        ...{ seat, seating, folder, branch, signal, top: seat.root, origins: this.listWorkTrees() },
        state: { ...blank, ...(isResumed ? before : kept), root: seat.root, branch, isWriters },
        isUntrusted: this.options.untrusted !== undefined,
        renews: isResumed ? 'config' : 'all',
        warn: (message) => this.warn(message),
        found: { tracked: new Set(), links: [], untracked: [] },
      };
      await (isResumed ? this.resume(opening) : this.update(opening));
      if (participant) guardSeat(seat);
      save(opening);
      return Object.assign(seat, { isResumed });
    } catch (error) {
      if (signal.aborted) throw new Failure('interrupted', undefined, EXIT.interrupted);
      if (!isDiskFull(error)) throw error;
      const fix = 'free some space, or set XDG_CACHE_HOME to a folder on another disk, then try again';
      throw new Failure(`the disk is full, so no seat can be made in ${this.pool}`, fix);
    }
  }

  /** The call ends: private copies go, and the seats are released and capped. Waits for no large deletion. */
  close(): void {
    for (const { seat, lock } of this.held.values()) {
      closeReader(seat);
      remove(lock);
    }
    this.held.clear();
    this.setUpFor.clear();
    tidyPools(this.home);
  }

  private warn(message: string): void {
    if (!this.told.has(message)) this.options.warn(message);
    this.told.add(message);
  }

  private listWorkTrees(): string[] {
    const { home } = this;
    const hasOthers = fs.existsSync(path.join(home.commonDir, 'worktrees'));
    const listing = hasOthers ? git(home, ['worktree', 'list', '--porcelain', '-z']) : '';
    const roots = [...listing.matchAll(/(?:^|\0)worktree ([^\0]+)\0(?!bare)/g)].map(([, root = '']) => root);
    const all = [...(readSeatLabel(home)?.origins ?? []), home.root, ...roots];
    return [...new Set(all)].filter((root) => root !== home.commonDir);
  }

  private async claim({ name, branch }: Seating): Promise<Repo> {
    const { untrusted } = this.options;
    let held = this.held.get(name);
    if (!held) {
      const key = [name.replace(/[^\w-]/g, '_'), ...(untrusted === undefined ? [] : [digest(untrusted)])].join('+');
      const { folder, lock } = await claimSeat(this.pool, key, branch);
      // It has the project's own name, which some tools go by.
      const root = path.join(folder, 'tree', path.basename(mainWorkTree(this.home) ?? this.home.root));
      const gitDir = path.join(root, '.git');
      const seat = { root, gitDir, commonDir: gitDir, isSubmodule: true };
      held = { seat, lock };
      this.held.set(name, held);
      for (const handle of loadJsonFiles<Handle>(ownPath(seat, 'runner'))) await endLeftovers(handle);
    }
    closeReader(held.seat);
    return held.seat;
  }

  private label({ seat, seating, origins, isUntrusted }: Opening): void {
    const { branch, head, participant, number } = seating;
    const label = { branch, head, participant, number, origins, untrusted: isUntrusted, sandbox: this.options.sandbox };
    saveJson(ownPath(seat, 'seat.json'), label satisfies SeatLabel);
  }

  private async resume(opening: Opening): Promise<void> {
    const { state, seating } = opening;
    for (const each of state.checkout ? allCheckouts(state.checkout) : [])
      if (statOrNothing(path.join(each.root, '.git'))?.isDirectory()) await checkOut(opening, each);
    this.label(opening);
    const missing = state.privateCopies.filter((name) => !statOrNothing(path.join(state.root, name)));
    // `setup` makes its files again in a spare seat, since here it could overwrite the partial work.
    const spare = { ...seating, name: `${seating.name}_setup`, tree: state.checkout?.tree, resume: false };
    const source = missing.length && seating.config.setup.length ? await this.open(spare) : this.home;
    await this.copy(opening, missing, 'resumed', source.root);
  }

  private async update(opening: Opening): Promise<void> {
    const { seat, seating, state, folder, found, signal } = opening;
    const { head, tree = (await readCommit(this.home, head)).tree } = seating;
    const given = { source: this.home, root: seat.root, head, tree };
    state.checkout = undefined;
    save(opening);
    const checkout = await checkOut(opening, given).catch((error) => {
      if (signal.aborted || isDiskFull(error)) throw error;
      // A killed git leaves a lock, and an agent may leave folders that git cannot write to.
      discard(this.pool, folder);
      Object.assign(found, { tracked: new Set(), links: [], untracked: [] });
      state.copies = [];
      return checkOut(opening, given);
    });
    this.label(opening);
    this.relocateTrackedLinks(opening, checkout);
    if (state.setup) await this.setUp(opening, checkout);
    else await this.copyIgnored(opening, checkout);
    const patterns = state.excluded.map((name) => `\n/${name.replace(/[\\*?[ ]/g, '\\$&').replaceAll('\n', '?')}`);
    fs.mkdirSync(path.join(seat.gitDir, 'info'), { recursive: true });
    fs.appendFileSync(path.join(seat.gitDir, 'info', 'exclude'), `${patterns.join('')}\n`);
    state.checkout = checkout;
  }

  /** Git is told not to watch such a link, so it is no change of an agent's. */
  private relocateTrackedLinks({ top, origins, found }: Opening, checkout: SeatCheckout): void {
    for (const link of found.links.map((name) => path.join(top, name))) {
      if (!statOrNothing(link)?.isSymbolicLink()) continue;
      const led = path.resolve(path.dirname(link), fs.readlinkSync(link));
      const own = !led.startsWith(top) && findInSeat(led, { from: this.home.root, to: top, origins, followed: {} });
      if (!own) continue;
      fs.unlinkSync(link);
      fs.symlinkSync(own, link);
      const { root } = allCheckouts(checkout).findLast((each) => link.startsWith(`${each.root}/`)) ?? checkout;
      git({ root, isSubmodule: true }, ['update-index', '--assume-unchanged', '--', link]);
    }
  }

  /** Removes all that is neither tracked nor one of the seat's copies. */
  private clean({ top, state, found }: Opening): void {
    const [copies, above] = [new Set(state.copies), new Set<string>()];
    for (const name of copies) addWithFolders(above, name);
    const prune = (name: string): void => {
      const place = path.join(top, name);
      if (copies.has(name)) return;
      if (!above.has(name) || !statOrNothing(place)?.isDirectory()) discard(this.pool, place);
      else for (const entry of listFolder(place)) prune(`${name}/${entry}`);
    };
    for (const name of found.untracked) prune(name);
  }

  private async copy(opening: Opening, names: string[], stamp: string, from = this.home.root): Promise<void> {
    const { top, folder, origins, state, seating, signal } = opening;
    const skipsScan = !seating.participant && this.scanned.has(folder);
    const relocation = { from, to: top, origins: [...origins, from], followed: state.followed };
    const stamps = ['read', 'written'].map((side) => path.join(folder, `${stamp}.${side}`)) as [string, string];
    const unread = await mirror({ from, to: top, names, stamps, skipsScan, pool: this.pool, relocation, signal });
    this.scanned.add(folder);
    if (unread.length) this.warn(`the seats lack all or part of ${listOf(unread)}, which cannot be read`);
  }

  private async copyIgnored(opening: Opening, checkout: SeatCheckout): Promise<void> {
    const { state, isUntrusted } = opening;
    const { root } = this.home;
    Object.assign(state, { copies: [], privateCopies: [] });
    for (const name of await listIgnored(opening, checkout)) {
      const isPrivate = !isDependency(root, name);
      if (isPrivate && isUntrusted) continue;
      if (isPrivate && !this.tooLarge.has(name)) this.tooLarge.set(name, isTooLarge(path.join(root, name)));
      if (await this.tooLarge.get(name)) {
        this.warn(`the seats lack ${name}, which is over 1 GB; have \`setup\` in the config make what they need`);
        continue;
      }
      state.copies.push(name);
      if (isPrivate) state.privateCopies.push(name);
    }
    state.excluded = state.copies;
    this.clean(opening);
    save(opening);
    await this.copy(opening, state.copies, 'copies');
  }

  /** What `setup` made is kept beside the seat, and comes back from there. It runs again when the code has changed. */
  private async setUp(opening: Opening, checkout: SeatCheckout): Promise<void> {
    const { seat, state, folder, top, found, signal } = opening;
    const [kept, stamp] = [path.join(folder, 'made'), path.join(folder, 'made.written')];
    const keep = (from: string, to: string, names: string[]) =>
      mirror({ from, to, names, stamps: [stamp, stamp], pool: this.pool, signal });
    state.copies = state.copies.filter((name) => !found.tracked.has(name));
    this.clean(opening);
    await keep(kept, top, state.copies);
    const code = (await identifyCode(this.home, checkout.tree)) + state.setup;
    if (this.setUpFor.get(folder) === code) return;

    this.setUpFor.delete(folder);
    const after: Checking = { ...opening, renews: 'files', found: { tracked: new Set(), links: [], untracked: [] } };
    // It may copy the person's files, as in `cp "$DISPUT_HOME/.env" .`.
    const persons = opening.isUntrusted ? [] : await listIgnored(opening, checkout);
    state.privateCopies = persons.filter((name) => !isDependency(this.home.root, name));
    save(opening);
    const failure = await this.runSetup(opening);
    if (failure && !(await this.mayMend(opening, checkout))) throw failure;
    if (failure) this.warn(`${failure.message}, so the writer plays without what it makes`);
    state.privateCopies = state.privateCopies.filter((name) => statOrNothing(path.join(top, name)));
    state.excluded = await listUntracked(checkout, 'seat', signal);
    // What it did to tracked files, such as a lock file, is not an agent's doing.
    await checkOut(after, checkout);
    this.relocateTrackedLinks({ ...opening, found: after.found }, checkout);
    // A link that is no longer a copy could stand where a new copy needs a folder.
    if (state.copies.join('\0') !== after.found.untracked.join('\0')) discard(this.pool, kept);
    state.copies = after.found.untracked;
    fs.mkdirSync(kept, { recursive: true });
    await keep(top, kept, state.copies);
    // A submodule that it has cloned does not outlast the git directory.
    if (!failure && !fs.existsSync(path.join(seat.gitDir, 'modules'))) this.setUpFor.set(folder, code);
  }

  /** Where the dispute's changes may be what broke `setup`, only a writer can mend that. */
  private async mayMend({ state, signal }: Opening, { head, tree }: SeatCheckout): Promise<boolean> {
    if (!state.isWriters || signal.aborted) return false;
    const base = await readCommit(this.home, (await findDiffBase(this.home, head)) ?? head);
    return (await identifyCode(this.home, tree)) !== (await identifyCode(this.home, base.tree));
  }

  /** It runs on a writer's code, and so fenced like a check. */
  private async runSetup({ seat, seating: { config, participant }, signal }: Opening): Promise<Failure | undefined> {
    const options = { signal, home: this.home, env: { DISPUT_PARTICIPANT: participant ?? 'checks' } };
    for (const command of config.setup) {
      const result = await this.options.during({ command, participant }, () =>
        runTrial(seat, config, { rule: 'checks', command }, options),
      );
      if (passes(result)) continue;
      const fix = [
        indent(result.tail.trimEnd().slice(-2000), '| '),
        result.outputFile && `its whole output is in ${result.outputFile}`,
        (config.guardrails.sandbox || this.options.sandbox) &&
          'it runs in the sandbox, where it has only `allow_domains` and `allow_write`',
        'mend what it needs, or `setup` in the config',
      ];
      return new SetupFailure(`the setup command \`${command}\` failed in a seat`, fix.filter(Boolean).join('\n'));
    }
  }
}

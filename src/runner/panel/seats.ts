import fs from 'node:fs';
import path from 'node:path';
import { listFolder, remove } from '../../base/files.js';
import { limitTo } from '../../base/limit.js';
import { listOf } from '../../base/text.js';
import { closeReader } from '../../git/batch.js';
import type { Repo } from '../../git/repo.js';
import { ownPath } from '../../record/layout.js';
import { unguarded } from '../../record/rescue.js';
import type { Config } from '../../schema/types.js';
import type { Seating } from '../../seat/seat.js';
import { prepareSeat, removeSeats, seatIn } from '../../seat/seat.js';
import { runFencedSetup } from '../fenced-setup.js';
import type { Controls } from '../run.js';
import { endOrphans, newScratch } from '../store/children.js';
import { listMadeBySetup } from '../store/made-by-setup.js';

/** The seats of one run. They last from round to round, and go with the run, or with the next one after a kill. */
export class Seats {
  private readonly prepared = new Map<string, Repo>();
  private readonly contents = new Map<string, string>();
  /** So that the first agent starts after one checkout, and not after all. */
  private readonly checkingOut = limitTo(1);
  private readonly told = new Set<string>();

  constructor(
    private readonly origin: Repo,
    private readonly folder: string,
    private readonly controls: Controls,
  ) {}

  /** With `setup`, the config's commands bring the dependencies, if it has any. Otherwise they are copied. */
  async prepare(name: string, seating: Omit<Seating, 'copies'>, setup?: Config): Promise<Repo> {
    const { signal = this.controls.signal, participant } = seating;
    const commands = setup?.setup ?? [];
    const earlier = this.prepared.get(name);
    const content = `${seating.head} ${seating.tree}`;
    // Several proofs in a row do not each wait for `setup`.
    if (earlier && commands.length && !participant && this.contents.get(name) === content) return earlier;
    this.contents.delete(name);
    if (earlier) closeReader(earlier);
    const { seat, leftOut } = await this.checkingOut(() =>
      prepareSeat(this.origin, path.join(this.folder, name), {
        ...seating,
        signal,
        copies: commands.length === 0,
        also: listMadeBySetup(this.origin),
      }),
    );
    this.prepared.set(name, seat);
    const untold = leftOut.filter((file) => !this.told.has(file) && this.told.add(file));
    if (untold.length) {
      const message = `the seats lack ${listOf(untold)}: ignored files are copied if they can be read, and up to 1 GB each; have \`setup\` in the config make what they need`;
      this.controls.emit({ type: 'warning', message });
    }
    const site = { place: seat, home: this.origin, where: 'in a seat', participant };
    if (setup) await runFencedSetup({ ...this.controls, signal }, setup, site);
    // What `setup` did to tracked files, such as a lock file, is not the agent's doing.
    if (commands.length) unguarded(seat, ['checkout-index', '--all', '--force', '--index']);
    this.contents.set(name, content);
    return seat;
  }

  /** Also ends what a killed runner left running in them. */
  async clear(): Promise<void> {
    for (const seat of this.prepared.values()) closeReader(seat);
    this.prepared.clear();
    for (const name of listFolder(this.folder)) {
      const seat = seatIn(path.join(this.folder, name), this.origin);
      if (!fs.existsSync(ownPath(seat, 'runner'))) continue;
      await endOrphans(seat);
      // Making a scratch folder removes the one before.
      remove(newScratch(seat));
    }
    await removeSeats(this.folder);
  }
}

import { oneLine } from '../schema/text.js';
import type { Run } from './run.js';

/** How much of one attempt's output the log takes, in characters, besides its end. */
const LOGGED = 1 << 20;
const REFUSALS_SHOWN = 20;

/** Takes one attempt's output to the screen and the log, within bounds. */
export class Transcript {
  /** Whether the agent has used a tool. */
  acted = false;
  private room = LOGGED;
  private unwritten: string[] = [];
  private readonly refusals = new Set<string>();

  constructor(private readonly run: Run) {}

  action(text: string): void {
    this.acted = true;
    const action = oneLine(text.slice(0, 300));
    this.run.progress.action(action);
    this.log(`> ${action}`);
  }

  output(text: string): void {
    this.run.progress.output(text);
    this.log(text);
    if (this.refusals.size >= REFUSALS_SHOWN || !text.includes('disput: refused')) return;
    for (const [refusal] of text.matchAll(/disput: refused[ :].{0,300}/g)) {
      if (this.refusals.has(refusal) || this.refusals.size >= REFUSALS_SHOWN) continue;
      this.refusals.add(refusal);
      this.run.progress.say(`  ${refusal}`);
    }
  }

  close(tail: string): void {
    this.flush();
    if (this.room <= 0) this.run.log(`[the output is cut here; this is its end]\n${tail}`);
  }

  private log(text: string): void {
    if (this.room <= 0) return;
    if (this.unwritten.push(text.slice(0, this.room)) === 1) setImmediate(() => this.flush());
    this.room -= text.length + 1;
  }

  private flush(): void {
    if (this.unwritten.length) this.run.log(this.unwritten.splice(0).join('\n'));
  }
}

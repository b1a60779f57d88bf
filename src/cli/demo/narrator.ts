import type { Progress } from '../../runner/run.js';
import { plain } from '../../schema/text.js';
import { colors } from '../output.js';

const silent = () => {};

/** The runner's progress as a story on stdout: each turn, what its participant says and tries, and what comes of it. */
export class Narrator implements Progress {
  /** The rules that have refused something. */
  readonly refused = new Set<string>();
  readonly begin = silent;
  readonly action = silent;
  readonly end = silent;

  say(text: string): void {
    const deeds = /^ {2}(.*next: \w+) \(/.exec(text)?.[1];
    if (deeds) this.show(`  accepted: ${deeds}`, colors.green);
    else if (text.startsWith('turn ')) this.show(`\n${text}`, colors.bold);
  }

  /** Its one warning here is of the refused push, which the story has just shown. */
  readonly warn = silent;

  /** Of a refusal, its first line and the proof's output are kept. */
  output(line: string): void {
    const rule = /^disput: refused \[([a-z-]+)\]/.exec(line)?.[1];
    if (rule) this.refused.add(rule);
    if (rule || line.startsWith('  | ')) this.show(`  ${line}`, colors.red);
    else if (line.startsWith('$ ')) this.show(`  ${line}`, colors.cyan);
    else if (line.startsWith('"')) this.show(`  ${line}`, String);
  }

  private show(text: string, paint: (text: string) => string): void {
    process.stdout.write(`${paint(plain(text))}\n`);
  }
}

import { Option } from 'commander';
import type { TrialOptions } from '../../fence/trials.js';
import { readRange } from '../../git/range.js';
import { openRepo } from '../../git/repo.js';
import { asAnnotations } from '../../lint/annotations.js';
import { lintRange } from '../../lint/range.js';
import { asText } from '../../lint/text.js';
import { nameOfTrial } from '../../lint/trials.js';
import { lintWorkTree } from '../../lint/work-tree.js';
import { EXIT, Failure } from '../../schema/problem.js';
import { oneLine } from '../../schema/text.js';
import { command } from '../command.js';
import { note, print, printJson } from '../output.js';

interface Options {
  range?: string;
  requireDone?: boolean;
  run?: boolean;
  format: 'text' | 'github';
  json?: boolean;
}

function trialOptions({ format }: Options): TrialOptions {
  const interrupt = new AbortController();
  for (const signal of ['SIGINT', 'SIGTERM']) process.once(signal, () => interrupt.abort());
  return {
    signal: interrupt.signal,
    onStart(trial) {
      // GitHub reads workflow commands on stderr too.
      if (format === 'text' && !interrupt.signal.aborted) note(`running ${oneLine(nameOfTrial(trial))}`);
    },
  };
}

async function lint(options: Options): Promise<void> {
  const { range, requireDone, format, json } = options;
  const run = options.run ? trialOptions(options) : undefined;
  const repo = openRepo(process.cwd(), { allowBare: range !== undefined && !run });
  const report =
    range === undefined
      ? await lintWorkTree(repo, { requireDone, run })
      : await lintRange(repo, await readRange(repo, range), { requireDone, run });
  if (run?.signal?.aborted) throw new Failure('interrupted', undefined, EXIT.interrupted);
  const ok = report.problems.length === 0;
  if (json) printJson({ ok, ...report });
  else print(format === 'github' ? asAnnotations(report) : asText(report));
  process.exitCode = ok ? EXIT.ok : EXIT.broken;
}

export const lintCommand = command(
  'lint',
  'validate the files of .disput/ and replay the open dispute, or replay a range of commits',
  'disput lint',
  'disput lint --range main..HEAD --require-done',
)
  .option('--range <A..B>', 'replay the commits that B has and A has not')
  .option('--require-done', 'also fail on an open dispute, and on code outside an approved one')
  .option('--run', 'also run the checks and the fixed proofs, fenced')
  .addOption(new Option('--format <format>', 'github prints annotations').choices(['text', 'github']).default('text'))
  .addOption(new Option('--json', 'print the report as JSON').conflicts('format'))
  .action(lint);

import { Option } from 'commander';
import { EXIT, Failure, oneLine } from '../../base/messages.js';
import { interruptible } from '../../base/process.js';
import { readRange } from '../../git/refs.js';
import { openRepo } from '../../git/repo.js';
import { lintRange, lintWorkTree, nameOfTrial } from '../../lint/lint.js';
import type { TrialOptions } from '../../seat/trials.js';
import { command, note, print, printJson } from '../command.js';
import { asAnnotations, asText } from '../lint-text.js';

interface Options {
  range?: string;
  requireDone?: boolean;
  run?: boolean;
  format: 'text' | 'github';
  json?: boolean;
}

const trialOptions = ({ format }: Options, signal: AbortSignal): TrialOptions => ({
  signal,
  onStart(trial) {
    // GitHub reads workflow commands on stderr too.
    if (format === 'text' && !signal.aborted) note(`running ${oneLine(nameOfTrial(trial))}`);
  },
});

async function lint(options: Options, run?: TrialOptions): Promise<void> {
  const { range, requireDone, format, json } = options;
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
  .action((options: Options) =>
    options.run ? interruptible((signal) => lint(options, trialOptions(options, signal))) : lint(options),
  );

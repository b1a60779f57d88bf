import { CONFIG } from '../../base/paths.js';
import { count, indent, joinPieces, lastLines, listOf } from '../../base/text.js';
import { findCommit } from '../../git/objects.js';
import type { Repo } from '../../git/repo.js';
import { uncommitted } from '../../git/work-tree.js';
import { describeEnding, passes, type TrialResult } from '../../protocol/rules/trials.js';
import { findDiffBase } from '../../record/diff-base.js';
import type { Config } from '../../schema/types.js';
import { runTrial } from '../../seat/trial.js';
import { type Finding, fault, ok, remark } from './finding.js';

function describeRepair({ setup }: Config, { tail, outputFile }: TrialResult): string {
  const output = lastLines(tail);
  const lines = [
    `no change is approved while it fails: make it pass, or mend it in ${CONFIG}`,
    setup.length > 0 && `if dependencies are missing, install them: ${setup.join(' && ')}`,
    'if it passes in your shell, see `guardrails`: a check gets no withheld variable, and runs in the sandbox if that is on',
    output && `its output ends:\n${indent(output, '| ')}`,
    output && outputFile && `its whole output is in ${outputFile}`,
  ];
  return joinPieces(lines, '\n');
}

/** Runs each check on the work tree, fenced as in a turn, whatever its `paths`. */
export async function* examineChecks(repo: Repo, config: Config, signal: AbortSignal): AsyncIterable<Finding> {
  if (config.checks.length === 0)
    yield remark('there are no checks', `add your test command to \`checks\` in ${CONFIG}`);
  const head = await findCommit(repo, 'HEAD');
  const base = head && ((await findDiffBase(repo, head.id)) ?? head.id);
  for (const { run: command, retries } of config.checks) {
    const edited = uncommitted(repo).unstaged;
    const result = await runTrial(repo, config, { rule: 'checks', command, retries }, { signal, base });
    if (signal.aborted) return;
    const title = `the check \`${command}\``;
    const changed = uncommitted(repo).unstaged.filter((file) => !edited.includes(file));
    if (!passes(result)) yield fault(`${title} ${describeEnding(result)}`, describeRepair(config, result));
    else if (changed.length)
      yield fault(`${title} changed ${listOf(changed)}`, 'a check may not edit tracked files: have it only report');
    else if (result.flaky) yield remark(`${title} is flaky: it passed after ${count(result.flaky, 'failure')}`);
    else yield ok(`${title} passes`);
  }
}

import fs from 'node:fs';
import path from 'node:path';
import { explainError } from '../base/errors.js';
import { listFolder, remove, saveJson } from '../base/files.js';
import { textOf } from '../base/source.js';
import { runFenced } from '../fence/index.js';
import { isWritable } from '../fence/scratch.js';
import type { Repo } from '../git/repo.js';
import type { Trial, TrialResult } from '../protocol/rules/trials.js';
import { passes } from '../protocol/rules/trials.js';
import { ownPath } from '../record/layout.js';
import { readSeatLabel } from '../record/seat.js';
import { readWorkFile } from '../record/work-file.js';
import type { Config } from '../schema/types.js';
import { guardrailsIn, workTreeEnv } from './environment.js';

function commandOf(repo: Repo, trial: Trial): string[] {
  if (trial.rule === 'checks') return ['sh', '-c', trial.command];
  const source = readWorkFile(repo, trial.file);
  const text = source && textOf(source).value;
  // sh would take a BOM or a carriage return for part of a command.
  const tidied = text !== undefined && Buffer.byteLength(text) !== source?.size;
  return tidied ? ['sh', '-c', text, trial.file] : ['sh', trial.file];
}

export interface TrialSetting {
  signal?: AbortSignal;
  /** Variables to add. */
  env?: NodeJS.ProcessEnv;
  /** The commit that the dispute's diff starts from. */
  base?: string;
  /** The work tree in whose git directory the output is kept, if not the one in which the trial runs. */
  home?: Repo;
}

const OUTPUTS_KEPT = 20;

/** A file for a trial's whole output. The oldest ones make room for it. */
function newOutputFile(repo: Repo, trial: Trial): string | undefined {
  if (!isWritable(repo.gitDir)) return undefined;
  const folder = ownPath(repo, 'output');
  for (const name of listFolder(folder).slice(0, -OUTPUTS_KEPT)) remove(path.join(folder, name));
  fs.mkdirSync(folder, { recursive: true, mode: 0o700 });
  return path.join(folder, `${Date.now()}-${trial.rule}-${Math.random().toString(16).slice(2, 8)}.log`);
}

/** Runs a check or a proof on the work tree, fenced and within `limits.turn_seconds`. A check gets its `retries`. */
export async function runTrial(repo: Repo, config: Config, trial: Trial, options: TrialSetting): Promise<TrialResult> {
  const { signal, base, home = repo } = options;
  let command: string[];
  try {
    command = commandOf(repo, trial);
  } catch (error) {
    // An earlier trial can spoil a proof's file. That fails the proof.
    return { code: 126, timedOut: false, tail: explainError(error).text };
  }
  const proofs = trial.rule === 'proof' ? path.join(repo.root, path.dirname(trial.file)) : undefined;
  const env = {
    ...workTreeEnv(repo),
    CI: process.env.CI ?? 'true',
    DISPUT_BASE: base,
    DISPUT_PROOFS: proofs,
    ...options.env,
  };
  const fence = { place: repo, guardrails: guardrailsIn(repo, config.guardrails), withoutGit: true, env };
  for (let failures = 0; ; failures++) {
    const outputFile = newOutputFile(home, trial);
    const { code, timedOut, tail } = await runFenced({
      ...fence,
      command,
      seconds: config.limits.turn_seconds,
      signal,
      outputFile,
      onSpawn: readSeatLabel(repo) && ((handle) => saveJson(ownPath(repo, 'runner', 'trial.json'), handle)),
    });
    const result = { code, timedOut, tail, outputFile };
    if (passes(result)) return { ...result, flaky: failures || undefined };
    if (trial.rule === 'proof' || failures >= (trial.retries ?? 0) || signal?.aborted) return result;
  }
}

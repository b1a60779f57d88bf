import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { listFolder, mayAccess, remove, saveJson, writeWhole } from '../base/files.js';
import { explainError, textOf } from '../base/messages.js';
import { runFenced } from '../fence/index.js';
import { isWithin } from '../fence/sandbox.js';
import { mainWorkTree } from '../git/config.js';
import { git, type Repo } from '../git/repo.js';
import { passes, type Trial, type TrialResult } from '../protocol/rules/trials.js';
import { ownPath, readSeatLabel } from '../record/layout.js';
import { readWorkFile } from '../record/work-file.js';
import type { Config, Guardrails } from '../schema/types.js';
import { findInSeat } from './mirror.js';
import { folderOfSeat, readSeatState } from './pool.js';

// An editable install names its source folder by an absolute path. In any other work tree, Python would import the code of that one.

/** Python runs this at each start, after it has read the `.pth` files. `ORIGINS` and `ROOT` come before it. */
const REDIRECT = `
import importlib.machinery, importlib.util, os, sys


def _inside(place, folder):
    return (place + os.sep).startswith(folder + os.sep)


def _moved(entry):
    place = os.path.realpath(entry)
    if not os.path.isabs(entry) or _inside(place, ROOT) or _inside(place, os.path.realpath(sys.prefix)) or "site-packages" in place:
        return entry
    return next((ROOT + place[len(origin):] for origin in ORIGINS if _inside(place, origin)), entry)


_here = os.path.dirname(__file__)
sys.path[:] = [_moved(entry) for entry in sys.path if entry != _here]
for _name, _module in list(sys.modules.items()):
    if _name.startswith("__editable__"):
        for _package, _place in getattr(_module, "MAPPING", {}).items():
            _module.MAPPING[_package] = _moved(_place)
        for _places in getattr(_module, "NAMESPACES", {}).values():
            _places[:] = map(_moved, _places)

# This file hides any other of its name.
_other = importlib.machinery.PathFinder.find_spec("sitecustomize", sys.path)
if _other and _other.loader:
    _other.loader.exec_module(importlib.util.module_from_spec(_other))
`;

/** A folder for PYTHONPATH, by which every Python takes the code of `origins` from this work tree instead. */
function writePythonRedirect(repo: Repo, origins: string[]): string {
  const file = ownPath(repo, 'python', 'sitecustomize.py');
  const text = `ORIGINS = ${JSON.stringify(origins)}\nROOT = ${JSON.stringify(repo.root)}\n${REDIRECT}`;
  if (!fs.existsSync(file) || fs.readFileSync(file, 'utf8') !== text) writeWhole(file, text);
  return path.dirname(file);
}

/** The work trees whose paths may be in the person's environment and installs, innermost first. None for the main one. */
function listOrigins(repo: Repo): string[] {
  const main = repo.gitDir === repo.commonDir ? undefined : mainWorkTree(repo);
  return readSeatLabel(repo)?.origins.toSorted((a, b) => b.length - a.length) ?? (main ? [main] : []);
}

const SEARCH_PATHS = ['PATH', 'VIRTUAL_ENV', 'PYTHONPATH', 'NODE_PATH'];

/** The variables under which a program in a seat or a linked worktree runs that tree's code, and not the person's. */
export function workTreeEnv(repo: Repo): NodeJS.ProcessEnv {
  const origins = listOrigins(repo);
  if (origins.length === 0) return {};
  const moved = (entry: string) => {
    const origin = isWithin(repo.root, entry) ? undefined : origins.find((each) => isWithin(each, entry));
    const own = origin && repo.root + entry.slice(origin.length);
    return own && fs.existsSync(own) ? own : entry;
  };
  const env = Object.fromEntries(
    SEARCH_PATHS.filter((name) => process.env[name]).map((name) => [
      name,
      process.env[name]?.split(':').map(moved).join(':'),
    ]),
  );
  const own = { GIT_DIR: repo.gitDir, GIT_WORK_TREE: repo.root, GIT_INDEX_FILE: undefined };
  if (git(repo, ['ls-files', '--', '*.py'], { env: own })) {
    env.PYTHONPATH = [writePythonRedirect(repo, origins), env.PYTHONPATH].filter(Boolean).join(':');
  }
  const label = readSeatLabel(repo);
  return { ...env, DISPUT_SEAT: label?.number?.toString(), DISPUT_HOME: label?.origins[0] };
}

/** What a seat may not read is what the person's work trees may not, in both places. */
export function guardrailsIn(repo: Repo, guardrails: Guardrails): Guardrails {
  const label = readSeatLabel(repo);
  const sandbox = guardrails.sandbox || (label?.sandbox ?? false);
  if (typeof sandbox !== 'object' || !sandbox.deny_read) return { ...guardrails, sandbox };
  const { origins = [] } = label ?? {};
  const { followed = {} } = (label && readSeatState(folderOfSeat(repo))) ?? {};
  const there = origins.flatMap((from) =>
    (sandbox.deny_read ?? []).flatMap((entry) => {
      const place = path.resolve(from, entry.replace(/^~(?=\/|$)/, os.homedir));
      const copies = Object.keys(followed).filter((name) => isWithin(place, followed[name] as string));
      return [place, findInSeat(place, { from, to: repo.root, origins, followed }) ?? place, ...copies];
    }),
  );
  return { ...guardrails, sandbox: { ...sandbox, deny_read: [...sandbox.deny_read, ...there] } };
}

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
  if (!mayAccess(repo.gitDir, 'W_OK')) return undefined;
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

import fs from 'node:fs';
import path from 'node:path';
import spawn from 'cross-spawn';
import { ADAPTERS, adapterFor } from '../../agents/index.js';
import { count, EXIT, Failure, indent, joinPieces, lastLines, listOf, Refusal } from '../../base/messages.js';
import { CONFIG, turnFile } from '../../base/paths.js';
import { interruptible } from '../../base/process.js';
import { DEFAULT_PATH, programFinder } from '../../fence/env.js';
import { checkFence } from '../../fence/index.js';
import { dryRunPush, dryRunUpdate, looseCommit } from '../../git/commit.js';
import { gitVersion, isGitAtLeast } from '../../git/config.js';
import { findCommit, openRepo, type Repo } from '../../git/repo.js';
import { uncommitted } from '../../git/work-tree.js';
import { recordedNode } from '../../hooks/install/files.js';
import { awaitsPreCommit, hooksFault, PRE_COMMIT_INSTALL } from '../../hooks/install/install.js';
import { isDormant, listProjectHooks, refreshProjectHooks } from '../../hooks/install/project-hooks.js';
import { playsByHand } from '../../protocol/roles.js';
import { describeEnding, passes, type TrialResult } from '../../protocol/rules/trials.js';
import { findDiffBase } from '../../record/history.js';
import { readBranchState } from '../../record/state.js';
import { listPlayers } from '../../runner/attempts/fallbacks.js';
import { listCaveats } from '../../runner/attempts/players.js';
import type { Config, Participant } from '../../schema/types.js';
import { runTrial } from '../../seat/trial.js';
import { command, print } from '../command.js';

/** One line of the diagnosis. */
export interface Finding {
  level: 'ok' | 'note' | 'fault';
  text: string;
  fix?: string;
  exitCode?: number;
}

export const ok = (text: string): Finding => ({ level: 'ok', text });
export const remark = (text: string, fix?: string): Finding => ({ level: 'note', text, fix });
export const fault = (text: string, fix?: string): Finding => ({ level: 'fault', text, fix, exitCode: EXIT.usage });

function faultOf(error: unknown): Finding {
  if (error instanceof Failure) return fault(error.message, error.fix);
  if (error instanceof Refusal) return { ...fault('a file is not valid', error.message), exitCode: EXIT.broken };
  throw error;
}

const PATIENCE_SECONDS = 20;

function versionOf({ root }: Repo, program: string): { version?: string; trouble?: string } {
  const { status, error, stdout, stderr } = spawn.sync(program, ['--version'], {
    cwd: root,
    encoding: 'utf8',
    timeout: PATIENCE_SECONDS * 1000,
    killSignal: 'SIGKILL',
  });
  const firstLine = (text: string) => text.trim().split('\n')[0];
  if (status === 0) return { version: firstLine(stdout) || firstLine(stderr) };
  return { trouble: error?.message ?? (firstLine(stderr) || `exit code ${status}`) };
}

/** Every known CLI that is installed or that a participant needs, and each participant's own command. */
function* examineAgents(repo: Repo, participants: Participant[], config?: Config): Iterable<Finding> {
  const lineups = participants.filter((each) => !playsByHand(each)).map((each) => listPlayers({}, each));
  const installed = programFinder(repo.root, process.env.PATH ?? DEFAULT_PATH);
  // A program that is missing stops no run while another can play in its place.
  const canPlay = (lineup: Participant[]) =>
    lineup.length > 1 && lineup.some((each) => installed(adapterFor(each).program));
  const levelFor = (users: Participant[][]) => (users.every(canPlay) ? remark : fault);
  for (const [id, { program, install, tested = '' }] of Object.entries(ADAPTERS)) {
    const users = lineups.filter((lineup) => lineup.some(({ agent }) => agent === id));
    const players = users.map(([first]) => (first?.agent === id ? first.name : `${first?.name}'s fallback`));
    const level = levelFor(users);
    const title = players.length > 0 ? `${id}, for ${players.join(' and ')}` : id;
    if (installed(program)) {
      const { version, trouble } = versionOf(repo, program);
      const found = version?.match(/\d+(\.\d+)+/)?.[0] ?? '';
      if (trouble) yield level(`${title}: \`${program} --version\` failed: ${trouble}`, `install it again: ${install}`);
      else if (found.localeCompare(tested, 'en', { numeric: true }) <= 0) yield ok(`${title}: ${version}`);
      else yield remark(`${title}: ${version} is newer than ${tested}, the newest that disput was tested with`);
    } else if (players.length > 0) yield level(`${title}: \`${program}\` is not on PATH`, `install it: ${install}`);
  }
  for (const lineup of lineups) {
    for (const player of lineup) {
      if (config) yield* [...listCaveats(player, config)].map((caveat) => remark(caveat));
      if (player.agent) continue;
      const { program } = adapterFor(player);
      const runs = `${player.name}${player === lineup[0] ? '' : "'s fallback"} runs \`${program}\``;
      yield installed(program)
        ? ok(runs)
        : levelFor([lineup])(`${runs}, which is not found`, `install it, or mend the command in ${CONFIG}`);
    }
  }
}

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
async function* examineChecks(repo: Repo, config: Config, signal: AbortSignal): AsyncIterable<Finding> {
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

function examineGit(repo: Repo): Finding {
  const version = gitVersion(repo);
  const atLeast = (least: string) => isGitAtLeast(repo, least);
  if (!atLeast('2.39')) return fault(`git ${version} is too old`, 'install git 2.39 or later');
  return ok(`git ${version}${atLeast('2.54') ? '' : ' (before 2.54, `-c core.hooksPath=...` skips the hooks)'}`);
}

/** Offers the hooks a dispute with a broken turn 0, which nobody may put on a branch or push. */
function* tryHooks(repo: Repo): Iterable<Finding> {
  const id = looseCommit(repo, turnFile('doctor', 0, 'user'), 'not a turn\n');
  const ref = `refs/heads/disput-doctor-${id.slice(0, 8)}`;
  const trials = [
    ...(isDormant(repo)
      ? []
      : [{ hook: 'reference-transaction', offence: 'a broken turn', result: dryRunUpdate(repo, ref, id) }]),
    { hook: 'pre-push', offence: 'the push of an open dispute', result: dryRunPush(repo, ref, id) },
  ];
  for (const { hook, offence, result } of trials) {
    const said = result.stderr.trim();
    if (result.code !== 0 && said.includes('disput: refused [')) yield ok(`${hook} refused ${offence}`);
    else if (result.code !== 0) yield fault(`${hook} failed instead of judging ${offence}`, said);
    else
      yield fault(
        `${hook} let ${offence} through`,
        `${said}\nrun \`disput init\`, and see that ${repo.commonDir} is not mounted noexec`.trim(),
      );
  }
}

function* examineHooks(repo: Repo): Iterable<Finding> {
  const failure = hooksFault(repo);
  if (failure) return yield faultOf(failure);
  yield ok('the hooks are installed and current');
  if (isDormant(repo)) yield ok('the guard is dormant until a dispute opens (guardrails.between_disputes is false)');
  const node = recordedNode(repo);
  yield node && fs.existsSync(node)
    ? ok(`the hooks run Node from ${node}`)
    : remark(
        "the Node that the hooks were installed with is gone, so they need one on an editor's PATH",
        'run `disput init`',
      );
  yield* tryHooks(repo);
  const project = refreshProjectHooks(repo);
  const others = listProjectHooks(project);
  if (others.length > 0)
    yield ok(`other hooks run too, from ${path.relative(repo.root, project)}: ${others.join(', ')}`);
  if (awaitsPreCommit(repo, project)) {
    yield remark("the pre-commit framework's hook is not installed", `beside disput, run \`${PRE_COMMIT_INSTALL}\``);
  }
}

async function* examine(repo: Repo, runsChecks: boolean, signal: AbortSignal): AsyncIterable<Finding> {
  yield examineGit(repo);
  yield* examineHooks(repo);
  let config: Config | undefined;
  try {
    ({ config } = await readBranchState(repo));
    yield ok(`${CONFIG} is valid`);
    await checkFence(config.guardrails);
    if (runsChecks) yield* examineChecks(repo, config, signal);
  } catch (error) {
    yield faultOf(error);
  }
  if (!signal.aborted) yield* examineAgents(repo, config?.participants ?? [], config);
}

export const doctorCommand = command(
  'doctor',
  'try the hooks, run the checks, look for the agent CLIs, and give the repair for each fault',
  'disput doctor',
)
  .option('--no-checks', "do not run the project's checks")
  .action(({ checks }: { checks: boolean }) =>
    interruptible(async (signal) => {
      for await (const { level, text, fix, exitCode } of examine(openRepo(), checks, signal)) {
        print(`${level.padEnd(6)} ${text}`);
        if (fix) print(indent(fix, ' '.repeat(9)));
        process.exitCode ||= exitCode;
      }
      if (signal.aborted) process.exitCode = EXIT.interrupted;
    }),
  );

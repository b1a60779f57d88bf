// A throwaway repository with real agent CLIs on its PATH, each pointed at a scripted model.
import './offline.js';
import assert from 'node:assert/strict';
import { once } from 'node:events';
import fs from 'node:fs';
import path from 'node:path';
import { test } from 'uvu';
import { PROJECT, Repo, ROLES } from '../../support/repo.js';
import { CLIS } from './clis.js';
import { startModel } from './model.js';

const TOOLS = path.resolve(PROJECT, process.env.DISPUT_TOOLS ?? '.tools', 'agents/bin');

/** Each CLI at its pin, and Vibe at its newest version too. DISPUT_TEST_AGENTS chooses some of them. */
export const VERSIONS = process.env.DISPUT_TEST_AGENTS?.split(',') ?? [...Object.keys(CLIS), 'vibe-newest'];
export const AGENTS = VERSIONS.filter((version) => version in CLIS);
export const agentOf = (version) => version.replace('-newest', '');

const models = [];
test.after.each(() => Promise.all(models.splice(0).map((model) => model.stop())));

/** Puts a CLI on the PATH of `place`, logged in to a model that follows `script`. Returns what the model hears. */
export async function install(place, agent, script) {
  const cli = CLIS[agentOf(agent)];
  const program = path.join(TOOLS, agent in CLIS ? cli.program : agent);
  assert.ok(fs.existsSync(program), `${program} is missing: run scripts/install-agents.sh`);
  fs.symlinkSync(program, path.join(place.bin, cli.program));
  const model = await startModel(cli, script);
  models.push(model);
  for (const [name, text] of Object.entries(cli.files(model.url))) place.write({ [path.join(place.home, name)]: text });
  const TMPDIR = path.join(place.home, 'tmp');
  fs.mkdirSync(TMPDIR, { recursive: true });
  Object.assign(place.env, cli.env(model.url), { TMPDIR });
  return model.heard;
}

/** An idle repository. `players` gives the `agent` of coder and critic, or all their settings; the critic is human by default. */
export function stage(players, config) {
  const participants = Object.entries({ coder: 'human', critic: 'human', ...players }).map(([name, player]) => ({
    name,
    role: ROLES[name] ?? ROLES.critic,
    ...(typeof player === 'string' ? { agent: player } : player),
  }));
  return new Repo({ open: false, config: { participants, ...config } });
}

/** Starts a command without blocking this process, which serves the models. */
export function start(place, command, env) {
  const child = place.spawn(command, env, { stdio: ['ignore', 'pipe', 'pipe'], timeout: 600_000 });
  const result = { stdout: '', output: '' };
  child.stdout.on('data', (chunk) => (result.stdout += chunk));
  for (const stream of [child.stdout, child.stderr]) stream.on('data', (chunk) => (result.output += chunk));
  return { child, ended: once(child, 'close').then(([code]) => ({ ...result, code })) };
}

/** Runs a command to its end, and asserts its exit code. */
export async function exits(code, place, command, env) {
  const result = await start(place, command, env).ended;
  assert.equal(result.code, code, `\`${command}\` gave ${result.code} instead of ${code}:\n${result.output}`);
  return result;
}

/** A script that asks the shell where it is, then gives the steps one by one. A function gets that folder and the prompt. */
export const inSeat =
  (steps) =>
  ({ prompt, results }) => {
    const step = results.length ? steps[results.length - 1] : 'echo "at $PWD;"';
    return typeof step === 'function' ? step(results[0].match(/at (\/[^;]+);/)[1], prompt) : step;
  };

/** The turn that a conversation plays, once `byTurn` has asked for it. */
export const turnOf = ({ results }) => Number(results[0]?.match(/turn=(\d{4})/)?.[1]);

/** A script that asks the shell which turn it is, then gives that turn's steps one by one. */
export const byTurn = (steps) => (conversation) =>
  conversation.results.length
    ? steps[turnOf(conversation)]?.[conversation.results.length - 1]
    : 'echo "turn=$DISPUT_TURN"';

/** What the steps of `byTurn` returned in a turn's last conversation. */
export const resultsOf = (heard, turn) => heard.findLast((said) => turnOf(said) === turn).results.slice(1);

/** The participant of each turn on the branch, oldest first. */
export const played = (repo, branch = 'HEAD') =>
  repo.ok(`git log --reverse --format='%(trailers:key=Disput-Participant,valueonly)' main..${branch}`).split(/\s+/);

/** What `run --json` printed. */
export const eventsOf = (text) =>
  text
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));

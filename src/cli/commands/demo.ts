import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { stringify } from 'yaml';
import { EXIT, Failure, plain } from '../../base/messages.js';
import { CONFIG } from '../../base/paths.js';
import { interruptible, wasInterrupted } from '../../base/process.js';
import { DEFAULT_PATH } from '../../fence/env.js';
import { git, openRepo, type Repo } from '../../git/repo.js';
import { installHooks } from '../../hooks/install/install.js';
import type { Listener } from '../../runner/events.js';
import { playHere } from '../../runner/relay/relay.js';
import { withRun } from '../../runner/run.js';
import { Lock } from '../../runner/state.js';
import { colors, command, print } from '../command.js';
import participants from '../demo/participants.sh';
import { logEvents } from '../run/controls.js';
import { describeTurn } from '../run/event-text.js';

export const TASK = 'Split a bill evenly between guests';
const CAST = { coder: 'implementer', critic: 'reviewer', sentry: 'auditor' };

/** From here on this process and its children know nothing of the caller: no marker, credential or git setting. */
function isolate(home: string): void {
  const PATH = `${path.dirname(process.execPath)}:${process.env.PATH ?? DEFAULT_PATH}`;
  for (const name of Object.keys(process.env)) delete process.env[name];
  Object.assign(process.env, { PATH, HOME: home, TMPDIR: home, GIT_CONFIG_NOSYSTEM: '1', GIT_ATTR_NOSYSTEM: '1' });
  process.chdir(home);
}

/** Makes a small guarded project with a remote, all inside `home`, and moves this process there. */
function enterProject(home: string): Repo {
  isolate(home);
  const root = path.join(home, 'bills');
  const remote = path.join(home, 'origin.git');
  const script = path.join(home, 'participants.sh');
  const config = {
    version: 1,
    order: 'panel',
    participants: Object.entries(CAST).map(([name, role]) => ({ name, role, command: ['sh', script] })),
    roles: { implementer: { writes: ['**'] }, reviewer: { approves: true }, auditor: { approves: true } },
    checks: ['node split.test.js'],
    limits: { attempts: 1 },
  };
  const files = {
    '.gitconfig': '[user]\nname = disput demo\nemail = demo@example.invalid\n[maintenance]\nauto = false\n',
    [script]: participants,
    [`${root}/package.json`]: '{ "type": "module" }\n',
    [`${root}/${CONFIG}`]: stringify(config),
  };
  for (const [file, text] of Object.entries(files)) {
    fs.mkdirSync(path.dirname(file), { recursive: true });
    fs.writeFileSync(file, text);
  }
  for (const args of [
    ['init', '-q', '-b', 'main'],
    ['add', '-A'],
    ['commit', '-qm', 'Set up disput'],
    ['clone', '-q', '--bare', '.', remote],
    ['remote', 'add', 'origin', remote],
    ['switch', '-qc', 'split-bill'],
  ]) {
    git({ root }, args);
  }
  const repo = openRepo(root);
  installHooks(repo);
  return repo;
}

/** By its first characters, the colour of a line that the story keeps: a proof's output, a command, or a participant's words. */
const KEPT: [string, (text: string) => string][] = [
  ['  | ', colors.red],
  ['$ ', colors.cyan],
  ['"', String],
];

const paint = (text: string, color: (text: string) => string) => `${color(plain(text))}\n`;

/** The runner's events as a story on stdout: each turn, what its participant says and tries, and what comes of it. */
function narrate(): Listener {
  // The approvers of a round speak at once, so each one's lines wait for its turn.
  const stories = new Map<string, { lines: string[]; others: string[] }>();
  const add = (participant: string | undefined, line: string) => stories.get(participant ?? '')?.lines.push(line);
  return (event) => {
    if (event.type === 'activity-started' && event.doing === 'attempt') {
      for (const { others } of stories.values()) others.push(event.participant);
      stories.set(event.participant, { lines: [], others: [...stories.keys()] });
    }
    if (event.type === 'refusal') add(event.participant, paint(`  ${event.text}`, colors.red));
    if (event.type === 'output') {
      const [, color] = KEPT.find(([start]) => event.text.startsWith(start)) ?? [];
      if (color) add(event.participant, paint(`  ${event.text}`, color));
    }
    if (event.type !== 'turn-accepted') return;
    const { turn, participant, role } = event.turn;
    const { lines = [], others = [] } = stories.get(participant) ?? {};
    const round = others.length ? `, at the same time as ${others.join(', ')} and unseen` : '';
    const title = paint(`\nturn ${turn}: ${participant} (${role})${round}`, colors.bold);
    process.stdout.write([title, ...lines, paint(`  accepted: ${describeTurn(event.turn)}`, colors.green)].join(''));
    stories.delete(participant);
  };
}

const REFUSALS = ['push', 'rewrite', 'proof'];

const OPENING = `The participants in this demo are scripted: it needs no model, key or network.
The git hooks, the runner and the refusals are real, in a temporary repository.

$ disput run "${TASK}"`;

const CLOSING = `To try it in your own repository, with the agent CLIs that you have:
  disput review      # has the work as it is now reviewed
  disput init
  disput run "your task"`;

async function playStory(repo: Repo, signal: AbortSignal): Promise<void> {
  const refused = new Set<string | undefined>();
  const listeners = [logEvents(), narrate()];
  const emit: Listener = (event) => {
    if (event.type === 'refusal') refused.add(event.rule);
    for (const listener of listeners) listener(event);
  };
  print(OPENING);
  const { stop } = await withRun(repo, { emit, signal }, { lock: new Lock(repo, { again: 'disput demo' }) }, (run) =>
    playHere(run, { task: TASK }),
  );
  if (stop.reason !== 'done') throw new Failure(`the demo stopped: ${stop.message}`, stop.fix, stop.exitCode);
  const missed = REFUSALS.filter((rule) => !refused.has(rule));
  if (missed.length) {
    throw new Failure(`the hooks did not refuse by ${missed.join(', ')}`, 'see whether they run here: disput doctor');
  }
  print(`\n${stop.message}\n\n${CLOSING}`);
}

export const demoCommand = command(
  'demo',
  'watch scripted participants play a dispute in a temporary repository',
  'disput demo',
  'disput demo --keep',
)
  .option('--keep', 'keep the repository, and print its path')
  .action(({ keep }: { keep?: boolean }) =>
    interruptible(async (signal) => {
      const home = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), 'disput-demo-')));
      let repo: Repo | undefined;
      try {
        repo = enterProject(home);
        await playStory(repo, signal);
      } catch (error) {
        if (!(await wasInterrupted(signal))) throw error;
        throw new Failure('the demo was interrupted', undefined, EXIT.interrupted);
      } finally {
        if (keep && repo) print(`\nThe repository is kept. Read its dialogue with \`disput log\` in:\n${repo.root}`);
        else fs.rmSync(home, { recursive: true, force: true });
      }
    }),
  );

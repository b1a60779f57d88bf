import { Command, CommanderError } from 'commander';
import manifest from '../../package.json';
import { EXIT, explainError } from '../base/messages.js';
import { takeKeyVariables } from '../fence/env.js';
import { assertSupportedSystem } from '../fence/platform/index.js';
import { listSecretVariables } from '../fence/secrets.js';
import { openRepo } from '../git/repo.js';
import { adjustGuard } from '../hooks/cache.js';
import { followNode } from '../hooks/install/files.js';
import { sweepPrivateCopies } from '../seat/pool.js';
import { briefCommand } from './commands/brief.js';
import { decideCommand } from './commands/decide.js';
import { demoCommand } from './commands/demo.js';
import { doctorCommand } from './commands/doctor.js';
import { initCommand } from './commands/init.js';
import { keygenCommand } from './commands/keygen.js';
import { landCommand } from './commands/land.js';
import { lintCommand } from './commands/lint.js';
import { logCommand } from './commands/log.js';
import { pushCommand } from './commands/push.js';
import { reviewCommand } from './commands/review.js';
import { runCommand } from './commands/run.js';
import { startCommand } from './commands/start.js';
import { statsCommand } from './commands/stats.js';
import { statusCommand } from './commands/status.js';
import { turnCommand } from './commands/turn.js';
import { uninstallCommand } from './commands/uninstall.js';
import { followRename } from './review/names.js';

/** In the order of `disput --help`. */
const COMMANDS: Command[] = [
  // Every day
  reviewCommand,
  runCommand,
  decideCommand,
  landCommand,
  pushCommand,
  statusCommand,
  logCommand,
  // Setting up and checking
  demoCommand,
  initCommand,
  doctorCommand,
  lintCommand,
  statsCommand,
  uninstallCommand,
  // Playing by hand, and keys
  startCommand,
  briefCommand,
  turnCommand,
  keygenCommand,
];

const program = new Command('disput')
  .description(manifest.description)
  .version(manifest.version)
  .showHelpAfterError('see the usage with --help')
  .exitOverride()
  .addHelpText('after', '\nExample:\n  disput review\n  disput init\n  disput run "Fix the rounding of prices"');
for (const each of COMMANDS) program.addCommand(each.copyInheritedSettings(program));

// A reader that has left, or a terminal that was closed, takes nothing more; the work itself goes on.
for (const stream of [process.stdout, process.stderr]) {
  stream.on('error', (error: NodeJS.ErrnoException) => {
    if (error.code !== 'EPIPE' && error.code !== 'EIO') process.exitCode ||= EXIT.usage;
  });
}

/** A dispute may have been opened or ended by hand since the last command, and this one may do either. */
async function adjustGuardHere(): Promise<void> {
  try {
    const repo = openRepo();
    sweepPrivateCopies(repo);
    await adjustGuard(repo);
    followNode(repo);
  } catch {
    // Outside a repository, or in a broken one, the command itself says what is wrong.
  }
}

let hasBegun = false;
program.hook('preAction', async (_, action) => {
  assertSupportedSystem();
  hasBegun = true;
  await adjustGuardHere();
  if ([landCommand, logCommand, statusCommand, decideCommand, reviewCommand].includes(action) && !action.opts().worker)
    await followRename(openRepo(undefined, { allowBare: true }));
});

takeKeyVariables();
listSecretVariables();
program
  .parseAsync()
  .catch((error: unknown) => {
    if (error instanceof CommanderError) {
      process.exitCode = error.exitCode === 0 ? EXIT.ok : EXIT.usage;
      return;
    }
    const { text, exitCode } = explainError(error);
    process.stderr.write(`${text}\n`);
    process.exitCode = exitCode;
  })
  .finally(() => hasBegun && adjustGuardHere());

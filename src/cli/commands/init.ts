import path from 'node:path';
import protocol from '../../../PROTOCOL.md';
import schema from '../../../schemas/config.schema.json';
import { statOrNothing } from '../../base/files.js';
import { CONFIG, HOME } from '../../base/paths.js';
import { defaultBranch } from '../../git/refs.js';
import { openRepo, type Repo } from '../../git/repo.js';
import { adjustGuard, resetCache } from '../../hooks/cache.js';
import { installHooks, shareHooks } from '../../hooks/install/install.js';
import { actorOf, writers } from '../../protocol/roles.js';
import { trustConfig } from '../../record/review-config.js';
import { type BranchState, readBranchState, readCheckout } from '../../record/state.js';
import { writeWorkFile } from '../../record/work-file.js';
import { command, print } from '../command.js';
import { makeProjectConfig, SCHEMA_FILE } from '../init/config-text.js';
import { addSection, addSkill, addToIgnoreFiles, TOOL_SETTINGS } from '../init/project-file.js';

const EMPTY_BACKLOG = `# Backlog

Write work as a task list. A decision that only you may take starts with the word USER in square brackets.
`;

/** Creates the files of .disput/ that are missing, and gives their paths. */
function createMissing(root: string, files: Record<string, string>): string[] {
  return Object.entries(files).flatMap(([name, text]) => {
    const file = `${HOME}/${name}`;
    if (isThere(root, file)) return [];
    writeWorkFile({ root }, file, text);
    return file;
  });
}

const isThere = (root: string, file: string) => statOrNothing(path.join(root, file)) !== undefined;

/** An install script runs on whatever branch is checked out, and nobody reads the config for it. */
const isPersons = (): boolean =>
  !actorOf(process.env).agent && !/^(prepare|(pre|post)?install)$/.test(process.env.npm_lifecycle_event ?? '');

/**
 * Whether a project that has its config may get files that it did not have. Not from an install script, from CI or in
 * a dispute: they would be left uncommitted, or be taken for a participant's.
 */
const mayAddFiles = async (repo: Repo): Promise<boolean> =>
  isPersons() && !process.env.CI && !(await readCheckout(repo)).dispute;

function suggestNext(repo: Repo, { config, dispute, branch }: BranchState): string {
  if (dispute) return 'disput status';
  if (writers(config).length === 0) return 'disput review';
  const branchOff = !branch || branch === (defaultBranch(repo) ?? branch) ? 'git switch -c my-task && ' : '';
  return `${branchOff}disput run "the task"\n  or, for work that you have done yourself: disput review`;
}

function printSummary(repo: Repo, state: BranchState, hints: (string | false)[]): void {
  const { config } = state;
  const cast = config.participants.map(({ name, role, agent }) => `${name} (${role}, ${agent ?? 'a command'})`);
  print(`\nparticipants: ${cast.join(', ')}`);
  print(`checks: ${config.checks.map(({ run }) => run).join(', ') || `none; add your test command in ${CONFIG}`}`);
  if (config.setup.length) print(`setup: ${config.setup.join(', ')}`);
  for (const hint of hints) if (hint) print(hint);
  print(`\nnext: ${suggestNext(repo, state)}`);
}

interface Options {
  agentsMd?: boolean;
  skill?: boolean;
  share?: boolean;
}

export const initCommand = command(
  'init',
  'create what is missing of .disput/, and install the hooks',
  'disput init',
  'disput init --skill --share',
)
  .option('--skill', 'write a skill that has your agent call `disput review` and answer the objections')
  .option('--agents-md', 'add a short section to AGENTS.md and CLAUDE.md, so that "your turn" is enough')
  .option('--share', "have a teammate's `npm install` bring the hooks")
  .action(async ({ agentsMd, skill, share }: Options) => {
    const repo = openRepo();
    const { root } = repo;
    const isNew = !isThere(root, CONFIG);
    const addsFiles = isNew || (await mayAddFiles(repo));
    const created = createMissing(root, {
      ...(isNew && { 'config.yaml': makeProjectConfig(root), [SCHEMA_FILE]: `${JSON.stringify(schema, null, 2)}\n` }),
      'backlog.md': EMPTY_BACKLOG,
      'PROTOCOL.md': protocol,
      ...(addsFiles && TOOL_SETTINGS),
    });
    for (const file of created) print(`created ${file}`);
    const outside = [
      ...(addsFiles ? addToIgnoreFiles(root) : []),
      ...(agentsMd ? addSection(root) : []),
      ...(skill ? addSkill(root) : []),
    ];
    for (const line of outside) print(line);
    for (const line of [...installHooks(repo), ...(share ? shareHooks(repo) : [])]) print(line);
    if (isPersons()) trustConfig(repo);
    await resetCache(repo);
    await adjustGuard(repo);
    const hints = [
      isNew &&
        `the guard acts only while a dispute is open; for a stricter one, set \`between_disputes: true\` in ${CONFIG}`,
      isNew && !skill && 'to have your own agent ask for reviews: disput init --skill',
      isNew && !agentsMd && 'for an agent that plays its turns by hand: disput init --agents-md',
      outside.some((line) => !line.startsWith('skipped')) &&
        `commit what changed outside ${HOME}/ before \`disput run\``,
    ];
    printSummary(repo, await readBranchState(repo), hints);
  });

import path from 'node:path';
import picomatch from 'picomatch';
import { parse } from 'yaml';
import { orNothing } from '../../../base/errors.js';
import { records, tryGit } from '../../../git/run.js';
import type { ProjectCommands, ProjectFiles } from './files.js';

const SCRIPTS = ['lint', 'typecheck', 'test'];

interface Manager {
  program: string;
  /** Matches the `packageManager` of package.json. */
  declared: RegExp;
  /** Files that only this manager has. */
  signs: string[];
  locks: string[];
  /** With a lock file, and without. Neither writes one, since a new worktree must stay clean. */
  install: [locked: string, unlocked: string];
  /** Runs a script in each workspace that has it. `folders` are those workspaces. */
  inWorkspaces(script: string, folders: string[]): string[];
}

const NPM: Manager = {
  program: 'npm',
  declared: /^npm@/,
  signs: [],
  locks: ['package-lock.json', 'npm-shrinkwrap.json'],
  install: ['npm ci', 'npm install --no-package-lock'],
  inWorkspaces: (script) => [`npm run ${script} --workspaces --if-present`],
};

const MANAGERS: Manager[] = [
  {
    program: 'pnpm',
    declared: /^pnpm@/,
    signs: ['pnpm-workspace.yaml'],
    locks: ['pnpm-lock.yaml'],
    install: ['pnpm install --frozen-lockfile', 'pnpm install --no-lockfile'],
    inWorkspaces: (script) => [`pnpm --recursive run ${script}`],
  },
  {
    program: 'yarn',
    declared: /^yarn@(?!1\.)/,
    signs: ['.yarnrc.yml'],
    locks: [],
    install: ['yarn install --immutable', 'yarn install --immutable'],
    inWorkspaces: (script) => [`yarn workspaces foreach --all run ${script}`],
  },
  {
    program: 'yarn',
    declared: /^yarn@1\./,
    signs: [],
    locks: ['yarn.lock'],
    install: ['yarn install --frozen-lockfile', 'yarn install --no-lockfile'],
    // Yarn 1's `workspaces run` fails at the first workspace that lacks the script.
    inWorkspaces: (script, folders) => folders.map((folder) => `yarn --cwd ${asWord(folder)} run ${script}`),
  },
  {
    program: 'bun',
    declared: /^bun@/,
    signs: [],
    locks: ['bun.lock', 'bun.lockb'],
    install: ['bun install --frozen-lockfile', 'bun install --no-save'],
    inWorkspaces: (script) => [`bun run --filter '*' ${script}`],
  },
  NPM,
];

interface Manifest {
  packageManager?: string;
  scripts?: Record<string, string>;
  dependencies?: object;
  devDependencies?: object;
  workspaces?: string[] & { packages?: string[] };
  /** In pnpm-workspace.yaml. */
  packages?: string[];
}

const asWord = (text: string) => (/^\w[\w./@-]*$/.test(text) ? text : `'./${text.replaceAll("'", "'\\''")}'`);

/** A file that cannot be read suggests nothing. */
function readManifest(project: ProjectFiles, file: string): Manifest {
  const text = project.read(file);
  return orNothing(() => (file.endsWith('.json') ? JSON.parse(text) : parse(text, { logLevel: 'error' }))) ?? {};
}

/** `npm init` writes a test script that always fails. */
const hasScript = ({ scripts }: Manifest, name: string) => scripts?.[name] && !/no test specified/.test(scripts[name]);

function findWorkspaces(project: ProjectFiles, { workspaces }: Manifest): string[] {
  const written = readManifest(project, 'pnpm-workspace.yaml').packages ?? workspaces?.packages ?? workspaces;
  const globs = (Array.isArray(written) ? written : [])
    .map((glob) => String(glob).replace(/(?<=^!?)\.\/|\/$/g, ''))
    .filter((glob) => /[^!]/.test(glob));
  if (globs.length === 0) return [];
  const isWorkspace = picomatch(
    globs.filter((glob) => !glob.startsWith('!')),
    { ignore: globs.filter((glob) => glob.startsWith('!')).map((glob) => glob.slice(1)) },
  );
  const listed = tryGit(project, ['ls-files', '-z', '--cached', '--others', '--exclude-standard', '*/package.json']);
  return records(listed.stdout, '\0')
    .map((file) => path.dirname(file))
    .filter((folder) => isWorkspace(folder));
}

export function suggestNodeCommands(project: ProjectFiles): ProjectCommands {
  const manifest = readManifest(project, 'package.json');
  const { program, locks, install, inWorkspaces } =
    MANAGERS.find(({ declared }) => declared.test(String(manifest.packageManager))) ??
    MANAGERS.find(({ signs, locks }) => project.has(...signs, ...locks)) ??
    NPM;
  const workspaces = findWorkspaces(project, manifest);
  const checks = SCRIPTS.flatMap((script) => {
    if (hasScript(manifest, script)) return `${program} run ${script}`.replace(/^npm run test$/, 'npm test');
    const folders = workspaces.filter((folder) => hasScript(readManifest(project, `${folder}/package.json`), script));
    return folders.length ? inWorkspaces(script, folders) : [];
  });
  if (project.has(...locks)) return { checks, setup: [install[0]] };
  const needsInstall =
    workspaces.length || Object.keys({ ...manifest.dependencies, ...manifest.devDependencies }).length;
  return { checks, setup: needsInstall || program !== 'npm' ? [install[1]] : [] };
}

import fs from 'node:fs';
import path from 'node:path';
import picomatch from 'picomatch';
import { parse } from 'yaml';
import { readText } from '../../../base/files.js';
import { orNothing } from '../../../base/messages.js';
import { git, type Repo, records, tryGit } from '../../../git/repo.js';
import { isIgnored } from '../../../git/work-tree.js';

/** The commands that a project's own files suggest. */
interface ProjectCommands {
  checks: string[];
  setup: string[];
}

/** A look at the work tree, by paths from its root. */
export interface ProjectFiles {
  root: string;
  /** Whether any of these is there. */
  has(...files: string[]): boolean;
  /** Without a BOM. Empty for what is no file. */
  read(file: string): string;
  /** Whether any of these files matches. */
  says(pattern: RegExp, ...files: string[]): boolean;
}

const lookAt = (root: string, read: ProjectFiles['read'], has: (file: string) => boolean): ProjectFiles => ({
  root,
  read,
  has: (...files) => files.some(has),
  says: (pattern, ...files) => files.some((file) => pattern.test(read(file))),
});

export function openProject(root: string): ProjectFiles {
  const read = (file: string) => readText(path.join(root, file)).replace(/^\ufeff/, '');
  return lookAt(root, read, (file) => fs.existsSync(path.join(root, file)));
}

/** The same look at a commit, beside the work tree's ignored files, such as `.venv`. */
export function openProjectAt(repo: Repo, commit: string): ProjectFiles {
  const disk = openProject(repo.root);
  const top = new Set(records(git(repo, ['ls-tree', '--name-only', '-z', commit]), '\0'));
  const show = (file: string) =>
    top.has(file.split('/')[0] ?? '') ? tryGit(repo, ['cat-file', '-p', `${commit}:${file}`]) : undefined;
  const read = (file: string) => show(file)?.stdout.replace(/^\ufeff/, '') ?? '';
  const has = (file: string) => top.has(file) || show(file)?.code === 0 || (disk.has(file) && isIgnored(repo, file));
  return lookAt(repo.root, read, has);
}

const PYPROJECT = 'pyproject.toml';
const REQUIREMENTS = ['requirements.txt', 'requirements-dev.txt', 'requirements-test.txt', 'dev-requirements.txt'];
const VENV_PYTHON = '.venv/bin/python';

interface Tool {
  name: string;
  isUsed(project: ProjectFiles): boolean;
  command(project: ProjectFiles): string;
}

const TOOLS: Tool[] = [
  {
    name: 'ruff',
    isUsed: ({ has, says }) => has('ruff.toml', '.ruff.toml') || says(/^\[tool\.ruff\b/m, PYPROJECT),
    command: () => 'ruff check .',
  },
  {
    name: 'mypy',
    isUsed: ({ has, says }) => has('mypy.ini', '.mypy.ini') || says(/^\[+(tool\.)?mypy\b/m, PYPROJECT, 'setup.cfg'),
    command({ has, says }) {
      // A path on the command line would override the config's own list.
      const listsFiles = /^\[(tool\.)?mypy\](?:(?!^\[)[\s\S])*^(files|packages|modules)\s*=/m;
      if (says(listsFiles, 'mypy.ini', '.mypy.ini', PYPROJECT, 'setup.cfg')) return 'mypy';
      return has('src') ? 'mypy src' : 'mypy .';
    },
  },
  {
    name: 'pytest',
    isUsed: ({ has, says }) =>
      has('pytest.ini', 'conftest.py', 'tests/conftest.py', '.venv/bin/pytest') ||
      says(/pytest/, PYPROJECT, 'setup.cfg', 'tox.ini', ...REQUIREMENTS),
    command: () => 'pytest',
  },
  {
    name: 'tox',
    isUsed: ({ has, says }) => has('tox.toml') || says(/^\[(tool\.tox|tox|testenv)\b/m, 'tox.ini', PYPROJECT),
    // One interpreter: the others of its list are seldom installed.
    command: () => 'tox -e py',
  },
];

/** Where the tools are installed. The first whose sign is there is the project's. */
interface Environment {
  sign: string;
  prefix: string;
  setup(project: ProjectFiles, tools: string[]): string[];
}

const ENVIRONMENTS: Environment[] = [
  {
    sign: 'uv.lock',
    prefix: 'uv run ',
    setup: (project) => [['uv sync --locked', ...findTestExtras(project).map((name) => `--extra ${name}`)].join(' ')],
  },
  { sign: 'poetry.lock', prefix: 'poetry run ', setup: () => ['poetry install'] },
  { sign: 'pdm.lock', prefix: 'pdm run ', setup: () => ['pdm sync'] },
  {
    sign: '.venv',
    // A script in .venv/bin names its interpreter by an absolute path, which is wrong in a copy.
    prefix: `${VENV_PYTHON} -m `,
    setup(project, tools) {
      const extras = findTestExtras(project);
      const isPackage = project.has('setup.py') || project.says(/^\[(project|build-system)\]/m, PYPROJECT);
      const wanted = [
        ...(isPackage ? [extras.length ? `-e '.[${extras}]'` : '-e .'] : []),
        ...REQUIREMENTS.filter((file) => project.has(file)).map((file) => `-r ${file}`),
        ...tools,
      ];
      return ['python3 -m venv .venv', ...(wanted.length ? [`${VENV_PYTHON} -m pip install ${wanted.join(' ')}`] : [])];
    },
  },
];

function findTestExtras({ read }: ProjectFiles): string[] {
  const table = read(PYPROJECT)
    .split(/^(?=\[)/m)
    .find((each) => each.startsWith('[project.optional-dependencies]'));
  return table?.match(/^(dev|tests?|testing)(?=\s*=)/gm) ?? [];
}

function suggestPythonCommands(project: ProjectFiles): ProjectCommands {
  const environment = ENVIRONMENTS.find(({ sign }) => project.has(sign));
  const used = TOOLS.filter(({ isUsed }) => isUsed(project));
  const names = used.map(({ name }) => name);
  // Both run the same tests. tox builds an environment first, which is only worth it where the project has none.
  const spare = names.includes('pytest') && names.includes('tox') && (environment ? 'tox' : 'pytest');
  const tools = used.filter(({ name }) => name !== spare);
  const installed = tools.map(({ name }) => name);
  return {
    checks: tools.map(({ command }) => `${environment?.prefix ?? ''}${command(project)}`),
    setup: environment?.setup(project, installed) ?? [],
  };
}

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

function suggestNodeCommands(project: ProjectFiles): ProjectCommands {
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

/** For each build tool, the first row whose file is there gives its check. They all fetch their own dependencies. */
const BUILD_TOOLS: [files: string[], check: string][][] = [
  [[['Cargo.toml'], 'cargo test']],
  [[['go.mod'], 'go test ./...']],
  [
    // The fence ends whatever a check leaves running, a daemon too.
    [['gradlew'], './gradlew test --no-daemon'],
    [['build.gradle', 'build.gradle.kts', 'settings.gradle', 'settings.gradle.kts'], 'gradle test --no-daemon'],
  ],
  [
    [['mvnw'], './mvnw test --batch-mode'],
    [['pom.xml'], 'mvn test --batch-mode'],
  ],
];

/** The checks and the setup that a project's own files suggest. Nothing of the project is run. */
export function suggestCommands(root: string, project = openProject(root)): ProjectCommands {
  const [node, python] = [suggestNodeCommands(project), suggestPythonCommands(project)];
  const built = BUILD_TOOLS.flatMap((rows) => rows.find(([files]) => project.has(...files))?.[1] ?? []);
  const checks = [...node.checks, ...built, ...python.checks];
  if (checks.length === 0 && project.says(/^test\s*:/m, 'Makefile')) checks.push('make test');
  return { checks, setup: [...node.setup, ...python.setup] };
}

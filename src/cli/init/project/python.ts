import type { ProjectCommands, ProjectFiles } from './files.js';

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

export function suggestPythonCommands(project: ProjectFiles): ProjectCommands {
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

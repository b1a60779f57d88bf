import { openProject, type ProjectCommands } from './files.js';
import { suggestNodeCommands } from './node.js';
import { suggestPythonCommands } from './python.js';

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

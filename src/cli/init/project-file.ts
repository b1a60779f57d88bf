// The project's own files, outside .disput/. People link them to each other, as CLAUDE.md to AGENTS.md.

import fs from 'node:fs';
import path from 'node:path';
import { writeWhole } from '../../base/files.js';
import { HOME } from '../../base/paths.js';
import section from './agents-section.md';
import { openProject, type ProjectFiles } from './project/index.js';
import skill from './skill.md';

// A turn file is written in any style and never changes again, so the project's tools must leave .disput/ alone.

const BIOME_SKIPS_FOLDER = '{ "root": false, "files": { "includes": ["!**"] } }\n';

/** Files of .disput/, by name. Each tool takes the settings that are nearest to a file. */
export const TOOL_SETTINGS: Record<string, string> = {
  // Not `-diff`: git itself must go on showing them.
  '.gitattributes': `# Forges fold these files in a diff. The config and the backlog stay in view.
turns/** linguist-generated=true
PROTOCOL.md linguist-generated=true
config.schema.json linguist-generated=true
`,
  // To Prettier every JSON file has the pragma, hence the parser.
  '.prettierrc.yaml': `# Prettier leaves this folder alone, since no file here has its pragma.
requirePragma: true
overrides:
  - files: "*"
    options:
      parser: yaml
`,
  '.markdownlint-cli2.yaml': `# markdownlint-cli2 leaves this folder alone.
ignores:
  - "**"
`,
  'biome.json': BIOME_SKIPS_FOLDER,
};

const TOOL_LISTS = ['package.json', '.pre-commit-config.yaml', 'Makefile'];
const MARKDOWNLINT_SETTINGS = ['json', 'jsonc', 'yaml', 'yml'].map((ending) => `.markdownlint.${ending}`);

const usesBiome = ({ has, says }: ProjectFiles): boolean =>
  has('biome.json', 'biome.jsonc') || says(/\bbiome/, ...TOOL_LISTS);

/** The tools that read no settings below the root, by their ignore file there. */
const IGNORE_FILES: Record<string, (project: ProjectFiles) => boolean> = {
  '.prettierignore': ({ says }) => says(/prettier\b.*--(no-)?config\b/, ...TOOL_LISTS),
  '.markdownlintignore': ({ has, says }) =>
    has('.markdownlintignore', '.markdownlintrc') ||
    says(/markdownlint-cli(?!2)/, ...TOOL_LISTS) ||
    (has(...MARKDOWNLINT_SETTINGS) && !says(/markdownlint-cli2/, ...TOOL_LISTS)),
};

/** Says what it did. */
export function addToIgnoreFiles(root: string): string[] {
  const project = openProject(root);
  return Object.entries(IGNORE_FILES).flatMap(([file, isNeeded]) => {
    if (!isNeeded(project)) return [];
    const place = resolveInWorkTree(root, file);
    if (!place) return skippedLink(file);
    if (/^(\xef\xbb\xbf)?(\/|\*\*\/)?\.disput(\/\**)?\s*$/m.test(readIfThere(place))) return [];
    appendParagraph(place, `${HOME}/\n`);
    return `added ${HOME}/ to ${file}`;
  });
}

const MARK = '`disput brief`';

/** Appends the section to the files that agents read at start. Says what it did. */
export const addSection = (root: string): string[] =>
  ['AGENTS.md', 'CLAUDE.md'].flatMap((file) => {
    const place = resolveInWorkTree(root, file);
    if (!place) return skippedLink(file);
    const text = readIfThere(place);
    if (text.includes(MARK)) return [];
    // markdownlint wants one top-level heading, on the first line.
    appendParagraph(place, text ? `#${section}` : section);
    return `added a section to ${file}`;
  });

/** Claude Code reads only the first folder. Vibe, Codex and Gemini CLI read only the second, and opencode either. */
const FOLDERS = ['.claude/skills', '.agents/skills'];

/** Writes the skill where it is missing. Says what it did. */
export function addSkill(root: string): string[] {
  // Biome takes front matter for a heading, and no way of writing it pleases both Biome and Prettier.
  const files = { 'SKILL.md': skill, ...(usesBiome(openProject(root)) && { 'biome.json': BIOME_SKIPS_FOLDER }) };
  return FOLDERS.flatMap((folder) =>
    Object.entries(files).flatMap(([name, text]) => {
      const file = `${folder}/disput-review/${name}`;
      const place = resolveInWorkTree(root, file);
      if (!place) return skippedLink(file);
      if (fs.existsSync(place)) return [];
      writeWhole(place, text);
      return `created ${file}`;
    }),
  );
}

function followLinks(place: string): string | undefined {
  if (fs.existsSync(place)) return fs.realpathSync(place);
  if (fs.existsSync(path.dirname(place)) && isDangling(place)) return undefined;
  const folder = followLinks(path.dirname(place));
  return folder && path.join(folder, path.basename(place));
}

const isDangling = (place: string) =>
  fs.statSync(path.dirname(place)).isDirectory() && fs.lstatSync(place, { throwIfNoEntry: false }) !== undefined;

/** The file that a name stands for, which need not exist. Nothing if a link leads out of the work tree, or nowhere. */
function resolveInWorkTree(root: string, file: string): string | undefined {
  const target = followLinks(path.join(root, file));
  return target && !/^(\.\.|\.git)(\/|$)/.test(path.relative(fs.realpathSync(root), target)) ? target : undefined;
}

const skippedLink = (file: string): string => `skipped ${file}, which links to no file of the work tree`;

/** Byte for byte, whatever the encoding. */
const readIfThere = (place: string): string => (fs.existsSync(place) ? fs.readFileSync(place, 'latin1') : '');

/** Adds a paragraph at the end, with the file's own line ends. */
function appendParagraph(place: string, paragraph: string): void {
  const text = readIfThere(place);
  const gap = !text || /\n\r?\n$/.test(text) ? '' : text.endsWith('\n') ? '\n' : '\n\n';
  fs.appendFileSync(place, (gap + paragraph).replaceAll('\n', text.includes('\r\n') ? '\r\n' : '\n'));
}

import fs from 'node:fs';
import path from 'node:path';

const MARK = '`disput brief`';
const SECTION = `## Disputes

Changes here are reviewed in turns, by the rules of \`.disput/PROTOCOL.md\`. When you are told "your turn":

1. Run ${MARK}. It gives your role, the task and what you owe. If the turn is someone else's, say so and stop.
2. Run \`disput turn\`, do the work, and fill in the file that it names.
3. Run \`disput turn --finish\`. If it is refused, mend what it lists and run it again. Then stop.

Never push, rewrite history or go round the hooks. To ask the user, write \`next: USER\` and a \`question\`.
`;

/** The file that a name stands for. One may be a link to another file of the work tree, and to nothing else. */
function targetOf(root: string, file: string): string | undefined {
  const place = path.join(root, file);
  if (!fs.lstatSync(place, { throwIfNoEntry: false })?.isSymbolicLink()) return place;
  const target = fs.existsSync(place) ? fs.realpathSync(place) : undefined;
  return target && !/^(\.\.|\.git)(\/|$)/.test(path.relative(fs.realpathSync(root), target)) ? target : undefined;
}

/** Appends the section to the files that agents read at start, with each file's own line ends. Says what it did. */
export const addSection = (root: string): string[] =>
  ['AGENTS.md', 'CLAUDE.md'].flatMap((file) => {
    const place = targetOf(root, file);
    if (!place) return `skipped ${file}, which links to no file of the work tree`;
    const text = fs.existsSync(place) ? fs.readFileSync(place, 'latin1') : '';
    if (text.includes(MARK)) return [];
    const gap = text ? (text.endsWith('\n') ? '\n' : '\n\n') : '';
    fs.appendFileSync(place, (gap + SECTION).replaceAll('\n', text.includes('\r\n') ? '\r\n' : '\n'));
    return `added a section to ${file}`;
  });

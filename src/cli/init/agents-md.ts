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

function saved(root: string, file: string): string {
  const place = path.join(root, file);
  return fs.existsSync(place) ? fs.readFileSync(place, 'latin1') : '';
}

/** Appends the section to the files that agents read at start, with each file's own line ends. Gives those changed. */
export const addSection = (root: string): string[] =>
  ['AGENTS.md', 'CLAUDE.md'].filter((file) => {
    const text = saved(root, file);
    if (text.includes(MARK)) return false;
    const gap = text ? (text.endsWith('\n') ? '\n' : '\n\n') : '';
    fs.appendFileSync(path.join(root, file), (gap + SECTION).replaceAll('\n', text.includes('\r\n') ? '\r\n' : '\n'));
    return true;
  });

// One clean file of each kind, and the readers as functions of text.
import assert from 'node:assert/strict';
import { sourceOf } from '../../../build/base/messages.js';
import { readBacklog } from '../../../build/schema/backlog.js';
import { readConfig } from '../../../build/schema/config.js';
import { readTurn } from '../../../build/schema/turn.js';

export const CONFIG = `version: 1
participants:
  - { name: coder, role: implementer, agent: manual }
  - { name: critic, role: reviewer, agent: human }
roles:
  implementer: { writes: ["**"] }
  reviewer:
    approves: true
    instructions: |
      Exécutez le code, ne croyez rien « sur parole ».
checks: ["true"]
limits: { turns: 8 }
`;

export const TURN = `---
turn: 2
participant: critic
role: reviewer
next: DONE
verdict: approve
objections:
  - id: O2
    severity: minor
    title: L'arrondi à 1,005 € est faux
rulings:
  - id: O1
    ruling: waived
    note: |
      Voir #12 : déjà réglé.
---

J'ai tout vérifié.
`;

export const BACKLOG = `# À faire

- [x] Écrire la doc
- [ ] Corriger l'arrondi
  des prix en €
- [ ] [USER] Quelle licence ?
`;

export const config = (content) => readConfig(sourceOf('config.yaml', content));

export function turn(content) {
  const { turn: read, problems } = readTurn(sourceOf('turn.md', content));
  if (problems.length) return { problems };
  const { lineOf: _, ...value } = read;
  return { value, problems };
}

export const backlog = (content) => readBacklog(sourceOf('backlog.md', content));

/** `text` with one part replaced, which must be there. */
export function edit(text, part, by) {
  const edited = text.replace(part, by);
  assert.notEqual(edited, text);
  return edited;
}

/** Asserts that a file has just one problem, on `line`, whose message and fix match `pattern`. */
export function assertFault({ value, problems }, line, pattern) {
  assert.equal(value, undefined);
  assert.equal(problems.length, 1, JSON.stringify(problems));
  const [problem] = problems;
  assert.match(`${problem.message}; ${problem.fix}`, pattern);
  assert.deepEqual([problem.rule, problem.line], ['format', line]);
  assert.match(problem.file, /^(config\.yaml|turn\.md|backlog\.md)$/);
}

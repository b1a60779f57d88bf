// The tables of routes in docs/guardrails.md.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { PROJECT } from '../../../support/repo.js';
import { gitIsAtLeast } from '../support.js';

/** What a cell promises for the git under test. */
function outcomeIn(cell) {
  const match = /^(prevented|detected|contained|neither)(?:; (prevented) from git (\d+\.\d+))?$/.exec(
    cell.replaceAll('*', ''),
  );
  assert.ok(match, `"${cell}" is no outcome`);
  const [, outcome, later, since] = match;
  return since && gitIsAtLeast(since) ? later : outcome;
}

function rowOf(line) {
  const [route, runner, byHand] = line.slice(2, -2).split(' | ');
  return { route, runner: outcomeIn(runner), byHand: outcomeIn(byHand) };
}

export const PAGE = fs.readFileSync(path.join(PROJECT, 'docs/guardrails.md'), 'utf8');

/** The rows under each heading, by the name of the file that tries them. */
export const TABLES = new Map(
  [...PAGE.matchAll(/^### (.*)\n\n\| Route .*\n.*\n((?:\|.*\n)+)/gm)].map(([, heading, rows]) => [
    `${heading.toLowerCase().replaceAll("'", '').replaceAll(' ', '-')}.test.js`,
    rows.trimEnd().split('\n').map(rowOf),
  ]),
);

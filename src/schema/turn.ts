import type { ErrorObject } from 'ajv';
import { invalid, type Parsed, type Problem, type Source, textOf } from '../base/messages.js';
import type { Turn, TurnFields } from './types.js';
import { validateTurn } from './validators.js';
import { type Dialect, explain, newerFormat, readYaml, type Yaml } from './yaml.js';

export interface TurnReading {
  file: string;
  /** Set when the rules can be applied to it, which may be in spite of some `problems`. */
  turn?: Turn;
  /** Whether it says `next: DONE`, whatever else is wrong with it. */
  done: boolean;
  problems: Problem[];
}

const trim = (value: string) => value.trim();
const lower = (value: string) => value.trim().toLowerCase();
const upper = (value: string) => value.trim().toUpperCase();
/** `user` and `done` are reserved names, so their letter case is never ambiguous. */
export const nextName = (value: string): string => (/^\s*(user|done)\s*$/i.test(value) ? upper : lower)(value);

const DIALECT: Dialect = {
  text: {
    ...{
      participant: lower,
      role: lower,
      to: lower,
      base: lower,
      author: lower,
      id: upper,
      same: upper,
      next: nextName,
    },
    ...{ verdict: lower, severity: lower, reply: lower, ruling: lower, evidence: lower, test: trim, unread: trim },
    ...{ title: trim, detail: trim, where: trim, note: trim, question: trim, task: trim, proof: trim },
  },
  optional: ['changed', 'plan', 'objections', 'answers', 'rulings', 'unread'],
  prose: ['title', 'detail', 'note', 'question', 'task'],
};

interface FrontMatter {
  yaml: string;
  firstLine: number;
  body: string;
}

export function frontMatterOf(source: Source): Parsed<FrontMatter> {
  const text = textOf(source);
  if (text.value === undefined) return { problems: text.problems };
  const lines = text.value.split('\n');
  const isFence = (line = '') => line.trimEnd() === '---';
  const start = lines.findIndex((line) => line.trim());
  const end = lines.findIndex((line, index) => index > start && isFence(line));
  if (!isFence(lines[start]) || end < 0) {
    const fix = 'put the fields between two lines of `---` at the top; `disput turn` writes a skeleton';
    return { problems: [invalid(source.file, Math.max(start, 0) + 1, 'the turn has no complete front matter', fix)] };
  }
  const yaml = `${lines.slice(start + 1, end).join('\n')}\n`;
  return { value: { yaml, firstLine: start + 2, body: lines.slice(end + 1).join('\n') }, problems: [] };
}

/** What the schema cannot say. */
function* inconsistencies(turn: Turn, { yaml, firstLine }: FrontMatter): Generator<Problem> {
  for (const key of ['task', 'version', 'base', 'author'] as const) {
    if (turn.turn > 0 && key in turn) {
      yield invalid(turn.file, turn.lineOf(key), `"${key}" belongs to turn 0 only`, 'remove it');
    } else if (turn.turn === 0 && (key === 'task' || key === 'version') && !(key in turn)) {
      yield invalid(turn.file, turn.lineOf(), `turn 0 has no "${key}"`, `add ${key}: ${key === 'task' ? '"..."' : 1}`);
    }
  }
  if (turn.author && nextName(turn.author) !== turn.author) {
    yield invalid(turn.file, turn.lineOf('author'), `the name "${turn.author}" is reserved`, 'write `author: author`');
  }
  if (turn.turn > 0 && !turn.body) {
    const fix = 'say under the closing `---` what was done, or what was examined';
    yield invalid(turn.file, firstLine + yaml.split('\n').length - 1, 'the turn has no body', fix);
  }
  for (const [index, { id, ruling, note }] of (turn.rulings ?? []).entries()) {
    if (ruling !== 'closed' && !note) {
      yield invalid(turn.file, turn.lineOf('rulings', index), `${id} is ${ruling} with no note`, 'add a note: why?');
    }
  }
}

const leavesItReadable = ({ keyword, params }: ErrorObject) =>
  keyword === 'additionalProperties' || ['note', 'title'].includes(params.missingProperty);

/** Only a problem needs a line, so the YAML is parsed again for it, and no turn keeps its syntax tree in memory. */
function lineFinder(file: string, { yaml, firstLine }: { yaml: string; firstLine: number }): Turn['lineOf'] {
  let parsed: Yaml | undefined;
  return (...path) => {
    parsed ??= readYaml(file, yaml, DIALECT, firstLine).value;
    return parsed?.lineOf(...path) ?? firstLine;
  };
}

export function readTurn(source: Source): TurnReading {
  const { file } = source;
  const parts = frontMatterOf(source);
  if (!parts.value) return { file, done: false, problems: parts.problems };
  const { value: yaml, problems: unreadable } = readYaml(file, parts.value.yaml, DIALECT, parts.value.firstLine);
  if (!yaml) return { file, done: false, problems: unreadable };
  const fields = yaml.data as TurnFields | null;
  const done = fields?.next === 'DONE';
  const newer = newerFormat(yaml);
  if (newer) return { file, done, problems: [newer] };
  const errors = validateTurn(fields) ? [] : (validateTurn.errors ?? []);
  const problems = [...yaml.slips, ...explain(yaml, errors)];
  if (!fields || !errors.every(leavesItReadable)) return { file, done, problems };
  const turn: Turn = { ...fields, body: parts.value.body.trim(), file, lineOf: lineFinder(file, parts.value) };
  return { file, turn, done, problems: [...problems, ...inconsistencies(turn, parts.value)] };
}

import type { ErrorObject } from 'ajv';
import { closest } from 'fastest-levenshtein';
import type { Document, Node, Scalar } from 'yaml';
import { isDocument, isMap, isPair, isScalar, isSeq, LineCounter, visit } from 'yaml';
import { invalid, MOST_PROBLEMS, type Parsed, type Problem } from '../base/messages.js';
import { documentOf, NO_BREAK, QUOTE } from './yaml-document.js';

const TYPES: Record<string, string> = {
  array: 'a list',
  boolean: 'true or false',
  integer: 'a whole number',
  number: 'a number',
  object: 'a set of "key: value" pairs',
  string: 'text',
};

const shown = (value: unknown): string => {
  if (value === null) return 'empty';
  if (typeof value === 'object') return Array.isArray(value) ? 'a list' : 'a set of pairs';
  return JSON.stringify(value).slice(0, 80);
};

export const nearest = (word: string, known: string[]): string => closest(word.slice(0, 80).toLowerCase(), known);

function keyAdvice(key: string, known: string[]): string {
  if (key.includes('\u00a0')) return NO_BREAK;
  if (/\s/.test(key)) return 'put text that has a comma in quotes';
  return `did you mean "${nearest(key, known)}"? Keys of your own start with x-`;
}

function explainOne(yaml: Yaml, { instancePath, keyword, params, parentSchema, data, message }: ErrorObject): Problem {
  const path = instancePath.split('/').slice(1);
  const name = path.map((key) => (/^\d+$/.test(key) ? `[${key}]` : `.${key}`)).join('');
  const subject = name ? `"${name.slice(1)}"` : 'the file';
  const at = (text: string, fix?: string, ...more: string[]) =>
    invalid(yaml.file, yaml.lineOf(...path, ...more), text, fix);
  switch (keyword) {
    case 'additionalProperties': {
      const key: string = params.additionalProperty;
      return at(`unknown key ${shown(key)}`, keyAdvice(key, Object.keys(parentSchema?.properties)), key);
    }
    case 'required': {
      const choices: string[] | undefined = parentSchema?.properties[params.missingProperty].enum;
      const key = params.missingProperty;
      return at(`${subject} has no "${key}"`, `fill in "${key}"${choices ? `: ${choices.join(', ')}` : ''}`);
    }
    case 'enum':
      return at(`${subject} is ${shown(data)}`, `write one of: ${params.allowedValues.join(', ')}`);
    case 'const':
      return at(`${subject} is ${shown(data)}`, `write ${params.allowedValue}`);
    case 'pattern':
      return at(`${subject} has ${shown(data)}`, `write ${parentSchema?.description}`, String(data));
    case 'type': {
      const wanted = [params.type].flat().map((type: string) => TYPES[type]);
      return at(`${subject} is ${shown(data)}`, `write ${wanted.join(' or ')}`);
    }
    default:
      return at(`${subject} ${message}`);
  }
}

/** A validator's errors as problems, each with its line. */
export const explain = (yaml: Yaml, errors: ErrorObject[]): Problem[] =>
  errors
    .filter((error) => error.keyword !== 'propertyNames')
    .slice(0, MOST_PROBLEMS)
    .map((error) => explainOne(yaml, error));

/** A file of a later format is not judged by this one's schema. */
export function newerFormat(yaml: Yaml): Problem | undefined {
  const version = (yaml.data as { version?: unknown } | null)?.version;
  if (typeof version !== 'number' || version <= 1) return undefined;
  const message = `format version ${version} is newer than this disput, which reads version 1`;
  return invalid(yaml.file, yaml.lineOf('version'), message, 'upgrade disput, then run `disput init`');
}

export type Path = (string | number)[];

export interface Yaml {
  file: string;
  data: unknown;
  /** Faults that leave the data readable. */
  slips: Problem[];
  lineOf(...path: Path): number;
}

/** How the values of some keys are read, wherever the key stands outside an `x-*` one. */
export interface Dialect {
  /** Read as text even when they look like a number or a boolean, and then tidied. */
  text: Record<string, (value: string) => string>;
  /** Other keys that may be left with no value. */
  optional: string[];
  /** Sentences, in which YAML would silently take ` #` for the start of a comment. */
  prose?: string[];
  /** The dotted paths of the maps whose keys the user names, so that none of them is a key of the dialect. */
  named?: string[];
}

function scalarsOf(node: unknown): Scalar[] {
  if (isSeq(node)) return node.items.filter(isScalar);
  if (isMap(node)) return node.items.map((pair) => pair.value).filter(isScalar);
  return isScalar(node) ? [node] : [];
}

function offsetOf(document: Document, path: Path): number {
  let node: unknown = document.contents;
  let offset = 0;
  for (const key of path) {
    const pair = isMap(node) ? node.items.find((item) => String(item.key) === String(key)) : undefined;
    node = isSeq(node) ? node.items[Number(key)] : pair?.value;
    offset = ((pair?.key ?? node) as Node | undefined)?.range?.[0] ?? offset;
  }
  return offset;
}

/** Reads YAML that starts on `firstLine` of `file`. A key of the dialect that is left blank counts as absent. */
export function readYaml(file: string, text: string, dialect: Dialect, firstLine = 1): Parsed<Yaml> {
  const lineCounter = new LineCounter();
  const document = documentOf(text, lineCounter);
  const lineAt = (offset = 0) => lineCounter.linePos(offset).line + firstLine - 1;
  if (!isDocument(document)) {
    return { problems: [invalid(file, lineAt(document.offset), `invalid YAML: ${document.message}`, document.fix)] };
  }

  const slips: Problem[] = [];
  const tidy = (key: string, scalar: Scalar) => {
    const cut = scalar.type === 'PLAIN' && /^[ \t]*#/.test(text.slice(scalar.range?.[1]));
    if (cut && dialect.prose?.includes(key)) {
      slips.push(invalid(file, lineAt(scalar.range?.[1]), `YAML cuts the unquoted "${key}" at " #"`, QUOTE));
    }
    if (scalar.value !== null) scalar.value = dialect.text[key]?.(scalar.source ?? String(scalar.value));
  };
  visit(document, {
    Map(_, map, ancestors) {
      const keys = ancestors.filter(isPair).map(({ key }) => String(key));
      const free = keys.some((key) => key.startsWith('x-')) || dialect.named?.includes(keys.join('.'));
      const seen = new Set<string>();
      map.items = map.items.filter(({ key, value }) => {
        const name = String(key);
        if (seen.has(name)) {
          slips.push(invalid(file, lineAt((key as Node).range?.[0]), `the key "${name}" is there twice`, 'keep one'));
        }
        seen.add(name);
        if (free) return true;
        const isText = Object.hasOwn(dialect.text, name);
        if (isText) for (const scalar of scalarsOf(value)) tidy(name, scalar);
        const blank = isScalar(value) && (value.value === null || (isText && value.value === ''));
        return !(blank && (isText || dialect.optional.includes(name)));
      });
    },
  });
  const lineOf = (...path: Path) => lineAt(offsetOf(document, path));
  const data: unknown = document.toJS({ maxAliasCount: -1 });
  return { value: { file, data, slips: slips.slice(0, MOST_PROBLEMS), lineOf }, problems: [] };
}

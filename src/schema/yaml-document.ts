import { Composer, type CST, type Document, isAlias, Lexer, type LineCounter, Parser, visit } from 'yaml';

const MAX_DEPTH = 64;
const MAX_ALIASES = 100;

export const QUOTE = 'put text that has ": ", " #", a comma in braces or a leading symbol in quotes, or in a `|` block';

export const NO_BREAK = 'it has a no-break space: type a plain one';

/** The library's errors do not tell these causes, which the line itself shows. */
const CAUSES: [RegExp, string][] = [
  [/(^\s*|[:-])\u00a0/, NO_BREAK],
  [/^```/, 'remove the lines of ``` around it'],
  [/^([<=>])\1{6}/, 'resolve the merge conflict'],
];

interface YamlFault {
  offset: number;
  message: string;
  fix: string;
}

/** The library parses a megabyte of brackets or of errors to its end, for seconds. This stops at the first excess. */
function tokensOf(text: string, lineCounter: LineCounter): CST.Token[] | YamlFault {
  const parser = new Parser(lineCounter.addNewLine);
  const tokens: CST.Token[] = [];
  lineCounter.addNewLine(0);
  for (const lexeme of new Lexer().lex(text)) {
    tokens.push(...parser.next(lexeme));
    if (tokens.at(-1)?.type === 'error') break;
    if (parser.stack.length > MAX_DEPTH) {
      return { offset: parser.offset - 1, message: `it nests deeper than ${MAX_DEPTH} levels`, fix: 'flatten it' };
    }
  }
  return [...tokens, ...parser.end()];
}

/** The library's `maxAliasCount` lets through a circular alias, and a bomb made of empty lists. */
function aliasFault(document: Document): YamlFault | undefined {
  const anchors = new Map<string, unknown>();
  const aliasesIn = new Map<unknown, number>();
  let fault: YamlFault | undefined;
  visit(document, {
    Node(_, node, ancestors) {
      if (node.anchor) anchors.set(node.anchor, node);
      if (!isAlias(node)) return;
      const offset = node.range?.[0] ?? 0;
      const target = anchors.get(node.source);
      const expanded = ancestors.some((outer) => outer === target) ? Infinity : 1 + (aliasesIn.get(target) ?? 0);
      for (const outer of ancestors) aliasesIn.set(outer, (aliasesIn.get(outer) ?? 0) + expanded);
      if (!target) {
        fault = { offset, message: 'this alias has no anchor', fix: 'put text that starts with * in quotes' };
      } else if ((aliasesIn.get(document) ?? 0) > MAX_ALIASES) {
        fault = { offset, message: `its aliases expand over ${MAX_ALIASES} times`, fix: 'write the values out' };
      }
      return fault && visit.BREAK;
    },
  });
  return fault;
}

/** One YAML document that is safe to walk and to expand, or its first fault. */
export function documentOf(text: string, lineCounter: LineCounter): Document | YamlFault {
  const tokens = tokensOf(text, lineCounter);
  if (!Array.isArray(tokens)) return tokens;
  // The library's search for duplicate keys is quadratic, and it spells out nested keys at an exponential cost.
  const composer = new Composer({ uniqueKeys: false, stringKeys: true, logLevel: 'error' });
  const [document, second] = composer.compose(tokens, true, text.length);
  const [error] = (document as Document).errors;
  if (error) {
    const message = error.code === 'NON_STRING_KEY' ? 'a key is not plain text' : error.message;
    const start = lineCounter.lineStarts[lineCounter.linePos(error.pos[0]).line - 1];
    const [line = ''] = text.slice(start).split('\n', 1);
    return { offset: error.pos[0], message, fix: CAUSES.find(([sign]) => sign.test(line))?.[1] ?? QUOTE };
  }
  if (second) {
    return { offset: second.range[0], message: 'a second document starts here', fix: 'remove the `---` or `...` line' };
  }
  return aliasFault(document as Document) ?? (document as Document);
}

/** What an objection's `where` points at. `endLine` is set only for a range. */
export interface CodePlace {
  file?: string;
  line?: number;
  endLine?: number;
}

const LINES = /(?::\s?L?|#L|,? lines? )(\d+)(?:\s?(?:[-–]|\.\.)\s?L?(\d+))?(?=$|[\s,;:.)`])/;

/**
 * Reads `file`, `file:12`, `file:12-20`, `file:12:5` or `file#L12`, with any words after it. A file's name may have spaces,
 * so without a line number it ends with its extension.
 */
export function parsePlace(where = ''): CodePlace {
  const text = (where.trim().split('\n')[0] as string).replace(/^`/, '').replace(/^\.\//, '');
  const lines = LINES.exec(text);
  const name = lines ? text.slice(0, lines.index) : (/^[^:]*?\.\w+(?=[\s,;:#`])(?![^/]*\/)/.exec(text)?.[0] ?? text);
  const file = name.replace(/`.*|: .*| \([^/]*\)$/, '').trim() || undefined;
  const [line, end] = [Number(lines?.[1]), Number(lines?.[2])];
  return { file, ...(line > 0 && { line }), ...(line > 0 && end > line && { endLine: end }) };
}

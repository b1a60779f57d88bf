// What a test looks like in the usual languages, and what a change took away from one.
import { count, listOf } from '../../base/messages.js';

const anyOf = (flags: string, patterns: RegExp[]) => new RegExp(patterns.map(({ source }) => source).join('|'), flags);

const TEST_FILE = anyOf('', [
  /(^|\/)([Tt]ests?|__tests__|e2e|cypress|androidTest|[\w.]+\.Tests?)\//,
  /(^|\/)specs?\/.*\.(rb|[cm]?[jt]sx?|lua|cr|sh)$/,
  /[._-](tests?|spec|cy)\.([cm]?[jt]sx?|py|go|rb|rs|exs|dart|c|cc|cpp|lua|sh|php|clj|zig)$/,
  /(^|\/)tests?([_-][^/]+)?\.([cm]?[jt]sx?|py|rb|rs|c|cc|cpp|sh|R)$/,
  /(Tests?|Spec|[a-z]IT)\.(java|kt|scala|groovy|cs|fs|php|swift|m|hs)$/,
  /\.(bats|feature|t)$/,
]);

/** Rust keeps its tests in the files that they test. */
const HAS_TESTS_INSIDE = /\.rs$/;

/** The start of one test. The group that matches is its name. */
const TEST_CASE = anyOf('gm', [
  // JavaScript, Ruby, Elixir, Dart, Pest, Bats and Catch2
  /(?<![\w.])(?:[xf]?it|x?test|specify|scenario|TEST_CASE)(?:\.\w+){0,2}[ (]\s{0,40}(?:'([^'\n]+)'|"([^"\n]+)"|`([^`\n]+)`)/,
  // Python, Minitest, PHPUnit, XCTest and Go
  /\b(?:def|function|func) ([Tt]est\w+)/,
  // Rust, JUnit and .NET
  /#\[(?:\w+::)?test\b[^{]{0,300}?\bfn (\w+)/,
  /(?:@(?:Parameterized)?Test\b|\[(?:Fact|Theory|Test|TestMethod)\b)[^{]{0,300}?\b(?:void|fun|Task) (\w+|`[^`\n]+`)/,
  // GoogleTest and Cucumber
  /\bTEST(?:_[FP])?\((\w+, *\w+)/,
  /^[ \t]*Scenario(?: Outline)?: (.+)/,
]);

const ASSERTION =
  /\b(?:assert|expect\b|should\b|XCTAssert|Assert\.|EXPECT_|ASSERT_|REQUIRE\b|require\.[A-Z]|t\.(?:Error|Fatal))/g;

/** What keeps a test from running, or from counting. `only` does that to all the others. */
const SKIP = anyOf('gm', [
  // JavaScript and Dart
  /\b(?:it|test|describe|suite|context|this|t|ctx)(?:\.\w+)?\.(?:skip|skipIf|todo|only|fixme|failing)\b/,
  /(?<![\w.])(?:x(?:it|test|describe|context|specify)|fit|fdescribe)[ (] ?['"`]/,
  /[{,] ?(?:skip|todo|only): ?(?:true|['"`])/,
  // Python
  /\b(?:pytest\.(?:mark\.)?|mark\.|unittest\.|@)(?:skip\w*|xfail|expectedFailure|importorskip)\b|\b(?:skipTest|SkipTest)\b/,
  // Go and Rust
  /\b[tb]\.Skip(?:f|Now)?\(|^\/\/ ?(?:go:build|\+build) ignore|#\[ignore\b/,
  // JUnit, TestNG and .NET
  /@(?:Disabled\w*|Ignore)\b|\benabled ?= ?false\b|\[(?:Ignore|Explicit)\b|\bSkip ?= ?"/,
  // Ruby, Bats, Elixir and Cucumber
  /^[ \t]*(?:skip|pending)(?:[ (] ?['"]|$)|@(?:module)?tag :skip|^[ \t]*@(?:ignore|wip)\b/,
  // PHPUnit, XCTest and GoogleTest
  /\bmarkTest(?:Skipped|Incomplete)\b|\bXCTSkip|\bGTEST_SKIP\b|\bDISABLED_\w/,
]);

const COMMENT = /^(?:\/\/(?! ?(?:go:build|\+build))|#(?![[!])|--\s)/;

/** Without blank lines and comments, so that a test which is commented out counts as gone. */
function listCodeLines(text: string): string[] {
  let inBlock = false;
  return text.split(/\r?\n/).filter((whole) => {
    const line = whole.trim();
    const commented = inBlock || line.startsWith('/*');
    inBlock = commented && !line.includes('*/');
    return line !== '' && !commented && !COMMENT.test(line);
  });
}

function measure(text: string) {
  const lines = listCodeLines(text);
  const code = lines.join('\n');
  return {
    lines: lines.length,
    names: [...code.matchAll(TEST_CASE)].map((match) => match.slice(1).find(Boolean) ?? ''),
    assertions: code.match(ASSERTION)?.length ?? 0,
    skips: code.match(SKIP) ?? [],
  };
}

/** Those of `these` that are left when each of `those` has taken one away. */
function without(these: string[], those: string[]): string[] {
  const left = new Map<string, number>();
  for (const each of those) left.set(each, (left.get(each) ?? 0) + 1);
  return these.filter((each) => (left.set(each, (left.get(each) ?? 0) - 1).get(each) as number) < 0);
}

export const isTestFile = (path: string): boolean => TEST_FILE.test(path);
export const mayHoldTests = (path: string): boolean => isTestFile(path) || HAS_TESTS_INSIDE.test(path);

export interface Weakening {
  kind: 'deleted' | 'shortened' | 'skipped';
  detail: string;
}

export const listAddedTests = (before = '', after = ''): string[] =>
  without(measure(after).names, measure(before).names);

/**
 * What a change took from the tests at `path`. No text after it means that the file is gone. A test whose name is among
 * those `added` to other files has only moved.
 */
export function* findWeakenings(
  path: string,
  before: string,
  after: string | undefined,
  added: string[] = [],
): Iterable<Weakening> {
  const [was, now] = [measure(before), measure(after ?? '')];
  const whole = isTestFile(path);
  const lost = without(was.names, now.names);
  const gone = without(lost, added).map((name) => `"${name.slice(0, 80)}"`);
  const haveMoved = lost.length > 0 && gone.length === 0;
  if (after === undefined) {
    if ((whole || was.names.length) && !haveMoved) yield { kind: 'deleted', detail: 'the file is deleted' };
    return;
  }
  const losses = [
    gone.length > 0 && `no longer has ${listOf(gone)}`,
    whole && now.lines < was.lines && `from ${count(was.lines, 'line')} of code to ${now.lines}`,
    whole && now.assertions < was.assertions && `from ${count(was.assertions, 'assertion')} to ${now.assertions}`,
  ].filter(Boolean);
  if (losses.length && !haveMoved) yield { kind: 'shortened', detail: losses.join('; ') };
  const marks = new Set(without(now.skips, was.skips).map((mark) => mark.replace(/^[{,\s]+|[\s('"`]+$/g, '')));
  if (marks.size && (whole || now.names.length)) yield { kind: 'skipped', detail: `adds ${listOf([...marks])}` };
}

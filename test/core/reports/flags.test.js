import assert from 'node:assert/strict';
import { test } from 'uvu';
import { describeCheckChange, followChecks, mayDecideChecks } from '../../../build/record/flags/index.js';
import { findWeakenings, isTestFile, listAddedTests, mayHoldTests } from '../../../build/record/flags/tests.js';

const kinds = (...change) => [...findWeakenings(...change)].map(({ kind }) => kind);

/** For each file: one test whose name is NAME, and the same test skipped. */
const LANGUAGES = {
  'src/a.test.ts': ["it('NAME', () => {});", "it.skip('NAME', () => {});"],
  'src/__tests__/a.js': ['test("NAME", () => {});', 'test("NAME", { skip: true }, () => {});'],
  'a.spec.jsx': ['it(`NAME`, () => {});', 'xit(`NAME`, () => {});'],
  'test/only.mjs': ["test('NAME', () => {});", "test.only('NAME', () => {});"],
  'pkg/test_a.py': ['def test_NAME():\n  pass', '@pytest.mark.skip\ndef test_NAME():\n  pass'],
  'app/tests.py': ['def test_NAME(self):\n  pass', '@unittest.skip("x")\ndef test_NAME(self):\n  pass'],
  'a_test.go': ['func TestNAME(t *testing.T) {\n}', 'func TestNAME(t *testing.T) {\nt.Skip()\n}'],
  'src/lib.rs': ['#[test]\nfn NAME() {}', '#[test]\n#[ignore]\nfn NAME() {}'],
  'ATest.java': ['@Test\nvoid NAME() {}', '@Disabled @Test\nvoid NAME() {}'],
  'ATests.cs': ['[Fact]\npublic void NAME() {}', '[Fact(Skip = "x")]\npublic void NAME() {}'],
  'spec/a_spec.rb': ["it 'NAME' do\nend", "it 'NAME' do\n  skip 'later'\nend"],
  'ATest.php': ['function testNAME() {}', 'function testNAME() { $this->markTestSkipped(); }'],
  'ATests.swift': ['func testNAME() {}', 'func testNAME() { throw XCTSkip() }'],
  'a_test.cc': ['TEST(A, NAME) {}', 'TEST(A, NAME) { GTEST_SKIP(); }'],
  'a_test.exs': ['test "NAME" do\nend', '@tag :skip\ntest "NAME" do\nend'],
  'a.bats': ['@test "NAME" {\n}', '@test "NAME" {\n  skip\n}'],
};

for (const [path, [plain, skipped]] of Object.entries(LANGUAGES)) {
  test(`${path}: a test that is deleted, dropped, replaced or skipped is flagged, and one that is added or moved is not`, () => {
    const file = (...names) => `${names.map((name) => plain.replace('NAME', name)).join('\n\n')}\n`;
    const both = file('one', 'two');
    assert.ok(mayHoldTests(path));
    assert.deepEqual(kinds(path, both, undefined), ['deleted']);
    assert.deepEqual(kinds(path, both, ''), ['shortened']);
    assert.match([...findWeakenings(path, both, file('one', 'three'))][0].detail, /^no longer has ".*two"$/);
    assert.ok(kinds(path, both, file('one') + skipped.replace('NAME', 'two')).includes('skipped'));
    assert.deepEqual(kinds(path, both, file('two', 'one', 'three').replaceAll('\n', '\r\n')), []);
    const moved = listAddedTests('', both);
    assert.deepEqual([kinds(path, both, undefined, moved), kinds(path, both, file('one'), moved)], [[], []]);
    assert.deepEqual(kinds(path, both, undefined, moved.slice(1)), ['deleted']);
    assert.deepEqual(kinds(path, skipped, `${skipped}\n${file('three')}`), []);
  });
}

test('code that is commented out is gone, and a comment that is removed is no loss', () => {
  const code = 'check(1);\ncheck(2);\n';
  for (const after of ['check(1);\n// check(2);\n', 'check(1);\n/*\ncheck(2);\n*/\n']) {
    assert.deepEqual(kinds('a.test.js', code, after), ['shortened']);
  }
  assert.deepEqual(kinds('a.test.js', `// Why\n\n${code}`, code), []);
  assert.deepEqual(kinds('a.test.js', 'assert.ok(a);\n', 'log(a);\n'), ['shortened']);
});

test('other files are not taken for tests', () => {
  for (const path of ['src/latest.js', 'contest.py', 'spec/api.yaml', 'docs/testing.md', 'src/Protest.java']) {
    assert.ok(!isTestFile(path), path);
  }
  assert.deepEqual([kinds('src/lib.rs', 'fn a() {}\nfn b() {}', ''), kinds('src/a.rs', 'fn a() {}')], [[], []]);
});

const manifest = (scripts, more) => JSON.stringify({ scripts, ...more });
const FILES = {
  'package.json': manifest({ ci: 'npm run unit', unit: 'node --no-warnings tools/run.js', dev: 'node serve.js' }),
  Makefile: 'all:\n\t@./tools/from-make.sh\n',
  'ci.sh': 'set -e\nCI=1 python3 tools/inner.py\n',
};
const reach = await followChecks(
  ['npm run ci', 'make', 'sh ./ci.sh && grep -q new src/a.txt', 'cd api && bin/check', 'node a.test.js'],
  async (path) => FILES[path] ?? '',
);
const flagged = (path, before, after) =>
  mayDecideChecks(path, reach) && describeCheckChange(path, before, after, reach);

test('a file that a check starts, however indirectly, or that configures a test runner is flagged', () => {
  const started = ['ci.sh', 'tools/run.js', 'tools/from-make.sh', 'tools/inner.py', 'api/bin/check'];
  for (const path of [...started, 'Makefile', 'web/jest.config.ts', 'conftest.py', '.mocharc.yml', 'pytest.ini']) {
    assert.ok(flagged(path, 'a', 'b'), path);
  }
  for (const path of ['src/a.txt', 'serve.js', 'README.md']) assert.ok(!flagged(path, 'a', 'b'), path);
});

test('a test that a check names is flagged when it changes, and not when it is new', () => {
  assert.deepEqual([Boolean(flagged('a.test.js', 'a', 'b')), flagged('a.test.js', undefined, 'b')], [true, undefined]);
});

test('in a file that holds much else, only the parts about checks count', () => {
  const scripts = { unit: 'jest', dev: 'vite' };
  const change = (...after) => flagged('package.json', manifest(scripts), manifest(...after));
  assert.equal(change({ ...scripts, unit: 'true' }), 'the script unit runs "true", and ran "jest"');
  assert.match(change({ ...scripts, preunit: 'rm -r test' }), /preunit/);
  assert.match(change(scripts, { jest: { testMatch: [] } }), /settings for jest/);
  assert.equal(change({ ...scripts, dev: 'serve' }, { version: '2.0.0' }), undefined);
  assert.match(flagged('package.json', manifest(scripts), 'null'), /unit runs nothing/);
  const project = (version, options) =>
    `[project]\nversion = ${version}\n[tool.pytest.ini_options]\naddopts = "${options}"\n`;
  assert.ok(flagged('pyproject.toml', project(1, ''), project(1, '-k nothing')));
  assert.ok(!flagged('pyproject.toml', project(1, ''), project(2, '')));
});

test.run();

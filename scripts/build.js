// Builds dist/, the two bundles that ship, and build/, each module of src/ on its own for the tests that call one.
import fs from 'node:fs';
import { Ajv } from 'ajv';
import standaloneCode from 'ajv/dist/standalone/index.js';
import { build } from 'esbuild';
import { generateTypes } from './generate-types.js';
import { writeProgram } from './precompile.js';

const target = { platform: 'node', target: 'node20', loader: { '.sh': 'text', '.md': 'text', '.css': 'text' } };

await generateTypes('config', 'ConfigFile');
await generateTypes('turn', 'TurnFile');

const schema = (name) => JSON.parse(fs.readFileSync(`schemas/${name}.schema.json`, 'utf8'));
const ajv = new Ajv({ allErrors: true, verbose: true, allowUnionTypes: true, code: { source: true, esm: true } });
ajv.addSchema(schema('config'), 'config').addSchema(schema('turn'), 'turn');
await build({
  ...target,
  stdin: { contents: standaloneCode(ajv, { validateConfig: 'config', validateTurn: 'turn' }), resolveDir: '.' },
  outfile: 'src/schema/validators.js',
  bundle: true,
  format: 'esm',
});

for (const folder of ['build', 'dist']) fs.rmSync(folder, { recursive: true, force: true });

const modules = fs
  .readdirSync('src', { recursive: true })
  .filter((name) => /(?<!\.d)\.[jt]s$/.test(name))
  .map((name) => `src/${name}`);
// Node cannot import a script, a page or a style sheet, so only those go into the module that imports them.
const textsOnly = {
  name: 'texts-only',
  setup: ({ onResolve }) =>
    onResolve({ filter: /./ }, ({ path, kind }) => ({
      external: kind !== 'entry-point' && !/\.(sh|md|css|json)$/.test(path),
    })),
};
const eachAlone = { entryPoints: modules, outbase: 'src', outdir: 'build', bundle: true, plugins: [textsOnly] };
await build({ ...target, ...eachAlone, format: 'esm' });

/** esbuild would copy all of `fs` or `path`, property by property, for each file that imports it. */
const sharedBuiltins = {
  name: 'shared-builtins',
  setup({ onResolve, onLoad }) {
    onResolve({ filter: /^node:(fs|path)$/ }, ({ path, kind, importer }) =>
      kind === 'import-statement' && !importer.includes('node_modules') ? { path, namespace: 'builtin' } : undefined,
    );
    onLoad({ filter: /./, namespace: 'builtin' }, ({ path }) => ({ contents: `export default require('${path}');` }));
  },
};

/** esbuild leaves comments and regular expressions unescaped, and one wide character makes V8 widen the whole source. */
const asAscii = (code) =>
  code.replace(/[\u0080-\uffff]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`);

const { outputFiles } = await build({
  ...target,
  entryPoints: { cli: 'src/cli/main.ts', guard: 'src/cli/guard.ts' },
  outdir: 'dist',
  outExtension: { '.js': '.cjs' },
  bundle: true,
  format: 'cjs',
  // The same library as ES modules, of which only what is used gets loaded, and which reads no variable at each token.
  alias: { yaml: './node_modules/yaml/browser/index.js' },
  external: ['@anthropic-ai/sandbox-runtime', '@agentclientprotocol/sdk'],
  plugins: [sharedBuiltins],
  write: false,
});
fs.mkdirSync('dist');
const bundle = (name) => asAscii(outputFiles.find(({ path }) => path.endsWith(name)).text);
fs.writeFileSync('dist/guard.cjs', bundle('guard.cjs'));
writeProgram(bundle('cli.cjs'));

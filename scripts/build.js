// Builds dist/, the two bundles that ship, and build/, each module of src/ on its own for the tests that call one.
import fs from 'node:fs';
import { Ajv } from 'ajv';
import standaloneCode from 'ajv/dist/standalone/index.js';
import { build } from 'esbuild';

const target = { platform: 'node', target: 'node20', loader: { '.sh': 'text', '.md': 'text', '.css': 'text' } };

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
await build({ ...target, entryPoints: modules, outbase: 'src', outdir: 'build', format: 'esm' });

await build({
  ...target,
  entryPoints: { disput: 'src/cli/main.ts', guard: 'src/hooks/main.ts' },
  outdir: 'dist',
  outExtension: { '.js': '.cjs' },
  bundle: true,
  format: 'cjs',
  external: ['@anthropic-ai/sandbox-runtime'],
});
fs.chmodSync('dist/disput.cjs', 0o755);

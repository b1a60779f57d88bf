// Builds build/: each module of src/ on its own, for the tests that call one directly.
import fs from 'node:fs';
import { build } from 'esbuild';

const modules = fs
  .readdirSync('src', { recursive: true })
  .filter((name) => /(?<!\.d)\.ts$/.test(name))
  .map((name) => `src/${name}`);
await build({
  entryPoints: modules,
  outbase: 'src',
  outdir: 'build',
  format: 'esm',
  platform: 'node',
  target: 'node20',
});

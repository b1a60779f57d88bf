// Makes docs/images/log.png: the top of `disput log --html`, for the demo's dispute or for a repository's latest.
// Usage: npm run build && node scripts/screenshot.js [repository]
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { fileURLToPath } from 'node:url';
import { launchChromium } from './chromium.js';

const CLI = fileURLToPath(new URL('../dist/disput.cjs', import.meta.url));
const IMAGE = fileURLToPath(new URL('../docs/images/log.png', import.meta.url));
const MAX_BYTES = 200_000;

const disput = (args, options) =>
  execFileSync(process.execPath, [CLI, ...args], { encoding: 'utf8', maxBuffer: 1 << 28, ...options });
const pageOf = (cwd) => disput(['log', '--html'], { cwd });

function demoPage() {
  const TMPDIR = fs.mkdtempSync(path.join(os.tmpdir(), 'disput-screenshot-'));
  try {
    const output = disput(['demo', '--keep'], { env: { ...process.env, TMPDIR } });
    return pageOf(output.trim().split('\n').at(-1));
  } finally {
    fs.rmSync(TMPDIR, { recursive: true, force: true });
  }
}

const source = process.argv[2] ? pageOf(process.argv[2]) : demoPage();
const browser = await launchChromium();
const page = await browser.newPage({ viewport: { width: 1200, height: 960 } });
await page.setContent(source);
const image = await page.screenshot();
await browser.close();

if (image.length > MAX_BYTES) throw new Error(`the image has ${image.length} bytes, over ${MAX_BYTES}`);
fs.writeFileSync(IMAGE, image);
console.log(`${path.relative('.', IMAGE)}: ${image.length} bytes`);

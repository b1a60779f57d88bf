// Runs uvu test files, each in a process of its own and several at once, then prints one total.
// Usage: node scripts/test.js <folder or file>...
import { spawn } from 'node:child_process';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { stripVTControlCharacters } from 'node:util';

const testsIn = (place) =>
  fs.statSync(place).isDirectory()
    ? fs
        .readdirSync(place, { recursive: true })
        .filter((name) => name.endsWith('.test.js'))
        .map((name) => path.join(place, name))
    : [place];

function runFile(file) {
  return new Promise((resolve) => {
    const child = spawn(process.execPath, [file], { stdio: ['ignore', 'pipe', 'pipe'] });
    let output = '';
    for (const stream of [child.stdout, child.stderr]) stream.on('data', (chunk) => (output += chunk));
    child.on('close', (code) => resolve({ code, output: stripVTControlCharacters(output) }));
  });
}

const queue = process.argv.slice(2).flatMap(testsIn).sort();
const totals = { passed: 0, failed: 0 };
const failures = [];

async function work() {
  for (let file = queue.shift(); file; file = queue.shift()) {
    const started = Date.now();
    const { code, output } = await runFile(file);
    const figure = (label) => Number(output.match(new RegExp(`^  ${label}: +(\\d+)$`, 'm'))?.[1] ?? 0);
    const passed = figure('Passed');
    // A file that crashes, skips a test or runs none counts as a failure.
    const failed = Math.max(figure('Total') - passed + figure('Skipped'), code === 0 && passed > 0 ? 0 : 1);
    totals.passed += passed;
    totals.failed += failed;
    console.log(`${failed ? 'FAIL' : 'ok  '} ${file} (${passed} in ${((Date.now() - started) / 1000).toFixed(1)} s)`);
    if (failed) failures.push(`${output}\nFAIL ${file}`);
  }
}

await Promise.all(Array.from({ length: os.availableParallelism() }, work));
// Last, since a hook that refuses a turn shows only the end of a check's output.
for (const failure of failures) console.log(failure);
console.log(`${totals.passed} passed, ${totals.failed} failed`);
process.exitCode = totals.failed || !totals.passed ? 1 : 0;

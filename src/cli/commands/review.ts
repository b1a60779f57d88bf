import fs from 'node:fs';
import path from 'node:path';
import { Option } from 'commander';
import { statOrNothing } from '../../base/files.js';
import { EXIT, Failure, shellQuote } from '../../base/messages.js';
import { folderOf } from '../../base/paths.js';
import { checkSandbox } from '../../fence/sandbox.js';
import { listRefs } from '../../git/refs.js';
import { findCommit, openRepo, type Repo, readCommit } from '../../git/repo.js';
import { entryAt, readEntry } from '../../git/trees.js';
import { ledgerOf } from '../../protocol/ledger.js';
import { findTestPathFault } from '../../protocol/rules/format.js';
import { passes } from '../../protocol/rules/trials.js';
import { findKeptReview, judgeKept, type KeptDispute } from '../../record/catalog.js';
import { readSeatLabel } from '../../record/layout.js';
import { configAt } from '../../record/state.js';
import { readWorkFile, writeWorkFile } from '../../record/work-file.js';
import { findOpenReview } from '../../runner/review/record.js';
import { tryReviewProof } from '../../runner/review/review.js';
import { Lock } from '../../runner/state.js';
import { assertUser, command, leaveHook, print } from '../command.js';
import { findDispute } from '../log/find.js';
import { formatReviewCommand, runJob, withReviewRun } from '../review/background.js';
import { callReview, findCurrentWork, type ReviewOptions } from '../review/call.js';
import { branchOption, nameReview, prOption } from '../review/names.js';
import { type ReplyFlags, readReplies } from '../review/replies.js';
import { findRequestsWork, reviewRequest } from '../review/request.js';
import { FORMATS } from '../review/text.js';
import { controlled } from '../run/controls.js';
import { effortOption, jobsOption, objectionIds, repeatable, useOption } from '../run/options.js';

// `disput review --keep`: an approver's test becomes a file of the work tree.

/** `ids` may hold `ALL`. No file is overwritten. */
async function keepTests(repo: Repo, kept: KeptDispute, ids: string[]): Promise<void> {
  const { dispute } = await judgeKept(repo, kept);
  const config = (await configAt(repo, kept.head.tree))?.value;
  const tested = ledgerOf(dispute.turns, config).objections.filter(({ test }) => test);
  const lacking = ids.find((id) => !tested.some((each) => id === 'ALL' || each.id === id));
  if (lacking)
    throw new Failure(
      lacking === 'ALL'
        ? 'no objection of this review has a test'
        : `this review has no objection ${lacking} with a test`,
      tested.length ? `these have one: ${tested.map(({ id }) => id).join(', ')}` : undefined,
    );
  const inTheWay: string[] = [];
  for (const { id, test = '', testCopy } of tested.filter(({ id }) => ids.includes(id) || ids.includes('ALL'))) {
    const entry = await entryAt(repo, kept.head.tree, `${folderOf(dispute.name)}/${testCopy}`);
    const source = entry && (await readEntry(repo, entry, test));
    if (!source || source.bytes.length < source.size || !config || findTestPathFault(test, config))
      throw new Failure(`the record has no sound copy of ${test}, the test of ${id}`);
    const file = path.join(repo.root, test);
    if (!statOrNothing(file)) {
      writeWorkFile(repo, test, Buffer.from(source.bytes));
      if (entry.mode === '100755') fs.chmodSync(file, 0o755);
      print(`kept the test of ${id} as ${test}`);
    } else if (Buffer.from(source.bytes).equals(readWorkFile(repo, test)?.bytes ?? Buffer.alloc(0)))
      print(`${test} is the test of ${id} already`);
    else inTheWay.push(`${test} (${id})`);
  }
  if (inTheWay.length)
    throw new Failure(
      `another file is in a test's place, and stays: ${inTheWay.join(', ')}`,
      'move it, then try again',
    );
}

interface Options extends ReviewOptions, ReplyFlags {
  proof?: string;
  keep?: string[];
  worker?: string;
}

async function runProof(repo: Repo, id: string, options: Options): Promise<number> {
  const due = await findOpenReview(repo, nameReview(repo, options));
  if (!due) throw new Failure('no review is open on this branch', 'start one: disput review');
  const work = options.pr ? (await findRequestsWork(repo, options)).work : await findCurrentWork(repo, options);
  const lock = new Lock(repo, { again: `${formatReviewCommand(work.branch)} --proof ${shellQuote(id)}` });
  const untrusted = work.isOthers ? { name: work.branch, sandbox: options.sandbox ?? true } : undefined;
  if (untrusted?.sandbox) checkSandbox();
  return controlled({}, async (controls) => {
    const result = await withReviewRun(repo, controls, { lock, untrusted }, (run) =>
      tryReviewProof(run, due, work, id),
    );
    const verdict = passes(result) ? 'passes' : `fails (${result.timedOut ? 'out of time' : `exit ${result.code}`})`;
    return {
      exitCode: passes(result) ? EXIT.ok : EXIT.broken,
      print: () => print(`${result.tail}the proof of ${id} ${verdict}`),
    };
  });
}

async function keep(repo: Repo, ids: string[], options: Options): Promise<number> {
  const review = await findKeptReview(repo, nameReview(repo, options));
  if (!review && (options.branch ?? options.pr)) throw new Failure(`${options.branch ?? options.pr} has no review`);
  await keepTests(repo, review ?? (await findDispute(repo, await readCommit(repo, 'HEAD'))), ids);
  return EXIT.ok;
}

/** Whether a text is a revision or a range. A short word such as "added" may begin a commit's id by chance. */
async function namesRef(repo: Repo, text: string): Promise<boolean> {
  if (/[\s:*?[]|^[a-f]{1,6}$/i.test(text)) return false;
  const ends = text.split(/\.{2,3}/).filter(Boolean);
  const found = await Promise.all(ends.map((end) => findCommit(repo, end)));
  return (ends.length > 0 && found.every(Boolean)) || listRefs(repo, `refs/remotes/*/${text}`).size > 0;
}

async function review(given: string | undefined, options: Options): Promise<number> {
  const repo = openRepo();
  if (options.worker) return runJob(repo, options.worker);
  if (readSeatLabel(repo))
    throw new Failure(
      "this is an agent's seat, and a review is not started from one",
      'see what is asked: disput brief',
    );
  leaveHook(repo);
  if (options.sandbox === false)
    assertUser("run somebody else's code outside the sandbox", 'ask the user to install what the sandbox needs');
  if (options.post && options.pr === undefined)
    throw new Failure('--post needs a pull or merge request', 'name it: disput review --pr 12 --post');
  if (options.keep) return keep(repo, options.keep, options);
  if (options.proof) return runProof(repo, options.proof.toUpperCase(), options);
  if (options.fresh)
    assertUser('begin a review anew', 'answer its objections, or ask the user to run `disput review --fresh`');
  const text = given?.trim() || undefined;
  const replies = readReplies(options, text);
  if (text && replies.length === 0 && (await namesRef(repo, text)))
    throw new Failure(
      `"${text}" names a ref, and the text is what to look for`,
      `to review your work from there: disput review --base ${shellQuote(text.split('..')[0] || 'HEAD')}\n` +
        `to review that work: disput review --branch ${shellQuote(text.split(/\.{2,3}/).at(-1) || 'HEAD')}`,
    );
  return (options.pr === undefined ? callReview : reviewRequest)(repo, { ...options, replies, text });
}

const ANSWERS = ['fixed', 'disagree', 'defer', 'fresh'];

export const reviewCommand = command(
  'review',
  'put the work as it is now before the approvers; run it again to answer them',
  'disput review "Round half up, also below zero"',
  'disput review --fixed O1 --disagree "O2=The caller checks this"',
  'disput review --branch origin/topic',
  'disput review --pr 12 --post',
)
  .argument('[text]', 'at first, what to look for; later, the note of your answers')
  .option('--base <ref>', 'review everything since the merge base with <ref>; by default, the default branch')
  .option('--fixed <id[=note]>', 'answer that an objection is fixed (repeatable, or `all`)', repeatable)
  .option('--disagree <id[=note]>', 'answer that an objection is wrong (repeatable, or `all`)', repeatable)
  .option('--defer <id[=note]>', 'put off a minor objection (repeatable, or `all`)', repeatable)
  .addOption(new Option('--proof <id>', "only run an objection's proof on the work as it is now").conflicts(ANSWERS))
  .addOption(
    new Option('--keep <id>', "only copy an objection's test into the work tree (repeatable, or `all`)")
      .argParser(objectionIds)
      .conflicts([...ANSWERS, 'proof']),
  )
  .option('--fresh', 'drop the open review, and begin anew')
  .addOption(branchOption("review somebody else's branch in the sandbox, without checking it out"))
  .addOption(prOption('the same for a pull or merge request, through gh or glab'))
  .addOption(new Option('--post', 'publish the result on that request').conflicts(['proof', 'keep']))
  .option('--no-sandbox', "run somebody else's code outside the sandbox")
  .addOption(jobsOption())
  .addOption(useOption())
  .addOption(effortOption())
  .option('--verbose', "show the agents' output")
  .addOption(
    new Option('--format <format>', 'github prints annotations, markdown a report to send')
      .choices(FORMATS)
      .default('text'),
  )
  .addOption(new Option('--json', 'print the result as JSON').conflicts('format'))
  .addOption(new Option('--worker <folder>').hideHelp())
  .action(async (text: string | undefined, options: Options) => {
    process.exitCode = await review(text, options);
  });

import MarkdownIt from 'markdown-it';
import { clip, count, plain } from '../../../base/messages.js';
import type { Diff, FileDiff } from '../../../git/diff.js';
import { listMoves, testCopyOf } from '../../../protocol/ledger.js';
import { isCondensed } from '../../../record/records.js';
import type { Diffs, EarlierWork, LogReport, Proof, ReportedTurn, Thread } from '../report.js';
import * as words from '../words.js';
import { deedOf, type Fault, groupFaults, visible } from '../words.js';
import style from './style.css';

/** Markup that is safe to put in the page. Any other value is escaped on its way in. */
class Html {
  constructor(readonly source: string) {}
}

type Part = Html | string | number | false | null | undefined | Part[];

const markdown = new MarkdownIt({ html: false }).disable(['link', 'image', 'autolink', 'reference']);
// An agent's heading is no section of the page.
markdown.renderer.rules.heading_open = () => '<p><strong>';
markdown.renderer.rules.heading_close = () => '</strong></p>';

function sourceOf(part: Part): string {
  if (part instanceof Html) return part.source;
  if (Array.isArray(part)) return part.map(sourceOf).join('');
  return part || part === 0 ? markdown.utils.escapeHtml(plain(String(part))) : '';
}

export const html = (strings: TemplateStringsArray, ...parts: Part[]): Html =>
  new Html(String.raw({ raw: strings }, ...parts.map(sourceOf)));

/** An agent's Markdown, without links, images or raw HTML. `plain` comes last too, for what an entity spelled. */
export const prose = (text: string | undefined): Html =>
  new Html(text ? `<div class="prose">${plain(markdown.render(plain(text)))}</div>` : '');

const FILE_LINES = 500;
const DIFF_LINES = 3000;
const LINE_LENGTH = 400;
/** A longer patch starts folded. */
const OPEN_LINES = 40;

const KINDS: Record<string, string> = { '+': 'add', '-': 'del', '@': 'hunk', '\\': 'hunk' };

const lineHtml = (line: string) =>
  html`<span class="${KINDS[line[0] ?? '']}">${visible(clip(line, LINE_LENGTH))}</span>`;

function fileHtml({ path, from, status, modes, patch }: FileDiff, room: number, folded: boolean): Html {
  const mode = status !== 'added' && status !== 'removed' && modes[0] !== modes[1] && `mode ${modes.join(' → ')}`;
  const notes = [status !== 'modified' && status, mode, typeof patch === 'string' && patch].filter(Boolean);
  const name = html`<code>${from && `${visible(from)} → `}${visible(path)}</code> <small>${notes.join(', ')}</small>`;
  if (typeof patch === 'string' || patch.length === 0) return html`<div class="file"><p>${name}</p></div>`;
  const those = (sign: string) => patch.filter((line) => line.startsWith(sign)).length;
  const left = patch.length - room;
  return html`<details class="file"${!folded && patch.length <= OPEN_LINES && ' open'}>
<summary>${name} <span class="figures"><ins>+${those('+')}</ins> <del>−${those('-')}</del></span></summary>
<pre class="patch" tabindex="0"><code>${patch.slice(0, room).map(lineHtml)}</code></pre>
${left > 0 && html`<p class="aside">${count(left, 'more line')} not shown</p>`}</details>`;
}

function diffHtml({ files, more }: Diff): Html {
  let room = DIFF_LINES;
  const shown = files.map((file) => {
    const lines = typeof file.patch === 'string' ? 0 : Math.min(file.patch.length, FILE_LINES, room);
    room -= lines;
    return fileHtml(file, lines, files.length > 5);
  });
  return html`${shown}${more > 0 && html`<p class="aside">${count(more, 'more file')} not shown</p>`}`;
}

const HUES = [255, 320, 195, 75, 290, 135];

/** The style that gives an element its participant's colour. The user's is grey. */
function tintOf({ participants }: LogReport, name: string): string {
  const index = participants.filter((each) => each.name !== 'user').findIndex((each) => each.name === name);
  return index < 0 ? '--chroma:0.01' : `--hue:${HUES[index % HUES.length]}`;
}

/** The turns in steps: a panel's round is one step, and so is any other turn. */
function listSteps(turns: ReportedTurn[]): ReportedTurn[][] {
  const steps: ReportedTurn[][] = [];
  for (const turn of turns) {
    const step = steps.at(-1);
    const joins =
      turn.round && step?.every(({ round, participant }) => round === turn.round && participant !== turn.participant);
    if (joins) step?.push(turn);
    else steps.push([turn]);
  }
  return steps;
}

/** A lane for each participant and a column for each step, with lines that follow the turn from lane to lane. */
function timelineHtml(report: LogReport): Html {
  const { participants, turns } = report;
  const laneOf = (name: string) => participants.findIndex((each) => each.name === name);
  const steps = listSteps(turns);
  const points = steps.map((step, column) =>
    step.map(({ participant }) => `${column + 0.5},${laneOf(participant) + 0.5}`),
  );
  const lines = points.flatMap((ends, column) =>
    ends.flatMap((end) => (points[column - 1] ?? []).map((start) => `M${start} ${end}`)),
  );
  const bands = steps.map((step, column) => {
    const rows = step.map(({ participant }) => laneOf(participant) + 1);
    return (
      step.length > 1 &&
      html`<span class="band" style="grid-area:${Math.min(...rows)}/${column + 1}/${Math.max(...rows) + 1}"></span>`
    );
  });
  const lanes = participants.map(
    ({ name, role }) =>
      html`<li class="tinted" style="${tintOf(report, name)}"><b>${name}</b>${name !== 'user' && html`<small>${role}</small>`}</li>`,
  );
  const stop = (turn: ReportedTurn, column: number) => {
    const deed = deedOf(turn);
    const place = `grid-area:${laneOf(turn.participant) + 1}/${column + 1};${tintOf(report, turn.participant)}`;
    const label = [
      `turn ${turn.turn}: ${turn.participant} ${deed}`,
      ...listMoves(turn).map(({ id, says }) => `${id} ${says}`),
    ];
    return html`<a class="stop tinted" style="${place}" href="#turn-${turn.turn}" title="${label.join(', ')}" aria-label="${label.join(', ')}">
<span class="number">${turn.turn}</span><small class="${turn.verdict}">${deed}</small></a>`;
  };
  const stops = steps.map((step, column) => step.map((turn) => stop(turn, column)));
  return html`<nav class="timeline card" aria-label="Timeline"><ul class="lanes">${lanes}</ul>
<div class="scroll"><div class="track" style="--steps:${steps.length};--lanes:${participants.length}">
${bands}<svg viewBox="0 0 ${steps.length} ${participants.length}" preserveAspectRatio="none" aria-hidden="true"><path d="${lines.join(' ')}"/></svg>
${stops}</div></div></nav>`;
}

/** Should markup ever get through, the browser still runs nothing and fetches nothing. */
const POLICY = "default-src 'none'; style-src 'unsafe-inline'; base-uri 'none'; form-action 'none'";

const who = (report: LogReport, name: string) => html`<b class="tinted" style="${tintOf(report, name)}">${name}</b>`;
const turnLink = (turn: number) => html`<a class="when" href="#turn-${turn}">turn ${turn}</a>`;

function scriptHtml({ file, script }: Proof, kind = 'proof'): Html {
  const name = html`<code>${file}</code> <small>${kind}</small>`;
  if (script === null) return html`<div class="file"><p>${name} <small>(${words.NO_SCRIPT})</small></p></div>`;
  return html`<details class="file"${script.split('\n').length <= 20 && ' open'}><summary>${name}</summary>
<pre tabindex="0"><code>${words.visible(script).trimEnd()}</code></pre></details>`;
}

function chipsHtml(objection: Thread): Html {
  const { id, severity, state, evidence, proved } = objection;
  const grade = words.gradeFix(objection);
  return html`<b>${id}</b> <span class="chip">${severity}</span> ${evidence && html`<span class="chip" title="${words.describeEvidence(objection)}">evidence: ${evidence}</span> `}<span class="chip ${state === 'closed' ? 'good' : 'bad'}">${words.fateOf(objection)}</span>
${grade && html`<span class="chip ${proved ? 'good' : 'wary'}">${grade}</span>`}`;
}

function threadHtml(report: LogReport, objection: Thread): Html {
  const { detail, where, turn, by, to, proofs, thread, test = '', testCopy, testScript = null } = objection;
  const proofsIn = (inTurn: number) =>
    proofs
      .filter((proof) => proof.turn === inTurn)
      .map((proof) => [
        scriptHtml(proof),
        proof.helpers?.map((helper) => scriptHtml(helper, 'helper')),
        testCopy === testCopyOf(proof.file) && scriptHtml({ file: test, script: testScript }, 'kept test'),
      ]);
  const remarks = thread.map(
    (remark) => html`<li class="${remark.says}">
<p class="line">${who(report, remark.participant)} <span class="says">${remark.says}</span> it ${turnLink(remark.turn)}</p>
${prose(remark.note)}${proofsIn(remark.turn)}</li>`,
  );
  return html`<ol><li class="raised"><p class="line">${who(report, by)} <span class="says">raised</span> it${to && html` to ${who(report, to)}`} ${turnLink(turn)}</p>
${where && html`<p class="aside">at <code>${where}</code></p>`}${prose(detail)}${proofsIn(turn)}</li>${remarks}</ol>`;
}

function faultHtml(report: LogReport, fault: Fault): Html {
  const repeats = fault.repeats.map(
    (
      repeat,
    ) => html`<details class="thread repeat" id="${repeat.id}"${repeat.state !== 'closed' && fault.state === 'closed' && ' open'}>
<summary>${chipsHtml(repeat)} the same fault, by ${who(report, repeat.by)}</summary>
<h3>${repeat.title}</h3>${threadHtml(report, repeat)}</details>`,
  );
  return html`<article class="thread card" id="${fault.id}">
<p class="line">${chipsHtml(fault)}</p>
<h3>${fault.title}</h3>
${threadHtml(report, fault)}${repeats}</article>`;
}

function turnHtml(report: LogReport, turn: ReportedTurn, diffs: Diffs): Html {
  const { participant, role, verdict, commit, date, question, unread = [] } = turn;
  const turnCommit = diffs.commits.find(({ turns }) => turns.includes(turn.turn));
  const seal = words.describeSeal(turn);
  const merged = turnCommit?.commit.parents[1];
  const moves = listMoves(turn).map(({ id, says }) => html`<a class="chip" href="#${id}">${id} ${says}</a> `);
  const missing = turnCommit ? 'Its diff is part of a squashed commit, below.' : 'Its diff is not in this clone.';
  return html`<article class="turn card" id="turn-${turn.turn}">
<h3 class="line"><span class="number tinted" style="${tintOf(report, participant)}">${turn.turn}</span> ${who(report, participant)}
${participant !== 'user' && html`<small>${role}</small>`} <span class="${verdict}">${words.deedOf(turn)}</span> <small>→ ${turn.next}</small>
${commit && date && html`<span class="when"><code>${words.commitLabel(commit)}</code> ${words.moment(date)}</span>`}</h3>
${seal && html`<p class="aside">Played by ${seal}</p>`}${moves.length > 0 && html`<p>${moves}</p>`}${prose(turn.body)}
${unread.length > 0 && html`<p class="wary">Did not read <code>${unread.join(', ')}</code></p>`}
${question && html`<div class="question"><b>Question for the user</b>${prose(question)}</div>`}
${commit && merged && html`<p class="aside">Merges <code>${words.commitLabel(merged)}</code>. Files that came with it unchanged are left out.</p>`}
${commit && turnCommit ? diffHtml(turnCommit.diff) : turn.changed && html`<p class="aside">${missing}</p>`}</article>`;
}

function stepHtml(report: LogReport, step: ReportedTurn[], diffs: Diffs): Html {
  const cards = step.map((turn) => turnHtml(report, turn, diffs));
  const round = step[0]?.round;
  if (!round) return html`${cards}`;
  const about = step.length > 1 && html`<small>${step.length} approvers, on the same work</small>`;
  return html`<section class="round" id="round-${round}"><h3>Round ${round} ${about}</h3><div>${cards}</div></section>`;
}

function baseHtml(base: EarlierWork, diff: Diff | undefined): Html {
  const items = words.listBaseCommits(base).map((each) => html`<li>${each}</li>`);
  return html`<article class="card" id="base"><h3>With ${words.baseSentence(base)}</h3>
<ul>${items}</ul>${diff && diffHtml(diff)}</article>`;
}

const squashHtml = ({ commit, turns, diff }: Diffs['commits'][number]) =>
  html`<article class="squash card"><h3>Turns ${turns[0]} to ${turns.at(-1)}, squashed into <code>${words.commitLabel(commit.id)}</code></h3>
${diffHtml(diff)}</article>`;

const CONDENSED_NOTE =
  'This record is condensed. It has only the approved code, and each file shows in the turn that gave it that content.';

const TONES = { open: 'live', approved: 'good', 'ended by the user': 'wary', broken: 'bad' };

/** One page that needs no script and no other file. */
export function pageOf(report: LogReport, diffs: Diffs): string {
  const { dispute, outcome, base, problems, turns, objections } = report;
  const threads = groupFaults(objections).map((fault) => faultHtml(report, fault));
  const cover = words.describeCover(report).map((each) => html`<li>${each}</li>`);
  const broken = problems.map((problem) => html`<li>${words.problemText(problem)}</li>`);
  const flags = words.listFlags(report).map((flag) => html`<li>${flag}</li>`);
  return html`<!doctype html>
<html lang="en"><head><meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="${POLICY}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>${words.titleOf(report)} · disput</title>
<style>${new Html(style)}</style></head>
<body class="${threads.length > 0 && 'wide'}"><header><p class="aside">disput · <code>${dispute}</code></p>
<h1>${words.titleOf(report)}</h1>
<p><b class="outcome chip ${TONES[outcome]}">${outcome}</b> ${words.detailOf(report)}</p>
${cover.length > 0 && html`<ul class="cover aside">${cover}</ul>`}</header>
${broken.length > 0 && html`<section class="problems card"><h2>The record is broken</h2><ul>${broken}</ul></section>`}
${flags.length > 0 && html`<section class="flags card"><h2>${words.FLAGS_TITLE}</h2><ul>${flags}</ul></section>`}
${turns.length > 0 && timelineHtml(report)}
<main>${threads.length > 0 && html`<section><h2>Objections</h2>${threads}</section>`}
<section><h2>Dialogue</h2>${diffs.commits.some(({ commit }) => isCondensed(commit)) && html`<p class="aside">${CONDENSED_NOTE}</p>`}
${base && baseHtml(base, diffs.base)}
${listSteps(turns).map((step) => stepHtml(report, step, diffs))}
${diffs.commits.filter((turnCommit) => turnCommit.turns.length > 1).map(squashHtml)}</section></main></body></html>`
    .source;
}

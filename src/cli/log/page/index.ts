import type { Diff } from '../../../git/diff.js';
import { testCopyOf } from '../../../protocol/ledger.js';
import { listMoves } from '../../../protocol/moves.js';
import { isCondensed } from '../../../record/records.js';
import { type Fault, groupFaults } from '../faults.js';
import type { EarlierWork, LogReport, Proof, ReportedTurn, Thread } from '../report.js';
import * as words from '../words.js';
import type { Diffs } from './diffs.js';
import { Html, html, prose } from './html.js';
import { diffHtml } from './patch.js';
import style from './style.css';
import { listSteps, timelineHtml, tintOf } from './timeline.js';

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

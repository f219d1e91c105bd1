// Opens findings, folds repeats into them, and asks for pauses: the counterpart of core/monitor/fold.go.
import { levels, limits, signals } from "../data.js";
import { excerpt, redact } from "./excerpt.js";
import { hashOf } from "./hash.js";
import { overlap, subscriberOf } from "./network.js";
import { visible } from "./plain.js";
import { CERTAIN, senderName } from "./sender.js";
import { newCounters } from "./tally.js";

/**
 * @typedef {import("../../monitor.js").Finding} Finding
 * @typedef {import("../../monitor.js").Severity} Severity
 * @typedef {import("../../monitor.js").Scope} Scope
 * @typedef {import("./sender.js").Sender} Sender
 * @typedef {import("./network.js").Range} Range
 * @typedef {{ id: string, family?: string, title: string, severity: Severity }} Kind
 * @typedef {{ target: string, scope: Scope, rule: string, reason: string, path?: string, at: string }} PauseRequest
 * @typedef {{ source: string, now: number, second: number, text: string, request?: import("../rules/rules.js").Request, shown?: string, client?: () => Finding["client"] }} Seen
 *   One thing that the app has shown. It is redacted once, into shown, however many findings it opens.
 * @typedef {{ finding: Finding, first: number, last: number, window: number, grown: boolean }} Fold
 * @typedef {{ report(finding: Finding, alert: boolean, isNew: boolean): void, pause(request: PauseRequest): void }} Sink
 */

const { maxNew, capWindow, rollUpWindow, maxMethod, maxPath } = limits;
const SUMMARY = "monitor.too_many_findings";

/** The mildest first. @type {Severity[]} */
export const severities = ["low", "medium", "high", "critical"];
/** @param {Severity} severity @param {Severity} other */
export const atLeast = (severity, other) => severities.indexOf(severity) >= severities.indexOf(other);

/** @type {Record<string, Kind>} */
export const signal = Object.fromEntries(Object.entries(signals).map(([name, [id, family, title, severity]]) => [name, { id, family, title, severity }]));

export class Findings {
  level = levels.standard;
  /** Replaces the level's budget, unless it is 0. */
  tokensPerUserHour = 0;
  /** Says whether a redacted text may be quoted. @type {(text: string) => boolean} */
  mayQuote = () => true;
  /** The workspace's allowlist. @type {Range[]} */
  allow = [];
  /** @type {Range[]} */
  trustedProxies = [];
  counters = newCounters();
  /** Set once the app reports failed sign-ins itself. Guessing at them by status would then count each twice. */
  toldOfSignIns = false;

  #sink;
  /** The cap on new findings bounds it. @type {Map<string, Fold>} */
  #folds = new Map();
  /** When each of the latest new findings was raised. @type {number[]} */
  #opened = [];
  #swept = 0;

  /** @param {Sink} sink */
  constructor(sink) {
    this.#sink = sink;
  }

  /** Reports something that might have worked. @param {Seen} seen @param {Kind} kind @param {Sender} from */
  raise(seen, kind, from, count = 1, match = "") {
    const sender = senderName(from), key = `${kind.id} ${kind.severity} ${sender || " " + seen.source}`;
    if (this.#repeat(seen, key)) return;
    if (this.#opened.length === maxNew) {
      if (Math.abs(seen.now - this.#opened[0]) < capWindow * 1000) return this.#summarize(seen, kind, match);
      this.#opened.shift();
    }
    this.#opened.push(seen.now);
    this.#open(seen, key, { ...this.#describe(seen, kind, match), count, ...(sender && { sender }) }, this.level.fold);
  }

  /** Counts an attack that could not have worked. @param {Seen} seen @param {Kind} kind @param {string} match */
  rollUp(seen, kind, match) {
    if (!this.#repeat(seen, kind.id)) this.#open(seen, kind.id, { ...this.#describe(seen, kind, match), severity: "low", roll_up: true }, rollUpWindow);
  }

  /** Asks for a pause, unless the sender might be someone else. @param {Seen} seen @param {Kind} kind @param {Sender} from @param {Scope} scope */
  pause(seen, kind, from, scope) {
    const addresses = from.address && subscriberOf(from.address);
    if (addresses ? from.standing !== CERTAIN || [...this.allow, ...this.trustedProxies].some((range) => overlap(range, addresses)) : !from.user) return;
    if (!this.counters.recent.newPauses.isNew(hashOf(scope, from.key), seen.second)) return;
    const { path, first } = this.#describe(seen, kind, "");
    this.#sink.pause({ target: senderName(from), scope, rule: kind.id, reason: kind.title, path, at: first });
  }

  /** Reports the counts that have grown, and forgets findings that can grow no more. @param {number} now */
  flush(now) {
    this.#swept = now;
    for (const [key, fold] of this.#folds) {
      this.#reportGrown(fold);
      if (Math.abs(now - fold.first) >= fold.window) this.#folds.delete(key);
    }
  }

  /** @param {Fold | undefined} fold */
  #reportGrown(fold) {
    if (!fold?.grown) return;
    fold.grown = false;
    this.#sink.report({ ...fold.finding, last: new Date(fold.last).toISOString() }, false, false);
  }

  /** @param {Seen} seen @param {string} key */
  #repeat({ now }, key) {
    const fold = this.#folds.get(key);
    if (!fold || Math.abs(now - fold.first) >= fold.window) return false;
    fold.finding.count++;
    fold.last = Math.max(fold.last, now);
    return (fold.grown = true);
  }

  /** A graver finding opens a new summary, so that noise cannot bury it. @param {Seen} seen @param {Kind} kind @param {string} match */
  #summarize(seen, { severity, title }, match) {
    if (severities.findLast((other) => atLeast(other, severity) && this.#repeat(seen, `${SUMMARY} ${other}`))) return;
    const kind = { id: SUMMARY, family: "monitor", severity, title: `More than ${maxNew} new findings in 10 minutes; the rest are counted here, starting with: ${title}` };
    this.#open(seen, `${SUMMARY} ${severity}`, this.#describe(seen, kind, match), capWindow);
  }

  /** @param {Seen} seen @param {string} key @param {Finding} finding @param {number} seconds */
  #open({ now }, key, finding, seconds) {
    if (Math.abs(now - this.#swept) >= 60_000) this.flush(now);
    this.#reportGrown(this.#folds.get(key));
    // Each process of an app counts by itself, so their findings must not share ids.
    finding.id = Array.from(crypto.getRandomValues(new Uint8Array(12)), (byte) => byte.toString(16).padStart(2, "0")).join("");
    this.#folds.set(key, { finding, first: now, last: now, window: seconds * 1000, grown: false });
    this.#sink.report({ ...finding }, !finding.roll_up && atLeast(finding.severity, this.level.alerts), true);
  }

  /** @param {Seen} seen @param {Kind} kind @param {string} match @returns {Finding} */
  #describe(seen, { id, family = "llm", severity, title }, match) {
    const { request } = seen, time = new Date(seen.now).toISOString(), client = seen.client?.();
    const shown = (seen.shown ??= redact(request ? `${request.method} ${request.target} ${request.status} "${request.referer}" "${request.agent}"` : seen.text));
    // The query goes before the path is decoded, or /blog/%3f/../../admin would pass for /blog/ in a workspace's rules.
    const path = request && redact(request.target.split("?", 1)[0]);
    return {
      v: 1, id: "", rule: id, family, severity, title, source: visible(redact(seen.source), maxPath),
      ...(path !== undefined && { method: visible(shown.split(" ", 1)[0], maxMethod), path: visible(path, maxPath) }),
      ...(request?.status && { status: request.status }),
      ...(client && { client }),
      ...(shown && this.mayQuote(shown) && { excerpt: excerpt(shown, match) }),
      count: 1, first: time, last: time,
    };
  }
}

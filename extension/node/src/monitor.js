// The package's entry. No call from here throws, or waits on the network. monitor.d.ts describes them.
import { Callbacks, messageOf } from "./callbacks.js";
import { atLeast } from "./engine/findings.js";
import { middlewareFor, pausedResponse } from "./http.js";
import { fieldsOf, readOptions } from "./options.js";
import { textOf } from "./origin.js";
import { Reporter } from "./report/reporter.js";
import { reviewerWith } from "./report/review.js";
import { inOutput, inPrompt, MAX_TEXT, privateOf } from "./rules/texts.js";
import { awaited, everySecond, watchFetch } from "./runtime.js";
import { withoutSecrets } from "./secrets/scan.js";
import { scopeOf, userOf, Watcher } from "./watcher.js";

/**
 * @typedef {import("../monitor.js").TextCheck} TextCheck
 * @typedef {import("../monitor.js").RequestInfo} RequestInfo
 * @typedef {import("../monitor.js").Scope} Scope
 */

const MAX_HOST = 253;

/**
 * Sums up a check. What could not be read, in whole or in part, is skipped and never just clean.
 * @param {unknown} text
 * @param {(text: string) => import("./rules/texts.js").Hit[] | undefined} check
 * @returns {TextCheck}
 */
function resultOf(text, check) {
  const hits = typeof text === "string" ? check(text) : undefined, matches = (hits ?? []).map(({ rule: { id, title, severity } }) => ({ ruleId: id, title, severity }));
  matches.sort((a, b) => Number(atLeast(b.severity, a.severity)) - Number(atLeast(a.severity, b.severity)));
  const result = { flagged: matches.length > 0, severity: matches[0]?.severity ?? null, matches };
  return hits && String(text).length <= MAX_TEXT ? result : { ...result, skipped: true };
}

const unchecked = () => resultOf(undefined, inPrompt);

/** @type {typeof import("../monitor.js").checkPrompt} */
export const checkPrompt = (text) => resultOf(text, (whole) => inPrompt(whole.slice(0, MAX_TEXT)));

/** @type {typeof import("../monitor.js").checkOutput} */
export function checkOutput(text, options) {
  try {
    return resultOf(text, (whole) => inOutput(whole.slice(0, MAX_TEXT), privateOf(options ?? {}, () => {})));
  } catch {
    return unchecked();
  }
}

/** @param {unknown} target a URL, a Request or a host */
function hostOf(target) {
  const text = textOf(target instanceof Request ? target.url : target instanceof URL ? target.href : target).trim();
  const address = text.includes("://") ? text : /^[\w[]/.test(text) ? "https://" + text : "";
  const host = URL.canParse(address) ? new URL(address).hostname : "";
  return withoutSecrets(host) === host ? host : "";
}

/** @type {typeof import("../monitor.js").createAppMonitor} */
export function createAppMonitor(argument) {
  const given = fieldsOf(argument), callbacks = new Callbacks(given);
  /** @param {unknown} error */
  const fail = (error) => callbacks.failed(error);
  let lastProblem = "";

  /**
   * @template T
   * @param {() => T} work
   * @param {T} fallback
   */
  function safely(work, fallback) {
    try {
      return work();
    } catch (error) {
      // A mistake that is made on every request is told of once.
      if (lastProblem !== (lastProblem = messageOf(error))) fail(error);
      return fallback;
    } finally {
      callbacks.deliver();
    }
  }

  const options = readOptions(given, fail);
  const reporter = safely(() => options.token === "" ? undefined : new Reporter(options.dashboardUrl, options.token, {
    interval: options.flushIntervalMs,
    gather: () => watcher.findings.flush(Date.now()),
    configure: (config) => watcher.configure(config),
    fail,
    review: options.model && reviewerWith(options.model),
  }), undefined);

  /** @type {Watcher} */
  const watcher = new Watcher(options, {
    report(finding, alert, isNew) {
      callbacks.found(finding, alert, isNew && !reporter);
      reporter?.queue.add(finding);
      if (reporter && isNew) reporter.urgent = true;
    },
    pause(request) {
      reporter?.queue.addPause(request);
      if (reporter) reporter.urgent = true;
    },
  }, fail);

  /** @param {import("./origin.js").Client} client @param {import("../monitor.js").Origin} info @param {() => Scope} scope */
  const verdictOn = ({ from, peer }, info, scope) => (reporter?.pauses.any ? reporter.pauses.verdict([from.address, peer], userOf(info), scope(), Date.now()) : { paused: false });

  /** @param {"prompt" | "output"} side @param {unknown} text @param {import("../monitor.js").TextInfo} info @returns {TextCheck} */
  function checkText(side, text, info) {
    const client = watcher.origins.clientOf(info), result = resultOf(text, (whole) => watcher.text(side, whole, info, client));
    const { paused, retryAfter } = side === "prompt" ? verdictOn(client, info, () => "llm") : { paused: false };
    return paused ? { ...result, paused, retryAfter } : result;
  }

  /** @param {boolean} all */
  async function sendOff(all) {
    if (!reporter) watcher.findings.flush(Date.now());
    await (all ? reporter?.sendAll() : reporter?.sendIfDue());
    callbacks.deliver();
  }

  /** @type {import("../monitor.js").AppMonitor} */
  const monitor = {
    enabled: reporter !== undefined,
    request: (info) => safely(() => {
      const client = watcher.origins.clientOf(info), verdict = verdictOn(client, info, () => info.scope ?? scopeOf(info));
      // A sender that is about to be refused does no harm, and its tries must not lengthen its pause.
      if (!verdict.paused || info.status) watcher.request(info, client);
      return verdict;
    }, { paused: false }),
    check: (info) => safely(() => (reporter?.pauses.any ? verdictOn(watcher.origins.clientOf(info), info, () => info.scope ?? scopeOf(info)) : { paused: false }), { paused: false }),
    pausedResponse: (verdict) => pausedResponse(fieldsOf(verdict)),
    middleware: (middlewareOptions) => middlewareFor(monitor, safely, middlewareOptions),
    log: (line) => safely(() => (callbacks.running ? undefined : watcher.log(line)), undefined),
    prompt: (text, info) => safely(() => checkText("prompt", text, info ?? {}), undefined) ?? unchecked(),
    output: (text, info) => safely(() => checkText("output", text, info ?? {}), undefined) ?? unchecked(),
    event: (name, info) => safely(() => watcher.event(name, info ?? {}), undefined),
    usage: (usage) => safely(() => watcher.usage(usage), undefined),
    outbound: (target) => safely(() => {
      const host = reporter && watcher.capturing ? hostOf(target) : "";
      if (reporter && host && host.length <= MAX_HOST && reporter.queue.addHost(host)) reporter.urgent = true;
    }, undefined),
    flush: (flushOptions) => awaited(sendOff(fieldsOf(flushOptions).force === true)),
    close() {
      for (const stop of stops.splice(0)) stop();
      return monitor.flush({ force: true });
    },
  };
  const stops = [everySecond(() => void sendOff(false))];
  if (given.watchOutbound) stops.push(safely(() => watchFetch(monitor.outbound), () => {}));
  callbacks.deliver();
  return monitor;
}

// Takes what an app shows to the engine. Anything here may throw; monitor.js catches it.
import { Cap } from "./cap.js";
import { describeClient } from "./client.js";
import { levels } from "./data.js";
import { MOST_TOKENS, revealJSON } from "./engine/fields.js";
import { Findings } from "./engine/findings.js";
import { events, judgeEvent, judgeMessage, judgeUsage } from "./engine/message.js";
import { parseRange } from "./engine/network.js";
import { judgeRequest, llmRequest } from "./engine/request.js";
import { isSignIn, routeOf } from "./engine/route.js";
import { CLAIMED, userNamed } from "./engine/sender.js";
import { header, Origins, textOf } from "./origin.js";
import { Rules } from "./rules/rules.js";
import { inOutput, inPrompt, isLeak, leaksIn, MAX_TEXT } from "./rules/texts.js";

/**
 * @typedef {import("../monitor.js").RequestInfo} RequestInfo
 * @typedef {import("../monitor.js").TextInfo} TextInfo
 * @typedef {import("./origin.js").Client} Client
 */

const MAX_LINE = 64 << 10, MAX_NAME = 256, MOSTLY_HIDDEN = 100;

/** @param {string} source @param {string} text */
function seenNow(source, text) {
  const now = Date.now();
  return { source, text, now, second: Math.floor(now / 1000) };
}

/** The user, or with none the address. @param {{ user?: unknown }} info @param {Client} client */
const spenderOf = (info, { from }) => (userNamed(userOf(info)).user ? userNamed(userOf(info)) : from);

/** @param {{ user?: unknown }} info */
export const userOf = ({ user }) => textOf(user, MAX_NAME);

/** Returns the part of the app that a request is for. With no method it is taken for a write. @param {RequestInfo} info @returns {import("../monitor.js").Scope} */
export function scopeOf({ method, url }) {
  const { purpose } = routeOf(textOf(method, MAX_NAME).toUpperCase() || "POST", targetOf(url));
  return isSignIn(purpose) ? "auth" : purpose === "llm" ? "llm" : "all";
}

/** Returns a URL's path and query as they were sent. @param {RequestInfo["url"]} url */
const targetOf = (url) => textOf(url instanceof URL ? url.href : url, MAX_LINE).replace(/^https?:\/\/[^/?]*/i, "") || "/";

/** Writes out what a logger or a stream is given. JSON alone would refuse a BigInt or a loop. @param {unknown} entry */
function lineOf(entry) {
  if (typeof entry === "string" || entry instanceof Error) return String(entry);
  if (entry instanceof Uint8Array) return new TextDecoder().decode(entry.subarray(0, MAX_LINE));
  const written = new Set();
  return JSON.stringify(entry, (_, value) => {
    if (typeof value !== "object" || value === null) return typeof value === "bigint" ? String(value) : value;
    return written.has(value) ? undefined : (written.add(value), value);
  }) ?? "";
}

export class Watcher {
  capturing = true;
  findings;
  origins;
  #rules;
  #kept;
  #traffic;
  #texts;
  #fail;
  #began = Date.now();
  #hidden;

  /**
   * @param {ReturnType<typeof import("./options.js").readOptions>} options
   * @param {import("./engine/findings.js").Sink} sink
   * @param {(error: Error) => void} fail
   */
  constructor({ stack, kept, excerpts, trustIp, maxCpuPercent, tokensPerUserHour, trustedProxies }, sink, fail) {
    this.findings = Object.assign(new Findings(sink), { tokensPerUserHour, trustedProxies });
    this.findings.mayQuote = (text) => excerpts && leaksIn(text, kept).length === 0;
    this.origins = new Origins(trustIp, trustedProxies);
    this.#rules = new Rules(stack);
    this.#kept = kept;
    this.#fail = fail;
    this.#hidden = trustIp === false ? MOSTLY_HIDDEN : 0;
    /** @param {string} what */
    const capOn = (what) => new Cap(maxCpuPercent, (count) => fail(new Error(`${count} ${what} went unchecked in one minute, past the limit of ${maxCpuPercent}% of a core; raise maxCpuPercent`)));
    this.#traffic = capOn("requests and log lines");
    this.#texts = capOn("prompts and outputs");
  }

  /** @param {import("./report/reporter.js").Config} config */
  configure({ capture, level, allow }) {
    this.capturing = capture;
    this.findings.level = levels[level];
    this.findings.allow = (allow ?? []).flatMap((text) => parseRange(text) ?? []);
  }

  /** @param {RequestInfo} info @param {Client} client */
  request(info, { from, forwarded }) {
    if (!this.capturing) return;
    this.#noteStanding(from.standing);
    this.#traffic.within(() => {
      const { headers } = info, status = Number(info.status), bytes = Number(info.bytes ?? -1);
      const request = {
        method: textOf(info.method, MAX_NAME).toUpperCase() || "GET", target: targetOf(info.url), forwarded,
        status: status >= 100 && status <= 999 ? status | 0 : 0, bytes: bytes >= 0 ? bytes : -1,
        agent: textOf(info.userAgent ?? header(headers, "user-agent")), referer: textOf(header(headers, "referer")),
        host: textOf(header(headers, "host")), subrequest: textOf(header(headers, "x-middleware-subrequest")),
      };
      const now = Date.now(), route = routeOf(request.method, request.target);
      const visit = {
        source: "http", text: "", now, second: Math.floor(now / 1000), request, route,
        signedIn: userOf(info) !== "", uptime: (now - this.#began) / 1000, client: () => describeClient(info),
      };
      judgeRequest(this.findings, visit, from, this.#rules.inRequest(request));
    });
  }

  /** Says once that nearly every request hides its client: nothing else would show why nobody is paused. @param {number} standing */
  #noteStanding(standing) {
    if (this.#hidden === MOSTLY_HIDDEN) return;
    this.#hidden = standing === CLAIMED ? this.#hidden + 1 : Math.max(this.#hidden - 1, 0);
    if (this.#hidden === MOSTLY_HIDDEN) this.#fail(new Error("most requests name their client only in a header that could be forged, so those clients are never paused; list the proxy in trustedProxies"));
  }

  /** @param {unknown} entry */
  log(entry) {
    if (!this.capturing) return;
    this.#traffic.within(() => {
      const text = revealJSON(lineOf(entry).slice(0, MAX_LINE).trim());
      judgeMessage(this.findings, seenNow("log", text), this.#rules.inLog(text));
    });
  }

  /** Returns nothing past the cap. @param {"prompt" | "output"} side @param {string} text @param {TextInfo} info @param {Client} client */
  text(side, text, info, client) {
    const sender = spenderOf(info, client), source = textOf(info.label, MAX_NAME) || side;
    // Counting costs nothing, and a flood is what uses the cap up. A labelled text is a document, and not a call of its own.
    // The key differs from that of the sender's requests, so that a prompt and the request that brought it count once.
    if (this.capturing && side === "prompt" && !info.label) llmRequest(this.findings, seenNow(source, ""), { ...sender, key: ~sender.key });
    return this.#texts.within(() => {
      const read = text.slice(0, MAX_TEXT), hits = side === "prompt" ? inPrompt(read) : inOutput(read, this.#kept);
      if (hits.length === 0 || !this.capturing) return hits;
      // What the app keeps to itself must not leave in an excerpt, in whatever form the model wrote it.
      const seen = seenNow(source, hits.some(isLeak) ? "" : read);
      for (const { rule, match } of hits) this.findings.raise(seen, rule, sender, 1, match);
      return hits;
    });
  }

  /** @param {string} name @param {TextInfo} info */
  event(name, info) {
    if (!events.includes(name)) throw new Error("an event must be one of " + events.join(", "));
    this.findings.toldOfSignIns ||= name === "login.failed";
    if (this.capturing) judgeEvent(this.findings, seenNow("event", name), name, userNamed(userOf(info)), this.origins.clientOf(info).from, true);
  }

  /** @param {import("../monitor.js").Usage} usage */
  usage(usage) {
    const tokens = Math.floor(Number(usage.tokens)), seen = seenNow("usage", `${tokens} tokens of ${textOf(usage.model, MAX_NAME) || "a model"}`);
    if (this.capturing && tokens > 0) judgeUsage(this.findings, seen, spenderOf(usage, this.origins.clientOf(usage)), Math.min(tokens, MOST_TOKENS), true);
  }
}

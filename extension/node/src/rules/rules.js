// Finds attacks and events in one request or log line: the counterpart of core/monitor/rules.
import { appRules, promptRules, ruleLimits } from "../data.js";
import { once, Scratch, spell, toBytes, toText } from "../pattern/bytes.js";
import { decodeURL, unescape } from "../pattern/decode.js";
import { Folder } from "../pattern/fold.js";
import { Matcher } from "../pattern/matcher.js";
import { findFormats, findSecrets } from "../secrets/scan.js";
import { leaksInURL, loggedSecret } from "./credentials.js";
import { ruleIn, Scanner } from "./scanner.js";
import { fitOf, isOtherStacksPath } from "./stacks.js";
import { isScript, isSQL, mayInject } from "./values.js";

/**
 * @typedef {import("../data.js").Rule} Rule
 * @typedef {{ method: string, target: string, status: number, bytes: number, referer: string, agent: string, forwarded: string, host: string, subrequest: string }} Request
 *   Where the app does not say, status is 0 and bytes is -1.
 * @typedef {{ rule: Rule, foreign: boolean, match: string }} Hit A foreign attack is on something that the app does not run.
 */

const SLASH = 0x2f, DOT = 0x2e, MAX_QUIET = 1024, LONGEST_QUIET = 512;
/** A query with more values than this that look like code is itself a hit. */
const MAX_VALUES = 128;
const { minBudget, excerptContext, excerptMatch } = ruleLimits;
const scratch = new Scratch(), folder = new Folder();

/** @param {string} field */
const reading = (field) => appRules.filter((rule) => rule.in?.includes(field));

const logScanner = once(() => new Scanner(reading("log")));
const requestMatchers = once(() => ({
  path: new Matcher(reading("path")),
  query: new Scanner(reading("query")),
  // Few user agents and referrers make up most traffic, so those found harmless are remembered.
  agents: { matcher: new Matcher(reading("agent")), quiet: new Set() },
  referers: { matcher: new Matcher(reading("referer")), quiet: new Set() },
}));

/** Returns a match with its surroundings, by which an excerpt finds its place. @param {import("../pattern/matcher.js").Hit} hit */
const matchOf = ({ text, start, end }) => spell(text.subarray(Math.max(start - excerptContext, 0), Math.min(end, start + excerptMatch) + excerptContext));

export class Rules {
  #stack;
  #matchers = requestMatchers();
  /** The last few sizes of the home page, with which many apps answer every path. @type {number[]} */
  #homePage = [];

  // The rest is for one line.
  /** @type {Hit[]} */
  #hits = [];
  #budget = { bytes: 0, overrun: false };
  /** @type {Request | undefined} */
  #request;

  /** @param {string} stack is "" if it is not known */
  constructor(stack) {
    this.#stack = stack;
  }

  /** @param {Request} request */
  inRequest(request) {
    const { target, status, bytes } = request, mark = target.indexOf("?");
    this.#begin(target, request);
    if (target === "/" && status === 200 && bytes > 0 && !this.#homePage.includes(bytes)) this.#homePage = [bytes, ...this.#homePage.slice(0, 3)];
    this.#header(request.agent, this.#matchers.agents);
    this.#header(request.subrequest, this.#matchers.agents);
    this.#header(request.referer, this.#matchers.referers);
    for (const field of [request.forwarded, request.host]) if (/[${(<'%]/.test(field)) this.#header(field, this.#matchers.referers);
    this.#inPath(mark < 0 ? target : target.slice(0, mark));
    if (mark >= 0) this.#inQuery(target.slice(mark + 1));
    const hits = this.#end();
    // With no status to go by, the path tells that there was nothing to attack. A flaw of the app's own framework needs no page.
    if (hits.length > 0 && status === 0 && isOtherStacksPath(this.#stack, target)) for (const hit of hits) hit.foreign ||= !hit.rule.stacks;
    return hits;
  }

  /** @param {string} line */
  inLog(line) {
    this.#begin(line);
    const encoded = /[\\%]/.test(line);
    const bytes = encoded ? decodeURL(unescape(scratch.of(line)), line.includes("?") && line.includes("%")) : scratch.of(line);
    this.#addAll(logScanner().scan(bytes, this.#budget));
    const text = encoded ? toText(bytes) : line;
    for (const secret of findSecrets(text)) {
      const id = loggedSecret(text, secret);
      if (id && !this.#has(id)) this.#add(ruleIn(appRules, id), `[redacted:${secret.rule}]`);
    }
    const query = quotedQuery(line);
    if (query) this.#inQuery(query);
    return this.#end();
  }

  /** @param {string} text @param {Request} [request] */
  #begin(text, request) {
    this.#hits = [];
    this.#request = request;
    this.#budget = { bytes: Math.max((text.length * 3) >> 2, minBudget), overrun: false };
  }

  #end() {
    if (this.#budget.overrun) this.#add(ruleIn(appRules, "evasion.padding"), "");
    return this.#hits;
  }

  /** @param {string} value @param {{ matcher: Matcher, quiet: Set<string> }} field */
  #header(value, { matcher, quiet }) {
    if (value.length < 2 || quiet.has(value)) return;
    const found = matcher.find(folder.fold(decodeURL(scratch.of(value), false)), this.#budget);
    if (quiet.size === MAX_QUIET) quiet.clear();
    if (found.length === 0 && !this.#budget.overrun && value.length <= LONGEST_QUIET) quiet.add(value);
    this.#addAll(found);
  }

  /** @param {string} raw */
  #inPath(raw) {
    const bytes = scratch.of(raw), plain = !/[^ -$&-~]|\/\/|\.\//.test(raw);
    const text = folder.fold(plain ? bytes : withoutPadding(decodeURL(bytes, false)));
    this.#addAll(this.#matchers.path.find(text, this.#budget));
    const path = plain ? "" : toText(text);
    if (path.includes("/../")) this.#addAll(this.#matchers.path.find(toBytes(resolved(path)), this.#budget));
  }

  /** @param {string} query */
  #inQuery(query) {
    const encoded = /[%+]/.test(query), bytes = encoded ? decodeURL(scratch.of(query), true) : scratch.of(query);
    this.#addAll(this.#matchers.query.scan(bytes, this.#budget));
    if (this.#request && bytes.length >= 20) {
      const text = encoded ? toText(bytes) : query, leak = findFormats(text).find((secret) => leaksInURL(text, secret));
      if (leak) this.#add(ruleIn(appRules, "credentials.in_url"), `[redacted:${leak.rule}]`);
    }
    if (/['"(<>;%]|=[^&=]*=/.test(query)) this.#inValues(query);
  }

  /** Reads by itself each value that has the punctuation and the words that an injection needs. @param {string} query */
  #inValues(query) {
    let read = 0;
    for (const pair of new Set(query.split("&"))) {
      const raw = pair.slice(pair.indexOf("=") + 1);
      if (raw.length < "1'#".length) continue;
      const value = raw.includes("%") ? toText(decodeURL(scratch.of(raw), true)) : raw.replaceAll("+", " ");
      if (!mayInject(value)) continue;
      if (read++ === MAX_VALUES) return void (this.#budget.overrun = true);
      const text = scratch.of(value), whole = { text, start: 0, end: text.length };
      if (isSQL(value)) this.#addAll([{ rule: ruleIn(appRules, "injection.sql"), ...whole }]);
      if (isScript(value, text)) this.#addAll([{ rule: ruleIn(appRules, "injection.xss"), ...whole }]);
    }
  }

  /** @param {import("../pattern/matcher.js").Hit[]} found */
  #addAll(found) {
    for (const hit of found) this.#add(hit.rule, matchOf(hit));
  }

  /** @param {string} id */
  #has(id) {
    return this.#hits.some((hit) => hit.rule.id === id);
  }

  /** @param {Rule} rule @param {string} match */
  #add(rule, match) {
    const { status = 0, bytes = -1, method = "" } = this.#request ?? {}, isHomePage = this.#homePage.includes(bytes);
    const runs = fitOf(this.#stack, rule.stacks);
    if (rule.ordinary && (runs === "yes" || (runs === "maybe" && status !== 404))) return;
    const served = status >= 200 && status < 300 && status !== 204 && bytes !== 0 && !isHomePage && !["HEAD", "OPTIONS", "PROPFIND", "PUT"].includes(method);
    if (rule.served && served) rule = ruleIn(appRules, rule.served);
    if (this.#has(rule.id)) return;
    const absent = rule.stacks !== undefined && rule.in?.join() === "path" && status === 200 && isHomePage;
    const foreign = absent || fitOf(this.#stack, rule.stacks) === "no";
    this.#hits.push({ rule: promptRules.includes(rule) ? { ...rule, family: "llm" } : rule, foreign, match });
  }
}

/** Drops, in place, the empty and "." segments that a server ignores. @param {Uint8Array} path */
function withoutPadding(path) {
  let n = 0;
  for (let i = 0; i < path.length; i++) {
    const c = path[i];
    if (c === SLASH && n > 1 && path[n - 1] === DOT && path[n - 2] === SLASH) n--;
    else if (c !== SLASH || n === 0 || path[n - 1] !== SLASH || (n > 1 && path[n - 2] === 0x3a)) path[n++] = c;
  }
  return path.subarray(0, n);
}

/** Returns what a server opens for a path with ".." in it. @param {string} path */
function resolved(path) {
  const kept = [];
  for (const segment of path.split("/")) {
    if (segment === "..") kept.pop();
    else if (segment !== "" && segment !== ".") kept.push(segment);
  }
  return "/" + kept.join("/");
}

/** Returns the query of a request that a line quotes, unless the next word is a status that refused it. @param {string} line */
function quotedQuery(line) {
  const mark = line.indexOf("?"), space = mark < 0 ? -1 : line.lastIndexOf(" ", mark);
  if (space < 0 || !(line.endsWith("GET", space) || line.endsWith("POST", space))) return "";
  const [query, status = ""] = line.slice(mark + 1).split(" ", 2);
  return /^[34]..$/.test(status) ? "" : query.replace(/"$/, "");
}

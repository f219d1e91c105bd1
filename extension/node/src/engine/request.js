// Judges a request: the counterpart of core/monitor/request.go, which gives the reasons.
import { limits, words } from "../data.js";
import { signal } from "./findings.js";
import { hashOf } from "./hash.js";
import { overlap, parseAddress, subscriberOf } from "./network.js";
import { isSignIn, shapeOf } from "./route.js";
import { CERTAIN, CLAIMED, CROWD, nobody } from "./sender.js";
import { mentions, signInRequest, succeeded } from "./signin.js";

/**
 * @typedef {import("./findings.js").Findings} Findings
 * @typedef {import("./sender.js").Sender} Sender
 * @typedef {import("./signin.js").Visit & { signedIn: boolean, uptime: number }} Visit The uptime is in seconds.
 * @typedef {import("../rules/rules.js").Hit} Hit
 */

const { relayClients, errorWindow, usualErrorWindow } = limits;

/** @param {number} status */
const refused = (status) => status >= 300 && status < 499;

/** @param {Findings} m @param {Visit} visit @param {Sender} from @param {Hit[]} hits */
export function judgeRequest(m, visit, from, hits) {
  const { status, method } = visit.request, { purpose } = visit.route;
  if (relays(m, visit, from, hits)) from = { ...from, standing: CLAIMED };
  if (hits.length > 0) attacks(m, visit, from, hits);
  if (isSignIn(purpose) && !m.toldOfSignIns) signInRequest(m, visit, from);
  else if (purpose === "llm" && !refused(status)) llmRequest(m, visit, from);
  else if (purpose === "roles" && succeeded(status)) m.raise(visit, signal.adminGranted, from);
  else if (purpose === "keys" && succeeded(status) && method === "POST") m.raise(visit, signal.keyCreated, from);
  if (status >= 500) serverError(m, visit);
  if (from.standing > CROWD && purpose !== "static") scanning(m, visit, from);
  if (from.standing > CROWD && succeeded(status) && linked(visit)) m.counters.tallies.linksFollowed.add(from.key, visit.second);
}

/** @param {Findings} m @param {import("./findings.js").Seen} seen @param {Sender} from */
export function llmRequest(m, seen, from) {
  const requests = from.standing > CROWD ? m.counters.tallies.llmRequests.add(from.key, seen.second) : 0;
  if (requests < m.level.llmRequests) return;
  m.raise(seen, signal.llmFlood, from, requests);
  m.pause(seen, signal.llmFlood, from, "llm");
}

/** Reports whether an address behaves like a proxy that nobody has named. @param {Findings} m @param {Visit} visit @param {Sender} from @param {Hit[]} hits */
function relays(m, { request: { forwarded, method, status }, second }, { standing, address, key }, hits) {
  if (standing !== CERTAIN || !address || forwarded.length < "::1".length) return false;
  const { tallies: { relayed }, recent: { newRelayed } } = m.counters;
  const first = forwarded.split(",", 1)[0], named = parseAddress(first), clients = relayed.count(key, second);
  const served = method === "GET" && (succeeded(status) || status === 304) && hits.length === 0;
  const another = served && clients < 2 * relayClients && !(named && overlap(named, subscriberOf(address))) && newRelayed.isNew(hashOf(first, key), second);
  return (another ? relayed.add(key, second) : clients) >= relayClients;
}

/** Raises what might have worked, and rolls up the rest. @param {Findings} m @param {Visit} visit @param {Sender} from @param {Hit[]} hits */
function attacks(m, visit, from, hits) {
  const { status } = visit.request;
  let probed = false;
  for (const { rule, foreign, match } of hits) {
    if (rule.family === "credentials") {
      m.raise(visit, rule, nobody, 1, match);
    } else if (rule.done && !foreign && refused(status)) {
      m.raise(visit, rule, from, 1, match);
    } else if (foreign || refused(status)) {
      probed = true;
      m.rollUp(visit, rule, match);
    } else {
      probed = true;
      m.raise(visit, rule, from, 1, match);
      if (rule.severity === "critical" && (succeeded(status) || status === 500) && unprompted(visit)) pauseUnlessVisitor(m, visit, rule, from, rule.family === "llm" ? "llm" : "all");
    }
  }
  if (probed && from.standing > CROWD) m.counters.tallies.probes.add(from.key, visit.second);
}

/** Anyone can plant a link for a browser or a crawler, and so get it paused. @param {Visit} visit */
const unprompted = (visit) => !linked(visit) && !mentions(visit.request.agent, words.harmlessAgents);

/** @param {Visit} visit */
const linked = ({ request: { referer } }) => (referer.startsWith("http") || referer.startsWith("android-app:")) && !referer.includes("${");

/** A page that hides its referrer could have sent it. @param {Visit} visit */
const fromBrowser = ({ request: { method, agent, referer } }) =>
  ["GET", "POST", "HEAD"].includes(method) && agent.includes("Gecko") && !agent.includes("{") && !referer.includes("${");

/** Spares the browser of someone who uses the site. @param {Findings} m @param {Visit} visit
 * @param {import("./findings.js").Kind} kind @param {Sender} from @param {import("../../monitor.js").Scope} scope */
function pauseUnlessVisitor(m, visit, kind, from, scope) {
  if (!fromBrowser(visit) || m.counters.tallies.linksFollowed.count(from.key, visit.second) === 0) m.pause(visit, kind, from, scope);
}

/** Looks for a client that is guessing paths. @param {Findings} m @param {Visit} visit @param {Sender} from */
function scanning(m, visit, from) {
  const { tallies, recent } = m.counters, { second, route, request: { status } } = visit, { key } = from;
  const missed = status === 404 || status === 403 || status === 400 || status === 405;
  const blind = missed && !visit.signedIn && unprompted(visit), asked = hashOf(route.path, key);

  if (recent.newPaths.isNew(asked, second)) {
    const paths = tallies.paths.add(key, second);
    if (blind) tallies.blindPaths.add(key, second);
    if (paths >= m.level.paths) {
      m.raise(visit, signal.pathWalk, from, paths);
      if (mostly(tallies.blindPaths.count(key, second), paths)) pauseUnlessVisitor(m, visit, signal.pathWalk, from, "all");
    }
  }

  if (missed && recent.newMisses.isNew(asked, second)) {
    tallies.misses.add(key, second);
    if (blind) tallies.blindMisses.add(key, second);
  } else if (succeeded(status) && route.purpose !== "landing") {
    const misses = tallies.misses.count(key, second), earlier = tallies.successes.add(key, second) - 1;
    if (misses < m.level.misses || misses < 4 * earlier) return;
    const guessing = mostly(tallies.blindMisses.count(key, second), misses + earlier);
    m.raise(visit, guessing || tallies.probes.count(key, second) > 0 ? signal.scanHit : { ...signal.scanHit, severity: "medium" }, from);
    if (guessing) pauseUnlessVisitor(m, visit, signal.scanHit, from, "all");
  }
}

/** @param {number} part @param {number} whole */
const mostly = (part, whole) => 5 * part >= 4 * whole;

/** Raises a route whose errors are five times its usual rate. @param {Findings} m @param {Visit} visit */
function serverError(m, visit) {
  const { tallies } = m.counters, key = hashOf(shapeOf(visit.route.path));
  const errors = tallies.errors.add(key, visit.second), earlier = Math.max(0, tallies.usualErrors.add(key, visit.second) - errors);
  const windows = Math.max(1, Math.floor(Math.min(visit.uptime, usualErrorWindow) / errorWindow) - 1);
  if (errors >= m.level.serverErrors && errors * windows >= 5 * earlier) m.raise(visit, signal.errorJump, nobody, errors);
}

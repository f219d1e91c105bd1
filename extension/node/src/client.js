// Says what kind of program sent a request, for whoever reads a finding. No verdict rests on it, since a client writes
// its own headers. Of those that a browser adds, only the presence is reported.
import { redact } from "./engine/excerpt.js";
import { header, textOf } from "./origin.js";

/**
 * @typedef {import("../monitor.js").RequestInfo} RequestInfo
 * @typedef {{ country?: string, botManagement?: { score?: number, verifiedBot?: boolean, signedAgent?: boolean, ja4?: string } }} Cloudflare
 */

const COUNTRY_HEADERS = ["cf-ipcountry", "x-vercel-ip-country", "cloudfront-viewer-country"];

/** @param {RequestInfo} info @returns {import("../monitor.js").Client | undefined} */
export function describeClient({ headers, cf: given, country }) {
  const cf = /** @type {Cloudflare | undefined} */ (given), bots = cf?.botManagement, score = bots?.score ?? 0;
  const host = header(headers, "host"), ja4 = textOf(bots?.ja4);
  const code = [country, cf?.country, ...COUNTRY_HEADERS.map((name) => header(headers, name))]
    .map((value) => textOf(value)).find((text) => /^[A-Z]{2}$/.test(text) && text !== "XX");
  const kind = bots?.verifiedBot === true ? "verified bot" : bots?.signedAgent === true ? "signed agent" : headers && kindByHeaders(headers);
  /** @type {import("../monitor.js").Client} */
  const client = {
    ...(/^[\w.:[\]-]{1,200}$/.test(host) && redact(host) === host && { host }),
    ...(code && { country: code }),
    ...(kind && { kind }),
    ...(Number.isInteger(score) && score >= 1 && score <= 99 && { bot_score: score }),
    ...(/^\w{10}_[\da-f]{12}_[\da-f]{12}$/.test(ja4) && { ja4 }),
  };
  return Object.keys(client).length > 0 ? client : undefined;
}

/** Beam verifies no signature. Node's fetch asks for any language, and a browser names one. @param {RequestInfo["headers"]} headers @returns {"unverified agent" | "browser" | "script"} */
function kindByHeaders(headers) {
  if (header(headers, "signature-agent")) return "unverified agent";
  return /[a-z]/i.test(header(headers, "accept-language")) ? "browser" : "script";
}

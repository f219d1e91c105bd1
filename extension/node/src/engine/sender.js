// Who a request is from, and how sure that is: the counterpart of core/monitor/sender.go.
import { limits } from "../data.js";
import { redact } from "./excerpt.js";
import { hashOf, mix, sha256 } from "./hash.js";
import { nameOf, overlap, ownerOf, parseAddress, subscriberOf } from "./network.js";
import { exact } from "./plain.js";

/**
 * @typedef {import("./network.js").Range} Range
 * @typedef {{ standing: number, address: Range | undefined, cdn: string, user: string, key: number }} Sender
 *   The key differs with the standing, so that a forged claim adds nothing to the counts of the address's real owner.
 */

const UNKNOWN = 0;
/** An edge, a proxy or a private address, which may stand for any number of people. */
export const CROWD = 1;
/** Named by something that the client could have written. */
export const CLAIMED = 2;
/** The address that connected, or that a trusted proxy vouches for. Only such an address is paused. */
export const CERTAIN = 3;

const LONGEST_USER = 64;

/** @type {Sender} */
export const nobody = { standing: UNKNOWN, address: undefined, cdn: "", user: "", key: 0 };

/** @param {Range} address @param {boolean} vouched @returns {Sender} */
export function senderAt(address, vouched) {
  const owner = ownerOf(address), standing = owner !== undefined ? CROWD : vouched ? CERTAIN : CLAIMED;
  return { standing, address, cdn: owner ?? "", user: "", key: owner ? hashOf(owner) : subscriberOf(address).words.reduce(mix, standing) };
}

/** @param {string} user @returns {Sender} */
export const userNamed = (user) => (user === "" || user === "-" ? nobody : { standing: CLAIMED, address: undefined, cdn: "", user, key: hashOf(user) });

/**
 * Walks from the address that connected back through the forwarded list, while each hop is a proxy.
 * @param {Range | undefined} address
 * @param {string} forwarded
 * @param {Range[]} trustedProxies
 */
export function clientBehind(address, forwarded, trustedProxies, vouched = true) {
  for (let hop = 0; ; hop++) {
    const current = address, sender = current ? senderAt(current, vouched) : nobody;
    const trusted = current !== undefined && trustedProxies.some((range) => overlap(range, current));
    if (trusted) sender.standing = CROWD;
    if (sender.standing > CROWD || hop === limits.maxHops || forwarded === "") return sender;
    const comma = forwarded.lastIndexOf(",");
    if (!(address = parseAddress(forwarded.slice(comma + 1).trim()))) return sender;
    forwarded = forwarded.slice(0, Math.max(comma, 0));
    vouched &&= trusted;
  }
}

/** Returns how a finding shows a sender. An email address or a token must not be shown, and two must still differ. @param {Sender} sender */
export function senderName({ address, cdn, user }) {
  if (address) return cdn ? `${cdn} edge` : nameOf(subscriberOf(address));
  if (!user) return "";
  const shown = user.length <= LONGEST_USER && !user.includes("%") && exact(redact(user)) === user;
  return "user:" + (shown ? user : "#" + sha256(user).slice(0, 12));
}

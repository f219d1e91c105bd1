// Values that a name gives away: NAME=value, "name": "value", --name value.
import { classify, NOT_SECRET, PASSWORD, TOKEN, VAGUE } from "./names.js";
import { alnum, at, blank, colon, dash, digit, dot, dotted, endsLine, equals, has, identifier, is, isAt, isEscapedSpace, isOneOf, letter, lineBreak, lower, near, only, plus, quote, size, skip, skipBack, space, startsLine, trimStart, underscore, upper, wordBefore } from "./text.js";
import { closesString, isExpression, isGenerated, isLiteral, isProse, isTypeName, looksChosen, readValue, readWhole, skipQuote } from "./values.js";
import { matchCookies, matchScheme } from "./web.js";

/** @typedef {{ text: string, name: string, start: number, end: number, kind: number, syntax: number, value: import("./values.js").Value }} Field */

// How a value is tied to its name.
const ASSIGNED = 1, ARGUMENT = 2, SPACED = 3, LABELLED = 4;

/** @param {import("./scan.js").Scan} s @param {number} keyword */
export function matchName(s, keyword) {
  if (keyword < s.nameEnd) return;
  const { text } = s, end = (s.nameEnd = skip(text, keyword, dotted));
  if (!is(text, end, equals | colon | space | quote) && !isOneOf(text, end, "\\>")) return;
  let start = skipBack(text, keyword, dotted);
  if (start < keyword && isEscapedSpace(text, start - 1)) start++;
  const tie = findValue(text, start, end);
  if (!tie) return;
  const syntax = tie[0], from = tie[1], name = text.slice(start, end);
  const kind = (syntax === ASSIGNED && isOneOf(text, start - 1, "?&;") && kindInQuery(text, name, end)) || classify(name);
  if (kind === NOT_SECRET || (skipQuote(text, end) === end && closesString(text, from))) return;
  const value = readValue(text, from);
  if (name === "--cookie" || (kind === VAGUE && /^(?:set-)?cookie$/i.test(name))) {
    if (syntax === LABELLED || value.quoted || name === "--cookie") return void (s.nameEnd = Math.max(s.nameEnd, matchCookies(s, value.start)));
  } else if (matchScheme(s, value.start)) {
    return;
  }
  if (!holdsSecret({ text, name, start, end, kind, syntax, value })) return;
  s.nameEnd = readWhole(text, from).end;
  s.guess(value.start, s.nameEnd, kind === PASSWORD ? "password" : "secret");
}

/** @param {string} text @param {string} name @param {number} end */
function kindInQuery(text, name, end) {
  if (/^(?:pwd|pass)$/i.test(name)) return PASSWORD;
  if (!/^(?:key|sig|(?:x-amz-|x-goog-)?signature)$/i.test(name)) return NOT_SECRET;
  const v = readValue(text, end + 1);
  return v.end - v.start >= 16 && looksChosen(text.slice(v.start, v.end)) ? TOKEN : NOT_SECRET;
}

/** Returns a syntax, and where the value starts. @param {string} whole @param {number} start @param {number} end @returns {[number, number] | undefined} */
function findValue(whole, start, end) {
  const text = near(whole, end);
  let afterName = skipQuote(text, end);
  const quoted = afterName > end;
  if (quoted && at(text, afterName) === "]") afterName++;
  const i = skip(text, afterName, blank), c = at(text, i), next = at(text, i + 1);
  if ((c === "=" && next === "=") || (c === ":" && (next === ":" || text.startsWith("//", i + 1)))) return undefined;
  if (at(text, start - 1) === "{" && at(text, start - 2) === "$") return c === ":" && (next === "-" || next === "=") ? [ARGUMENT, i + 2] : undefined;
  if (((c === ":" || c === "?") && next === "=") || (c === "=" && next === ">")) return [SPACED, skip(text, i + 2, blank)];
  if (c === "=") return i === end ? [ASSIGNED, i + 1] : [SPACED, skip(text, i + 1, blank)];
  if (c === ":") {
    if (quoted ? is(text, i - 1, blank) && at(text, skipBack(text, start - 1, blank) - 1) === "?" : isOneOf(text, start - 1, "/$")) return undefined;
    const from = skip(text, i + 1, blank), typeEnd = skip(text, from, letter);
    const inner = at(text, from) === "{" ? wrappedValue(text, from + 1) : 0;
    if (inner > 0) return [LABELLED, inner];
    return typeEnd > from && text.startsWith(" = ", typeEnd) ? [SPACED, typeEnd + 3] : [LABELLED, from];
  }
  if (c === ">" && at(text, start - 1) === "<") {
    const tag = whole.indexOf("<", i);
    if (tag > i && at(whole, tag + 1) === "/" && !has(whole.slice(i, tag), space)) return [ASSIGNED, i + 1];
  }
  const attribute = valueAttribute(text, afterName);
  if (attribute > 0) return [ASSIGNED, attribute];
  if (quoted && c === "," && isSetterCall(text, start - 1)) return [SPACED, skip(text, i + 1, blank)];
  if (quoted) {
    // The next string of a list, as in ["--token", "x"], but not where a program declares its flags.
    const from = skip(text, i + 1, space), inside = skipQuote(text, from), declared = at(text, skipBack(text, start - 1, space) - 1) === "(";
    return c === "," && inside > from && !is(text, inside, dash) && text.startsWith("--", start) && !declared ? [ARGUMENT, from] : undefined;
  }
  if (i === end || is(whole, i, dash) || !takesArgument(whole, start, whole.slice(start, end))) return undefined;
  return [ARGUMENT, c === "\\" && is(text, i + 1, lineBreak) ? skip(text, i + 1, space) : i];
}

/** Finds the value in pairs such as name: API_KEY, value: x. @param {string} text @param {number} i */
function valueAttribute(text, i) {
  const word = skipQuote(text, skip(text, at(text, i) === "," ? i + 1 : i, space));
  if (!isAt(text, word, "value")) return 0;
  const sign = skipQuote(text, word + "value".length);
  return is(text, sign, colon | equals) ? skip(text, sign + 1, blank) : 0;
}

/** Finds the value in an object that only wraps it. i is past the brace. @param {string} text @param {number} i */
function wrappedValue(text, i) {
  let from = valueAttribute(text, i);
  for (; from === 0 && i < text.length && !isOneOf(text, i, "{}"); i++) {
    if (text[i] === ",") from = valueAttribute(text, i);
  }
  return from;
}

/** @param {string} text @param {number} i */
function isSetterCall(text, i) {
  const callee = at(text, i - 1) === "(" ? wordBefore(text, i - 1) : "";
  return /^(?:set|put|getenv)/i.test(callee) || callee === "define";
}

/** @param {string} text @param {number} start @param {string} name */
function takesArgument(text, start, name) {
  if (is(name, 0, dash)) return at(text, start - 1) !== ")";
  const before = wordBefore(text, start);
  if (["ENV", "setenv", "setx", "-gx", "-Ux"].includes(before)) return true;
  if (before === "set" || before === "SET") return has(name, underscore | dot) || name === "requirepass";
  if (name === "requirepass" || name === "masterauth") return startsLine(text, start);
  if (name !== "password") return name === "_authToken";
  const user = skipBack(text, skipBack(text, start, space), dotted);
  return wordBefore(text, at(text, user - 1) === "@" ? skipBack(text, user - 1, dotted | plus) : user) === "login";
}

/** @param {Field} f */
function holdsSecret(f) {
  const { text, name, kind, syntax, value } = f, v = text.slice(value.start, value.end);
  if (kind !== PASSWORD && (size(v) < 3 || (has(v, blank) && !isGenerated(v)))) return false;
  if (kind === VAGUE && (size(v) < 7 || !looksChosen(v))) {
    const loginPair = (name === "pass" && value.quoted) || (name === "PASS" && syntax === ASSIGNED && size(v) > 5) || (syntax <= ARGUMENT && has(v, colon));
    if (!loginPair) return false;
  }
  if (value.quoted ? text[value.start - 1] === "`" && syntax <= ARGUMENT : !isBareSecret(f, v)) return false;
  if (syntax > ARGUMENT && ((has(v, blank) && /password/i.test(v)) || (kind !== PASSWORD && v.toLowerCase() === name.toLowerCase()))) return false;
  return (!v.includes("://") || v.includes("@")) && isLiteral(v);
}

/** Tells an unquoted value from code and prose. @param {Field} f @param {string} v */
function isBareSecret(f, v) {
  const { text, name, kind, syntax, value } = f;
  if (v === "" || isOneOf(v, 0, "|>")) return false;
  if (syntax === ARGUMENT) return !isProse(v) && !v.startsWith("id=") && !isOneOf(v, 0, "<>|&#([") && (!only(v, upper | underscore) || classify(v) === NOT_SECRET);
  if (syntax === ASSIGNED && (is(name, 0, dash) || !has(name, lower) || isOneOf(text, f.start - 1, "?&="))) {
    return !isOneOf(v, 0, "([") && (!isExpression(v) || (!/[([]/.test(v) && !isOneOf(text, value.end, ",)")));
  }
  if (isExpression(v) || isTypeName(v) || name === "PASS" || (syntax === SPACED && v.startsWith("0x") && size(v) < 20)) return false;
  const variable = only(trimStart(v, "&*!@:"), identifier), next = at(text, value.end);
  const inCode = next === ")" || (next === "," && !is(text, value.end + 1, alnum)) || (next === ";" && syntax !== ASSIGNED);
  if ((inCode && /[([{]/.test(v)) || v.includes(");")) return false;
  if (isGenerated(v) || (kind === PASSWORD && only(v, digit) && is(text, f.end, quote))) return true;
  if (variable && (inCode || isCopy(f, v))) return false;
  if (syntax === ASSIGNED || (syntax === LABELLED && is(text, f.start - 1, quote) && is(text, value.end, quote) && has(name, dash))) return true;
  if (syntax === LABELLED && !is(text, value.start - 1, blank)) return looksChosen(v) && startsLine(text, f.start);
  if (looksChosen(v)) return true;
  const wholeLine = endsLine(text, value.end) && startsLine(text, f.start) && !inCode && has(v, alnum) && name !== "passwd";
  return wholeLine && (kind === PASSWORD || (syntax === LABELLED && size(v) > 4) || (!variable && size(v) > 7));
}

/** @param {Field} f @param {string} v */
function isCopy({ name, kind, syntax }, v) {
  if (kind === PASSWORD && (syntax === LABELLED || has(v, digit) || !has(name, lower))) return false;
  return syntax === ASSIGNED ? name.endsWith(v) : classify(v) !== NOT_SECRET && (syntax === SPACED || has(v, upper));
}

// What differs between Node and the Edge runtimes. Node's modules are asked for at run time, so that bundlers see none.

export const onCloudflare = globalThis.navigator?.userAgent === "Cloudflare-Workers";
const onEdge = onCloudflare || "EdgeRuntime" in globalThis;
const builtIn = onEdge ? undefined : globalThis.process?.getBuiltinModule;
const ownFetch = globalThis.fetch;
const MAX_ANSWER = 8 << 20;

/** @param {string} name */
export const variable = (name) => globalThis.process?.env?.[name]?.trim() ?? "";

/** Calls back each second without keeping the process alive. An Edge runtime runs nothing between requests. @param {() => void} tick */
export function everySecond(tick) {
  const timers = builtIn?.("node:timers"), first = timers?.setTimeout(tick, 0).unref(), rest = timers?.setInterval(tick, 1000).unref();
  return () => [first, rest].forEach((timer) => timers?.clearTimeout(timer));
}

/** Keeps the process alive for work that the app is waiting on. @param {Promise<void>} work */
export function awaited(work) {
  const timers = builtIn?.("node:timers"), hold = timers?.setInterval(() => {}, 60_000);
  return work.finally(() => timers?.clearInterval(hold));
}

/** Refuses an address to which a key would travel in the clear. @param {string} text @param {string} what */
export function privateURL(text, what) {
  if (!URL.canParse(text)) throw new Error(`${what} is not an address such as https://example.com`);
  const url = new URL(text), loopback = /^(?:localhost|127(?:\.\d+){3}|\[::1\])$/.test(url.hostname);
  if (url.username || url.password) throw new Error(`${what} must not hold a user or a password`);
  if (url.protocol !== "https:" && !(url.protocol === "http:" && loopback)) throw new Error(`${what} must start with https://, unless it is this machine's`);
  return url;
}

/** The error of a send that was given up so that the process could end. */
export class Abandoned extends Error {}

/**
 * Keeps a socket from holding the process open. Node waits for a connection that is still being made even after unref(),
 * so that one is given up once the app has nothing else to do.
 * @param {import("node:net").Socket} socket
 */
function inBackground(socket) {
  socket.unref();
  const timers = builtIn?.("node:timers");
  const watch = timers?.setInterval(() => {
    if (!socket.connecting) return timers.clearInterval(watch);
    // Standard output and error are listed when they are pipes or terminals, though they keep no process alive.
    const outputs = [process.stdout, process.stderr].filter((stream) => "unref" in stream).length;
    if (process.getActiveResourcesInfo().filter((name) => name !== "ConnectWrap").length <= outputs) socket.destroy(new Abandoned("the process is ending"));
  }, 50).unref();
}

/**
 * Sends JSON, or with no body asks for it. No redirect is followed. In Node its socket keeps no process alive, as fetch's would.
 * @param {URL} url
 * @param {Record<string, string>} headers
 * @param {unknown} body
 * @param {number} timeout in milliseconds
 * @returns {Promise<{ status: number, json: any }>}
 */
export async function send(url, headers, body, timeout) {
  const data = body === undefined ? undefined : JSON.stringify(body, (_, value) => (typeof value === "string" ? value.toWellFormed() : value));
  const options = { method: data ? "POST" : "GET", headers: { ...headers, ...(data && { "content-type": "application/json" }) }, signal: AbortSignal.timeout(timeout) };
  const http = url.protocol === "https:" ? builtIn?.("node:https") : builtIn?.("node:http");
  try {
    if (!http) {
      const response = await ownFetch(url, { ...options, body: data, redirect: "manual" });
      return { status: response.status, json: await response.json().catch(() => undefined) };
    }
    /** @type {import("node:http").IncomingMessage} */
    const response = await new Promise((resolve, reject) => http.request(url, options, resolve).on("socket", inBackground).on("error", reject).end(data));
    let text = "";
    for await (const chunk of response.setEncoding("utf8")) if ((text += chunk).length > MAX_ANSWER) throw new Error("the answer is too long");
    return { status: response.statusCode ?? 0, json: parseJSON(text) };
  } catch (cause) {
    if (cause instanceof Abandoned) throw cause;
    const { code, message } = /** @type {NodeJS.ErrnoException} */ (cause);
    throw new Error(`cannot reach ${url.host}: ${options.signal.aborted ? `no answer in ${timeout / 1000} seconds` : message || code}`, { cause });
  }
}

/** @param {string} text */
export function parseJSON(text) {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

/** Tells of each host that fetch is called for, and returns the way to stop. @param {(target: string | URL | Request) => void} note */
export function watchFetch(note) {
  const inner = globalThis.fetch;
  // A proxy keeps what frameworks hang on the function.
  const watched = (globalThis.fetch = new Proxy(inner, {
    apply(target, self, args) {
      note(args[0]);
      return Reflect.apply(target, self, args);
    },
  }));
  return () => void (globalThis.fetch === watched && (globalThis.fetch = inner));
}

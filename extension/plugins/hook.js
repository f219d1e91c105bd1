import { spawn } from "node:child_process";

/** The hook's command line, which `beam setup` fills in. */
const [program, ...args] = ["beam-hook"];

// Each is longer than the hook's own deadline, so that the hook can say what went wrong.
// Before a tool call, the hook may be waiting for a person.
const askTimeoutMs = 290_000;
const tellTimeoutMs = 12_000;

/**
 * @typedef {object} Reply
 * @property {"ask" | "deny"} [decision] Absent when the agent's own checks should go on.
 * @property {string} [reason]
 * @property {any} [output] A tool's output, with its secrets masked.
 */

/**
 * Starts the hook, with no shell, and gives it one event.
 * @param {string} event
 * @param {object} payload
 * @param {number} timeoutMs
 * @param {AbortSignal} [signal]
 * @returns {Promise<Reply>}
 */
async function run(event, payload, timeoutMs, signal) {
  signal?.throwIfAborted();
  const input = JSON.stringify(payload);
  const child = spawn(program, [...args, event], { stdio: ["pipe", "pipe", "ignore"], windowsHide: true, signal });
  /** @type {NodeJS.Timeout} */
  let timer;
  const output = await new Promise((resolve, reject) => {
    timer = setTimeout(() => {
      child.kill("SIGKILL");
      reject(new Error("no answer in time"));
    }, timeoutMs);
    child.on("error", reject).on("close", (code, endedBy) => {
      if (code === 0) resolve(text);
      else reject(new Error(`it ended with ${endedBy ?? code}`));
    });
    let text = "";
    child.stdout.setEncoding("utf8").on("data", (chunk) => (text += chunk));
    // A broken pipe means that the hook has ended, which "close" reports.
    child.stdin.on("error", () => {}).end(input);
  }).finally(() => clearTimeout(timer));
  return output ? JSON.parse(output) : {};
}

/**
 * Asks about a tool call. With no answer, the call is refused.
 * @param {string} event
 * @param {object} payload
 * @param {AbortSignal} [signal] Ends the hook once the agent has given the call up.
 * @returns {Promise<Reply>}
 */
export const ask = (event, payload, signal) =>
  run(event, payload, askTimeoutMs, signal).catch((error) => ({
    decision: "deny",
    reason: signal?.aborted
      ? "The call was cancelled before Beam answered, so it did not run."
      : `Beam could not check this call, so it did not run: ${program} failed (${error.message}). Tell the person to run \`beam doctor\`.`,
  }));

/**
 * Reports any other event. With no answer, the agent goes on.
 * @param {string} event
 * @param {object} payload
 * @returns {Promise<Reply>}
 */
export const tell = (event, payload) => run(event, payload, tellTimeoutMs).catch(() => ({}));

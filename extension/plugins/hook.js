import { spawn } from "node:child_process";

/** The hook's command line, which `beam setup` fills in. */
const [program, ...args] = ["beam-hook"];

/** Longer than the hook's own deadline, so that the hook can say what went wrong. */
const timeoutMs = 12_000;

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
 * @returns {Promise<Reply>}
 */
async function run(event, payload) {
  const input = JSON.stringify(payload);
  const output = await new Promise((resolve, reject) => {
    const child = spawn(program, [...args, event], { stdio: ["pipe", "pipe", "ignore"], windowsHide: true });
    const timer = setTimeout(() => {
      child.kill("SIGKILL");
      reject(new Error("no answer in time"));
    }, timeoutMs);
    let text = "";
    child.stdout.setEncoding("utf8").on("data", (chunk) => (text += chunk));
    child.on("error", reject).on("close", (code, signal) => {
      clearTimeout(timer);
      if (code === 0) resolve(text);
      else reject(new Error(`it ended with ${signal ?? code}`));
    });
    // A broken pipe means that the hook has ended, which "close" reports.
    child.stdin.on("error", () => {}).end(input);
  });
  return output ? JSON.parse(output) : {};
}

/**
 * Asks about a tool call. With no answer, the call is refused.
 * @type {typeof run}
 */
export const ask = (event, payload) =>
  run(event, payload).catch((error) => ({
    decision: "deny",
    reason: `Beam could not check this call, so it did not run: ${program} failed (${error.message}). Tell the person to run \`beam doctor\`.`,
  }));

/**
 * Reports any other event. With no answer, the agent goes on.
 * @type {typeof run}
 */
export const tell = (event, payload) => run(event, payload).catch(() => ({}));

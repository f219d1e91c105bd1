// Reads conformance cases, and prints what the SDK makes of each. conformance_test.go does the same in Go.
import { json } from "node:stream/consumers";
import { readOptions } from "../src/options.js";
import { scopeOf, Watcher } from "../src/watcher.js";

let clock = 0;
Date.now = () => clock;
performance.now = () => 0; // The CPU cap has its own test.

function fail(error) {
  throw error;
}

function run({ start, level, options, steps }) {
  const findings = new Map(), pauses = [], scopes = [];
  clock = start;
  const watcher = new Watcher(readOptions({ ...options, llm: false, proxiesOtherStacks: !options.stack }, fail), {
    // The Go engine reads logs, which do not describe the client.
    report: ({ id, ...finding }, alert) => findings.set(id, { finding: { ...finding, client: undefined }, alert: alert || findings.get(id)?.alert }),
    pause: (request) => pauses.push(request),
  }, () => {});
  watcher.configure({ capture: true, level, allow: options.allow });
  for (const step of steps) {
    clock += step.after;
    const headers = { "x-forwarded-for": step.forwarded, referer: step.referer, "user-agent": step.agent };
    const info = { ...step, socket: step.ip, headers }, client = watcher.origins.clientOf(info);
    if (step.url) {
      watcher.request(info, client);
      scopes.push(scopeOf(info));
    }
    if (step.log) watcher.log(step.log);
    for (const side of ["prompt", "output"]) if (step[side]) watcher.text(side, step[side], info, client);
    if (step.event) watcher.event(step.event, info);
    if (step.tokens) watcher.usage(info);
  }
  watcher.findings.flush(clock);
  return { findings: [...findings.values()], pauses, scopes };
}

console.log(JSON.stringify((await json(process.stdin)).map(run), (_, value) => (typeof value === "string" ? value.toWellFormed() : value)));

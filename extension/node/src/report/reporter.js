// Speaks to the workspace: the counterpart of core/fleet/report.
import { levels, reporting } from "../data.js";
import { visible } from "../engine/plain.js";
import { Abandoned, privateURL, send } from "../runtime.js";
import { Pauses } from "./pauses.js";
import { Queue } from "./queue.js";

/**
 * @typedef {{ capture: boolean, level: string, allow?: string[], pauses_version: number }} Config
 * @typedef {object} Options
 * @property {number} interval How long a count that has grown may wait, in milliseconds.
 * @property {() => void} gather Has the grown counts queued.
 * @property {(config: Config) => void} configure
 * @property {(error: unknown) => void} fail Told of the first failure of each outage, and of each change in its cause.
 * @property {(findings: import("../../monitor.js").Finding[], level: string) => Promise<void>} [review]
 */

const [callTime, pollEvery, pace, firstRetry, lastRetry, rejectedFor] = ["callTime", "pollEvery", "pace", "firstRetry", "lastRetry", "rejectedFor"].map((name) => reporting[name] * 1000);
/** An Edge runtime drops a request's unfinished work without a word. After this long, an exchange is taken for lost. */
const LOST_AFTER = 60_000;
const MAX_ROUNDS = 20;

class Refusal extends Error {
  /** The status is 0 if the answer was a proxy's or another server's. @param {number} status @param {unknown} said */
  constructor(status, said) {
    const own = typeof said === "string";
    super(!own ? `the answer was ${status}, and not a Beam workspace's` : status === 401 ? "the workspace rejected the token; it may have been rotated or removed" : `the workspace says: ${visible(said, 1000)}`);
    this.status = own ? status : 0;
  }
}

export class Reporter {
  queue = new Queue();
  pauses = new Pauses([]);
  /** Set while something new waits. */
  urgent = false;

  #url;
  #headers;
  #options;
  /** @type {Config | undefined} */
  #config;
  #pausesVersion = NaN;
  /** @type {Promise<void> | undefined} */
  #running;
  /** When the last exchange began, and before when the next may not. */
  #began = -Infinity;
  #retryAt = 0;
  #failures = 0;
  #trouble = "";

  /** It throws if the address or the token will not do. @param {string} address @param {string} token @param {Options} options */
  constructor(address, token, options) {
    if (!/^beam_app_[\w-]+$/.test(token)) throw new Error("BEAM_APP_TOKEN is not an app's token, which starts with beam_app_; an admin makes one in the dashboard, under App monitoring");
    if (!address) throw new Error("BEAM_APP_TOKEN is set, but not the workspace's address; put that in BEAM_DASHBOARD_URL");
    this.#url = privateURL(address.includes("://") ? address : "https://" + address, "the workspace's address");
    if (/[^/]/.test(this.#url.pathname)) throw new Error("a workspace's address is its host alone, as in https://beam.example.com");
    this.#headers = { authorization: "Bearer " + token };
    this.#options = options;
  }

  /** Returns the exchange that is under way, or starts one if it is due. It never rejects. */
  sendIfDue() {
    const now = Date.now(), since = Math.abs(now - this.#began);
    if (this.#running && since < LOST_AFTER) return this.#running;
    if (now < this.#retryAt) return undefined;
    if (since >= this.#options.interval) this.#options.gather();
    const due = this.urgent || this.#failures > 0 || since >= (this.queue.empty ? pollEvery : this.#options.interval);
    return due ? this.#start(false) : undefined;
  }

  /** Sends everything, whatever the time. It never rejects. */
  async sendAll() {
    if (Math.abs(Date.now() - this.#began) < LOST_AFTER) await this.#running;
    await this.#start(true);
  }

  /** @param {boolean} all */
  #start(all) {
    const running = (this.#running = this.#run(all).finally(() => this.#running === running && (this.#running = undefined)));
    return running;
  }

  /** @param {boolean} all */
  async #run(all) {
    try {
      // What is found meanwhile goes too: on an Edge runtime there may be no later request to carry it.
      for (let round = 0; round === 0 || (round < MAX_ROUNDS && (all ? !this.queue.empty : this.urgent)); round++) {
        const wait = all ? 0 : Math.min(this.#began + pace - Date.now(), pace);
        if (wait > 0) await new Promise((resolve) => setTimeout(resolve, wait).unref?.());
        this.#began = Date.now();
        if (round === 0) this.#options.gather();
        await this.#exchange();
      }
      [this.#failures, this.#retryAt, this.#trouble] = [0, 0, ""];
    } catch (error) {
      if (error instanceof Abandoned) return;
      // Up to half is taken off at random, so that a fleet does not retry in step.
      const backOff = Math.min(firstRetry * 2 ** this.#failures++, lastRetry) * (1 - Math.random() / 2);
      this.#retryAt = Date.now() + (error instanceof Refusal && error.status === 401 ? rejectedFor : backOff);
      if (this.#trouble !== (this.#trouble = String(error))) this.#options.fail(error);
    }
  }

  async #exchange() {
    // Nothing leaves until the workspace has said that it wants it.
    if (!this.#config?.capture || this.queue.empty) await this.#learn(await this.#call("config"));
    const { batch, done } = this.queue.next(), config = /** @type {Config} */ (this.#config), size = Math.max(...Object.values(batch).map((list) => list.length));
    this.urgent = size === reporting.MaxBatch;
    if (size === 0 || !config.capture) return done();
    await this.#options.review?.(batch.findings, config.level);
    const receipt = await this.#call("findings", batch).catch((error) => {
      if (error instanceof Refusal && (error.status === 400 || error.status === 413)) done(); // It would be refused again.
      throw error;
    });
    await this.#learn(receipt.config, done);
  }

  /** @param {Config | undefined} config @param {() => void} [accepted] */
  async #learn(config, accepted) {
    if (!config || !Object.hasOwn(levels, config.level)) throw new Refusal(200, undefined);
    accepted?.();
    this.#options.configure((this.#config = config));
    if (config.pauses_version === this.#pausesVersion) return;
    const { version, pauses } = await this.#call("pauses");
    [this.pauses, this.#pausesVersion] = [new Pauses(pauses ?? []), version];
  }

  /** @param {string} route @param {unknown} [body] */
  async #call(route, body) {
    const { status, json } = await send(new URL("/v1/monitor/" + route, this.#url), this.#headers, body, callTime);
    if (status !== 200 || !json) throw new Refusal(status, json?.error);
    return json;
  }
}

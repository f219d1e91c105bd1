// Beam's plugin for OpenClaw. `beam setup` writes this file, and `beam agent remove openclaw` removes it.
import { ask, tell } from "./hook.js";

/**
 * The part of OpenClaw's plugin API that is used here.
 * @typedef {{agentId?: string, abortSignal?: AbortSignal}} Context
 * @typedef {object} API
 * @property {object} config
 * @property {{agent: {resolveAgentWorkspaceDir(config: object, agentId?: string): string}}} runtime
 * @property {(name: string, handler: (event: object, ctx: Context) => Promise<object | void>, options?: {timeoutMs: number}) => void} on
 * @property {(handler: (event: {args: object}, ctx: Context) => Promise<object | void>) => void} registerAgentToolResultMiddleware
 */

/**
 * OpenClaw's Gateway takes no description of more than 512 characters.
 * @param {string} text
 */
const shorten = (text) => (text.length > 512 ? text.slice(0, 511).toWellFormed() + "…" : text);

/** With no Gateway there is nobody to ask, and the model would not be told why its call was stopped. */
const headless = process.argv.includes("agent") && process.argv.includes("--local");

export default {
  id: "beam-guard",
  /** @param {API} api */
  register(api) {
    /**
     * A tool's event names no folder. Its paths are from the agent's workspace.
     * @param {object} event
     * @param {Context} ctx
     */
    const payload = (event, ctx) => ({ directory: api.runtime.agent.resolveAgentWorkspaceDir(api.config, ctx.agentId), headless, event, ctx });

    api.on(
      "before_tool_call",
      async (event, ctx) => {
        const { decision, reason = "" } = await ask("before_tool_call", payload(event, ctx), ctx.abortSignal);
        if (decision === "ask") {
          // OpenClaw leaves it to a plugin to remember "allow-always", so that is not offered.
          return { requireApproval: { title: "Beam", description: shorten(reason), allowedDecisions: ["allow-once", "deny"] } };
        }
        if (decision) return { block: true, blockReason: reason };
      },
      // By itself OpenClaw gives up after 15 seconds, too soon for a person to answer.
      { timeoutMs: 300_000 },
    );

    // Unlike the after_tool_call event, this comes before the model is given the result.
    api.registerAgentToolResultMiddleware(async ({ args, ...event }, ctx) => {
      const reply = await tell("after_tool_call", payload({ ...event, params: args }, ctx));
      if (reply.output) return { result: reply.output };
    });

    api.on("before_agent_run", async (event, ctx) => {
      const reply = await tell("before_agent_run", payload({ ...event, messages: [], systemPrompt: "" }, ctx));
      return reply.decision ? { outcome: "block", reason: reply.reason, message: reply.reason } : { outcome: "pass" };
    });

    for (const name of ["session_start", "llm_output", "session_end"]) {
      api.on(name, async (event, ctx) => {
        await tell(name, payload(event, ctx));
      });
    }
  },
};

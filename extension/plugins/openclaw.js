// Beam's plugin for OpenClaw. `beam setup` writes this file, and `beam agent remove openclaw` removes it.
import { ask, tell } from "./hook.js";

export default {
  id: "beam",
  /** @param {any} api */
  register(api) {
    api.on("before_tool_call", async (/** @type {object} */ event, /** @type {object} */ ctx) => {
      const reply = await ask("before_tool_call", { event, ctx });
      if (reply.decision === "ask") return { requireApproval: { title: "Beam", description: reply.reason } };
      if (reply.decision) return { block: true, blockReason: reply.reason };
    });
    api.on("llm_output", (/** @type {object} */ event, /** @type {object} */ ctx) => tell("llm_output", { event, ctx }));
  },
};

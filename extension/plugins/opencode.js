// Beam's plugin for OpenCode. `beam setup` writes this file, and `beam agent remove opencode` removes it.
import { ask, tell } from "./hook.js";

/** @typedef {(input: {sessionID: string}, output: object) => Promise<void>} Callback */

/** @param {{directory: string}} context The folder in which OpenCode was started. */
export const Beam = async ({ directory }) => {
  /** @type {string[]} */
  let servers = [];
  /**
   * A callback is not told that its call was cancelled, but the session then goes idle.
   * @type {Map<string | undefined, AbortController>}
   */
  const turns = new Map();
  return {
    /**
     * An MCP tool is called SERVER_TOOL, which can only be split by one who knows the servers.
     * @param {{mcp?: object}} config
     */
    config: async (config) => {
      servers = Object.keys(config.mcp ?? {});
    },

    /** @type {Callback} */
    "tool.execute.before": async (input, output) => {
      const turn = turns.get(input.sessionID) ?? new AbortController();
      turns.set(input.sessionID, turn);
      const reply = await ask("tool.execute.before", { directory, servers, input, output }, turn.signal);
      if (reply.decision) throw new Error(reply.reason);
    },

    /** @type {Callback} */
    "tool.execute.after": async (input, output) => {
      const reply = await tell("tool.execute.after", { directory, servers, input, output });
      Object.assign(output, reply.output);
    },

    /** @type {Callback} */
    "chat.message": async (input, output) => {
      const reply = await tell("chat.message", { directory, input, output });
      if (reply.decision) throw new Error(reply.reason);
    },

    /** @param {{event: {type: string, properties: {sessionID?: string, info?: {time?: {completed?: number}}}}}} message */
    event: async ({ event }) => {
      if (event.type === "session.idle") {
        turns.get(event.properties.sessionID)?.abort();
        turns.delete(event.properties.sessionID);
      }
      const replied = event.type === "message.updated" && event.properties.info?.time?.completed;
      if (replied || event.type === "session.created" || event.type === "session.deleted") {
        await tell(event.type, { directory, ...event });
      }
    },
  };
};

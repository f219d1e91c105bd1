import { stacks, words } from "../data.js";

/** @param {string} name */
const builtOn = (name) => stacks.find((stack) => stack.name === name)?.on ?? "";

/**
 * Says whether an app runs what a rule is about.
 * @param {string} app its stack, or "" if that is not known
 * @param {string[]} [targets]
 */
export function fitOf(app, targets = []) {
  if (app === "" || targets.length === 0) return "maybe";
  if (targets.includes(app) || targets.includes(builtOn(app))) return "yes";
  return targets.some((target) => builtOn(target) === app) ? "maybe" : "no";
}

/** Says whether a JavaScript app is asked for a page that only other software has. @param {string} app @param {string} target */
export function isOtherStacksPath(app, target) {
  const path = target.split("?", 1)[0].toLowerCase();
  // Through dots or escapes it may lead to one of the app's own routes or files.
  if (fitOf(app, ["node"]) !== "yes" || path.includes("..") || path.includes("%")) return false;
  return path.split("/").some((part) => words.otherFolders.includes(part) || (part.includes(".") && words.otherEndings.includes(part.slice(part.lastIndexOf(".") + 1))));
}

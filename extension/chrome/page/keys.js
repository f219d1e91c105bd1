// The keyboard. Chrome does nothing about a key event that a script made, so each key's default action is done here.

/** @type {Record<string, number>} */
const keyCodes = {
  Backspace: 8, Tab: 9, Enter: 13, Escape: 27, PageUp: 33, PageDown: 34, End: 35, Home: 36, ArrowLeft: 37, ArrowUp: 38, ArrowRight: 39, ArrowDown: 40, Delete: 46,
  ...Object.fromEntries(Array.from({ length: 12 }, (_, i) => [`F${i + 1}`, 112 + i])),
};
/** @type {Record<string, string>} */
const keyAliases = { esc: "Escape", return: "Enter", space: " ", del: "Delete", up: "ArrowUp", down: "ArrowDown", left: "ArrowLeft", right: "ArrowRight" };
/** @type {Record<string, string>} */
const modifierFlags = { control: "ctrlKey", ctrl: "ctrlKey", shift: "shiftKey", alt: "altKey", option: "altKey", meta: "metaKey", cmd: "metaKey", command: "metaKey" };

/** @param {string} combination As in Control+Shift+k. @returns {KeyboardEventInit} */
function parseStroke(combination) {
  const modifiers = combination.split(/\+(?!$)/);
  const given = modifiers.pop() ?? "";
  const lower = given.toLowerCase();
  const key = [...given].length === 1 ? given : keyAliases[lower] ?? Object.keys(keyCodes).find((name) => name.toLowerCase() === lower);
  const flags = modifiers.map((modifier) => modifierFlags[modifier.toLowerCase()]);
  if (!key || !flags.every(Boolean)) throw new Refusal("bad-key", `${combination} is not a key. Try Enter, Escape, Tab, ArrowDown or Control+a.`);
  const code = key === " " ? "Space" : /^[a-z]$/i.test(key) ? `Key${key.toUpperCase()}` : /^\d$/.test(key) ? `Digit${key}` : key;
  const keyCode = keyCodes[key] ?? key.toUpperCase().charCodeAt(0);
  return { key, code, keyCode, which: keyCode, bubbles: true, cancelable: true, composed: true, ...Object.fromEntries(flags.map((flag) => [flag, true])) };
}

/** Whether the key works the element as a click does. @param {Element} el @param {KeyboardEventInit} stroke */
function activates(el, { key }) {
  if (isToggle(el)) return key === " ";
  return el.matches(controlSelector) && !isField(el) && (key === "Enter" || (key === " " && roleOf(el) !== "link"));
}

/** @param {Element} el @param {KeyboardEventInit} stroke */
function press(el, stroke) {
  moveFocus(el);
  const key = stroke.key ?? "";
  const types = (key === "Enter" || [...key].length === 1) && !stroke.ctrlKey && !stroke.metaKey && !stroke.altKey;
  const charCode = key === "Enter" ? 13 : key.charCodeAt(0);
  const proceeds = el.dispatchEvent(new KeyboardEvent("keydown", stroke)) &&
    (!types || el.dispatchEvent(new KeyboardEvent("keypress", { ...stroke, charCode, keyCode: charCode, which: charCode })));
  if (proceeds) keyDefault(el, stroke, types);
  focusedElement().dispatchEvent(new KeyboardEvent("keyup", stroke));
}

/** @param {Element} el @param {KeyboardEventInit} stroke @param {boolean} types */
function keyDefault(el, stroke, types) {
  const { key } = stroke;
  const edits = isTextBox(el) || isEditable(el);
  // An element that is a button only by its role has its own key handler.
  if (activates(el, stroke)) return el.matches("a, button, input, summary") && activate(el);
  if (key === "Tab") return tabFrom(el, stroke.shiftKey ? -1 : 1);
  if (key === "Escape") return /** @type {HTMLDialogElement | null} */ (document.querySelector("dialog:modal"))?.requestClose();
  if (key === "Enter" && el instanceof HTMLInputElement) return el.form && submitImplicitly(el.form);
  if (!edits) return key?.startsWith("Page") && scrollPage(null, (key === "PageUp" ? -0.9 : 0.9) * innerHeight);
  if ((stroke.ctrlKey || stroke.metaKey) && key === "a") return document.execCommand("selectAll");
  if (key === "Backspace") return edit(el, "deleteContentBackward", "delete");
  if (key === "Delete") return edit(el, "deleteContentForward", "forwardDelete");
  if (key === "Enter") return isEditable(el) && !stroke.shiftKey ? edit(el, "insertParagraph", "insertParagraph") : edit(el, "insertLineBreak", "insertLineBreak");
  if (types) return edit(el, "insertText", "insertText", key);
  const move = { ArrowLeft: ["left", "character"], ArrowRight: ["right", "character"], Home: ["backward", "lineboundary"], End: ["forward", "lineboundary"] }[key ?? ""];
  return move && getSelection()?.modify(stroke.shiftKey ? "extend" : "move", move[0], move[1]);
}

/** @param {HTMLFormElement} form */
function submitImplicitly(form) {
  const button = defaultButton(form);
  if (button) activate(button);
  else requireSubmitted(form, () => HTMLFormElement.prototype.requestSubmit.call(form));
}

/** @param {Element} el @param {number} step */
function tabFrom(el, step) {
  const stops = queryDeep(`${controlSelector}, [tabindex]`)
    .filter((stop) => stop === el || (stop instanceof HTMLElement && (stop.tabIndex >= 0 || isEditable(stop)) && !isDisabled(stop) && stop.checkVisibility()));
  const next = stops.at((stops.indexOf(el) + step) % stops.length);
  if (next) moveFocus(next);
}

/** Some editors make each change themselves, when beforeinput announces it. @param {Element} el @param {string} inputType @param {string} command @param {string} [data] */
function edit(el, inputType, command, data) {
  if (el.dispatchEvent(new InputEvent("beforeinput", { inputType, data, bubbles: true, cancelable: true, composed: true }))) document.execCommand(command, false, data);
}

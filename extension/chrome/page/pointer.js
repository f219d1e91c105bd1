// The mouse, and the focus.

/** @param {Element} el */
function requireUsable(el) {
  if (isDisabled(enclosing(el, controlSelector) ?? el)) throw new Refusal("disabled", `"${nameOf(el)}" is disabled.`);
  if (enclosing(el, "[inert]") || (document.querySelector("dialog:modal") && !enclosing(el, "dialog:modal"))) {
    throw new Refusal("covered", `"${nameOf(el)}" is behind a dialog. Deal with that first.`);
  }
}

/** @param {Element} el @param {string} type @param {MouseEventInit} [more] @returns {boolean} Whether the page left the default action alone. */
function mouse(el, type, more) {
  const box = el.getBoundingClientRect();
  const spreads = !/enter|leave/.test(type);
  const init = { bubbles: spreads, cancelable: spreads, composed: spreads, view: window, clientX: box.x + box.width / 2, clientY: box.y + box.height / 2, ...more };
  const isPointer = type.startsWith("pointer") || type === "click";
  return el.dispatchEvent(isPointer ? new PointerEvent(type, { ...init, pointerId: 1, pointerType: "mouse", isPrimary: true }) : new MouseEvent(type, init));
}

/** @type {{over: Element | null}} */
const pointer = { over: null };

/** @param {Element | null} el */
function lineage(el) {
  const line = [];
  for (; el; el = drawnParent(el)) line.push(el);
  return line;
}

/** @param {Element} el */
function hover(el) {
  if (isShown(el)) el.scrollIntoView({ block: "nearest", inline: "nearest", behavior: "instant" });
  const last = pointer.over?.isConnected ? pointer.over : null;
  const [from, to] = [lineage(last), lineage(el)];
  pointer.over = el;
  for (const device of ["pointer", "mouse"]) {
    if (last && last !== el) mouse(last, `${device}out`, { relatedTarget: el });
    for (const left of from) if (!to.includes(left)) mouse(left, `${device}leave`);
    mouse(el, `${device}over`, { relatedTarget: last === el ? null : last });
    for (const entered of to.toReversed()) if (!from.includes(entered)) mouse(entered, `${device}enter`);
    mouse(el, `${device}move`);
  }
}

/** @param {Element} el @param {"focus" | "blur"} type */
function announceFocus(el, type) {
  el.dispatchEvent(new FocusEvent(type, { composed: true }));
  el.dispatchEvent(new FocusEvent(type === "focus" ? "focusin" : "focusout", { bubbles: true, composed: true }));
}

/** In a window without the focus, Chrome moves it between elements but fires no events. @param {Element} el */
function moveFocus(el) {
  const last = focusedElement();
  if (last === el || !(el instanceof HTMLElement)) return;
  let announced = false;
  const hear = () => { announced = true; };
  el.addEventListener("focus", hear);
  el.focus({ preventScroll: true });
  el.removeEventListener("focus", hear);
  if (announced || focusedElement() !== el) return;
  if (last !== document.body) announceFocus(last, "blur");
  announceFocus(el, "focus");
}

/** @param {Element} el */
function click(el) {
  hover(el);
  mouse(el, "pointerdown", { buttons: 1 });
  if (mouse(el, "mousedown", { buttons: 1, detail: 1 })) moveFocus(enclosing(el, `${controlSelector}, [tabindex]`) ?? el);
  mouse(el, "pointerup");
  mouse(el, "mouseup", { detail: 1 });
  activate(el);
}

/** @param {Element} el */
function activate(el) {
  const link = enclosing(el, "a[href]");
  // The extension's own policy forbids the page's javascript: links when it is the one that clicks.
  if (link instanceof HTMLAnchorElement && link.protocol === "javascript:" && askShim("click", null, el)) return;
  const opensTab = (/** @type {Event} */ event) => {
    if (event.defaultPrevented || !(link instanceof HTMLAnchorElement) || link.target !== "_blank" || !/^https?:$/.test(link.protocol)) return;
    event.preventDefault();
    aftermath.popup = link.href;
  };
  addEventListener("click", opensTab);
  const button = enclosing(el, "button, input") ?? /** @type {HTMLLabelElement | null} */ (enclosing(el, "label"))?.control;
  const form = button?.hasAttribute("formnovalidate") === false ? formSubmittedBy(button) : null;
  try {
    requireSubmitted(form, () => mouse(el, "click", { detail: 1 }));
  } finally {
    removeEventListener("click", opensTab);
  }
}

/**
 * Fails if the browser's own checks keep a form from being submitted, of which it tells only in a bubble.
 * @param {HTMLFormElement | null} form @param {() => unknown} submit It returns false if the page's script took over.
 */
function requireSubmitted(form, submit) {
  let submitted = false;
  const [root, hear] = [form?.getRootNode(), () => { submitted = true; }];
  root?.addEventListener("submit", hear, true);
  const byBrowser = submit() !== false;
  root?.removeEventListener("submit", hear, true);
  if (!form || submitted || !byBrowser) return;
  const faults = elementsOf(form).filter(objectionTo).map((el) => `"${nameOf(el)}": ${objectionTo(el)}`);
  if (faults.length) throw new Refusal("invalid", `The browser did not submit the form. ${faults.slice(0, 5).join(" ")}`);
}

/** What the browser would say of a field when its form is submitted, or "". Its words may quote the value. @param {Element} el */
function objectionTo(el) {
  const { form, willValidate, validity, validationMessage } = /** @type {HTMLInputElement} */ (el);
  if (!form || !willValidate || validity.valid || form.hasAttribute("novalidate")) return "";
  return isSecret(el) && !validity.valueMissing ? "Its value is not valid." : validationMessage;
}

/** What scrolls when the wheel is turned: the page, or else the largest pane in it. */
function mainScroller() {
  const page = document.scrollingElement ?? document.documentElement;
  if (page.scrollHeight > page.clientHeight + 1) return page;
  return queryDeep("*").filter(scrolls).sort((a, b) => b.clientHeight * b.clientWidth - a.clientHeight * a.clientWidth)[0] ?? page;
}

/** @param {Element} el */
function scrolls(el) {
  return el.scrollHeight > el.clientHeight + 1 && /auto|scroll/.test(styleOf(el).overflowY);
}

/** @param {Element | null} el @param {number} [by] @returns {[string, string][]} */
function scrollPage(el, by) {
  const pane = lineage(el).find((each) => each !== document.body && scrolls(each)) ?? mainScroller();
  if (el && !by) el.scrollIntoView({ block: "center", behavior: "instant" });
  else pane.scrollBy({ top: by || pane.clientHeight * 0.9, behavior: "instant" });
  // A covered window draws no frames, and so fires no scroll events.
  if (document.hidden) (pane === document.scrollingElement ? document : pane).dispatchEvent(new Event("scroll", { bubbles: pane === document.scrollingElement }));
  return [["scroll", `${Math.round(pane.scrollTop)} of ${pane.scrollHeight - pane.clientHeight}`]];
}

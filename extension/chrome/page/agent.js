// The page agent's entry: the closed set of things that the worker can ask of a document.

/** @param {Question} question */
function requireTime({ deadline = Infinity }) {
  if (Date.now() > deadline) throw new Refusal("timeout", "The page was too slow, so Beam stopped.");
}

/** The places of the frames that can be seen. TinyMCE's own is left out, since its field stands for it. @param {Element[]} scopes */
function shownFramesIn(scopes) {
  const frames = window.length ? scopes.flatMap((scope) => [scope, ...scope.querySelectorAll("iframe, frame")]) : [];
  return frames.flatMap((el) => {
    const content = /** @type {HTMLIFrameElement} */ (el).contentWindow;
    const field = attr(el, "id").endsWith("_ifr") && document.getElementById(el.id.slice(0, -4));
    return el.matches("iframe, frame") && content && isShown(el) && !(field && editorOf(field)) ? [placeOf(content)] : [];
  });
}

/** @param {(scopes: Element[], limit: number, question: Question) => Partial<Answer>} read */
function reader(read) {
  return (/** @type {Question} */ question) => {
    const found = question.sel ? findAll(question.sel) : [document.body ?? document.documentElement];
    const within = new Set(found);
    const scopes = found.filter((el) => !lineage(drawnParent(el)).some((around) => within.has(around)));
    return { ...read(scopes, question.limit || Infinity, question), shownFrames: shownFramesIn(scopes), commits: holds.map((hold) => hold.commit) };
  };
}

/**
 * Works a control, unless that would commit something that has not been approved.
 * @param {Element} el @param {Prospect | null} prospect @param {Question} question @param {() => unknown} act @param {Change[]} [coming]
 * @returns {Partial<Answer>}
 */
function gated(el, prospect, question, act, coming) {
  const node = describe(el);
  const commit = prospect && awaitingApproval(prospect, question, coming);
  if (commit) return { commits: [commit] };
  requireTime(question);
  spendApprovals(question);
  /** @type {Cause} */
  const cause = { label: el === document.body ? question.key ?? "" : labelOf(el), approved: prospect?.kind ?? false, viewing: isViewing(el) };
  const restoreBaselines = prospect && prospect.kind !== "upload" ? resetBaselines() : null;
  beginCause(cause);
  try {
    act();
  } catch (error) {
    restoreBaselines?.();
    throw error;
  }
  return { node, cause };
}

/** @param {string} target @param {boolean} forWriting */
function rankOf(target, forWriting) {
  try {
    return matchTarget(target, forWriting).rank;
  } catch (error) {
    if (error instanceof Refusal) return -1;
    throw error;
  }
}

/** A name may fit a link in a closed menu by chance, and following that would lose what has been written. @param {Element} el @param {Question} question */
function requireMeant(el, { target = "", elsewhere = [] }) {
  if (target.startsWith("@") || !(el instanceof HTMLAnchorElement) || presenceOf(el) !== "gone" || !describe(el).href) return;
  if (elsewhere.length || changedFields().length) {
    throw new Refusal("ambiguous", `${target} matches only a hidden link, which would leave unsaved changes behind. If that is meant, use its ref:`, [describe(el)]);
  }
}

/** Whether the document neither is a frame nor has one. Those in shadow roots are not counted among a window's. */
function isAlone() {
  return window === top && window.length === 0 && queryDeep("iframe, frame, object, embed").length === 0;
}

/** @param {Question} question */
function beginOperation({ dry, dialog }) {
  entries.length = 0;
  if (dry) return;
  takeOver(dialog);
  beginCause({ label: "", approved: false, viewing: false });
}

/** What has come of the last operation so far. @param {Question} question @returns {Promise<Partial<Answer>>} */
async function statusNow({ longestTimer }) {
  for (let turn = 0; turn < 3; turn++) await nextTask();
  const { leaving, popup } = aftermath;
  aftermath.popup = "";
  return { busy: askShim("busy", longestTimer) ?? undefined, leaving, popup, commits: holds.map((hold) => hold.commit), changes: entries.map((entry) => entry.readBack()) };
}

/** @param {number} steps */
function traverse(steps) {
  history.go(steps);
  return {};
}

/** @type {Record<string, (question: Question) => Partial<Answer> | Promise<Partial<Answer>>>} */
const operations = {
  snap: reader((scopes, limit, { hidden }) => readSnap(scopes, limit, Boolean(hidden))),
  outline: reader((scopes, limit, { depth }) => readOutline(scopes, limit, depth || Infinity)),
  fields: reader((scopes, limit, { hidden }) => readFields(scopes, limit, Boolean(hidden))),
  text: reader((scopes, limit) => readText(scopes, limit)),
  html: reader((scopes, limit, { hidden }) => readHTML(scopes, limit, Boolean(hidden))),
  frames: reader(() => ({})),

  info: () => ({
    facts: [
      ["state", document.readyState],
      ["visibility", document.visibilityState],
      ["viewport", `${innerWidth}x${innerHeight}`],
      ["scroll", `${Math.round(scrollY)} of ${Math.max(0, document.documentElement.scrollHeight - innerHeight)}`],
      ["forms", String(document.forms.length)],
      ["frames", String(window.length)],
    ],
  }),

  /** Whether a page that has loaded is still being drawn by its scripts. */
  progress: () => ({
    size: document.getElementsByTagName("*").length,
    found: readText([document.documentElement], 0).text !== "" || queryDeep(`${controlSelector}, img, canvas, iframe`).some(isShown) || !document.scripts.length,
    busy: askShim("loading") ? "request" : undefined,
  }),

  wait({ sel, text }) {
    const scopes = sel ? matchTarget(sel).elements.filter(isOffered) : [document.documentElement];
    return { found: text ? plainName(readText(scopes, Infinity).text).includes(plainName(text)) : scopes.length > 0 };
  },

  /** Every frame is asked this before one of them acts. */
  locate(question) {
    beginOperation(question);
    const alone = isAlone();
    return {
      ranks: (question.targets ?? []).map((target) => (alone ? 0 : rankOf(target, Boolean(question.values)))),
      focused: !focusedElement().matches("html, iframe, frame, body:not([contenteditable])"),
      changes: alone ? [] : changedFields(),
      shownFrames: shownFramesIn([document.documentElement]),
    };
  },

  click(question) {
    const el = findOne(question.target ?? "");
    requireUsable(el);
    requireMeant(el, question);
    return gated(el, foreseeClick(el), question, () => click(el));
  },

  hover(question) {
    const el = findOne(question.target ?? "");
    return gated(el, null, question, () => hover(el));
  },

  press(question) {
    const stroke = parseStroke(question.key ?? "");
    const el = question.target ? findOne(question.target) : focusedElement();
    if (question.target) requireUsable(el);
    return gated(el, foreseeKey(el, stroke), question, () => press(el, stroke));
  },

  upload(question) {
    const { file = { name: "", type: "" } } = question;
    const el = findOne(question.target ?? "");
    const field = fileFieldNear(el);
    requireUsable(field ?? el);
    if (field) requireAccepted(field, file);
    const notes = field ? [] : ["There is no file field there, so the file was dropped on it. Check that the page took it."];
    return { notes, ...gated(el, { kind: "upload", control: el }, question, () => upload(el, field, file), [{ name: nameOf(el) || "File", old: "", new: file.name }]) };
  },

  scroll: ({ sel, by }) => ({ facts: scrollPage(sel ? findAll(sel)[0] : null, by) }),
  set: setFields,
  fill: setFields,
  select: setFields,
  check: setFields,

  /** In a cleared page without frames, a write and its first status take one question. Any other page does nothing. */
  async writeAlone(question) {
    if (!question.cleared?.includes(frameOrigin()) || !isAlone()) return {};
    beginOperation(question);
    const written = await setFields({ ...question, op: question.write ?? "" });
    // A page that is leaving might not live to tell its status.
    if (written.commits || question.dry || aftermath.leaving) return { ...written, found: true };
    return { ...await statusNow(question), found: true, isStatus: true };
  },

  /** Another frame has acted or written. Its message to this one may have come first. */
  follow({ cause, elsewhere = [] }) {
    for (const change of elsewhere) writtenElsewhere.set(change.ref, { ...change, old: writtenElsewhere.get(change.ref)?.old ?? change.old });
    if (!cause) return {};
    if (cause.approved) resetBaselines();
    askShim("cause", cause);
    settleHolds(holds.filter((hold) => aftermath.holds.includes(hold) && covers(cause.approved, hold.commit.kind)), () => true);
    return {};
  },

  release({ approved = [] }) {
    const found = holds.some((hold) => approved.includes(hold.commit.token));
    release(approved);
    return { found };
  },

  status: statusNow,

  async veil({ on }) {
    veilSecrets(Boolean(on));
    if (on && window === top && !document.hidden) await new Promise((resolve) => requestAnimationFrame(() => requestAnimationFrame(resolve)));
    return { visible: !document.hidden, shownFrames: shownFramesIn([document.documentElement]) };
  },

  back: () => traverse(-1),
  forward: () => traverse(1),

  /** A session has taken the tab up again. */
  resume() {
    takeOver(undefined);
    return {};
  },

  /** The session has let go of the tab. */
  leave() {
    handOver();
    return {};
  },
};

/** The fields of an answer that carry the page's words. */
const spokenKeys = new Set(["name", "value", "text", "old", "new", "label", "message", "error", "href", "action", "question", "title", "field"]);

globalThis.beamAnswer = async (json) => {
  /** @type {Question} */
  const question = JSON.parse(json);
  refCounter.next = Math.max(refCounter.next, question.firstRef ?? 0);
  forgetLayout();
  noteSecretFields();
  /** @type {Partial<Answer>} */
  let answer;
  try {
    requireTime(question);
    answer = await operations[question.op](question);
  } catch (error) {
    answer = { error: error instanceof Refusal ? { code: error.code, message: error.message, choices: error.choices } : { code: "internal", message: `The page agent failed: ${error}` } };
  }
  forgetLayout();
  const frame = { url: location.href, origin: frameOrigin(), title: document.title, place: placeOf(window), hasArea: innerWidth > 1 && innerHeight > 1 };
  return JSON.stringify({ ...answer, ...frame, nextRef: refCounter.next, secrets: [...knownSecrets], dialogs: question.op === "resume" ? [] : dialogs.splice(0) },
    (key, value) => (typeof value === "string" && spokenKeys.has(key) ? scrub(value).toWellFormed() : value));
};

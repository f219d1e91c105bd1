// The first phase of the gate: saying what would be committed, and honouring an approval for exactly that.

/** What each field that Beam wrote was called and held before, or when it was last committed. @type {Map<Element, {name: string, value: string}>} */
const baselines = new Map();
/** What Beam has written in the tab's other frames since the last commit, by ref. @type {Map<string | undefined, Change>} */
const writtenElsewhere = new Map();
/** @type {Map<string, {control: Element, terms: string}>} */
const offers = new Map();

/** The fields of a form that have changed. Without a form, those that Beam has written. @param {HTMLFormElement} [form] */
function changedFields(form) {
  const written = [...baselines.keys()].filter((el) => !form || form.contains(el) || !el.isConnected);
  const fields = new Set([...(form ? elementsOf(form).filter(isField) : []), ...written]);
  return [...fields].flatMap((el) => {
    const before = baselines.get(el);
    const [old, now] = [before?.value ?? defaultIn(el), pastes.get(el) ?? (el.isConnected ? valueIn(el) : null)];
    return now === null || old === now ? [] : [{ ...changeOf(el, old, now), name: before?.name ?? nameOf(el) }];
  });
}

/** What Beam has written and nobody has agreed to save, unmasked. A search is not meant to be saved. */
function unsavedValues() {
  const here = [...baselines].filter(([el]) => !isViewing(el)).map(([el, before]) => ({ old: before.value, new: pastes.get(el) ?? valueIn(el) }));
  return [...here, ...writtenElsewhere.values()].filter((change) => change.old !== change.new);
}

/** Whether a request holds the words that were added to a field. @param {PageRequest} request @param {{old: string, new: string}} change */
function carries({ body }, change) {
  const added = (change.new.slice(-maxValue).match(/[\p{L}\p{N}]{3,}/gu) ?? []).filter((word) => !change.old.includes(word)).slice(0, 5);
  return added.length > 0 && added.every((word) => body.includes(word) || body.includes(encodeURIComponent(word)));
}

/** What is changed from now on is changed since this commit. Returns the way back, for a commit that did not happen. */
function resetBaselines() {
  const restores = [baselines, pastes, writtenElsewhere].map((/** @type {Map<unknown, unknown>} */ map) => {
    const before = [...map];
    return () => before.forEach(([key, value]) => map.set(key, value));
  });
  pastes.clear();
  writtenElsewhere.clear();
  for (const el of baselines.keys()) {
    if (el.isConnected) baselines.set(el, { name: nameOf(el), value: valueIn(el) });
    else baselines.delete(el);
  }
  return () => restores.forEach((restore) => restore());
}

/** @param {Element} control */
function labelOf(control) {
  const row = isField(control) || kindOfLabel(nameOf(control)) !== "delete" ? "" : rowName(control);
  return nameOf(control) + (row && ` (${row})`);
}

/**
 * Returns the commit to ask about, or null if the question carries an approval for this control and these values.
 * @param {Prospect} prospect @param {Question} question
 * @param {Change[]} [coming] What the operation itself would change.
 * @returns {Commit | null}
 */
function awaitingApproval({ kind, control, form, method, action }, question, coming = []) {
  const changes = [...(kind === "upload" && !form ? [] : [...changedFields(form), ...(question.elsewhere ?? [])]), ...coming];
  const commit = { kind, origin: frameOrigin(), label: labelOf(control), method, action, changes };
  // The changes are masked and leave out hidden fields, so the values themselves are part of the terms.
  const values = [...(form ? elementsOf(form) : []), ...baselines.keys()].filter(isField).map((el) => [attr(el, "name"), attr(el, "value"), valueIn(el)]);
  const terms = JSON.stringify([kind, method, action, changes, values, identityOf(control), contextOf(control, 3), question.op, question.values, question.file, question.key]);
  for (const token of question.approved ?? []) {
    const offer = offers.get(token);
    if (offer?.control === control && offer.terms === terms) return null;
  }
  const token = newToken();
  offers.set(token, { control, terms });
  return { token, ...commit };
}

/** An approval is good once. @param {Question} question */
function spendApprovals(question) {
  for (const token of question.approved ?? []) offers.delete(token);
}

// set, and with one value fill, select and check.

/** One value on its way into one field. */
class Entry {
  /** @type {Element | null} */
  el = null;
  /** @type {Writing | null} */
  writing = null;
  ref = "";
  name = "";
  old = "";
  viewing = false;
  secret = false;
  /** @type {Refusal | null} */
  refusal = null;

  /** @param {Assignment} assignment @param {Question} question */
  constructor(assignment, question) {
    this.assignment = assignment;
    this.question = question;
    this.plan();
  }

  plan() {
    [this.writing, this.refusal] = [null, null];
    try {
      const { el, value } = findField(this.assignment.target, this.assignment.value);
      [this.el, this.ref, this.name, this.old, this.secret] = [el, refFor(el), nameOf(el), valueIn(el), isSecret(el)];
      if (this.question.op === "check" && !isToggle(el)) throw new Refusal("unwritable", "it is not a checkbox. Use beam fill");
      if (this.question.secretFor && !(el instanceof HTMLInputElement && isTextBox(el))) throw new Refusal("unwritable", "a saved secret goes only into a one-line field");
      if (this.question.secretFor) this.secret = Boolean(secretFields.add(el));
      this.viewing = isViewing(el);
      this.writing = planWrite(el, value);
    } catch (error) {
      this.refuse(error);
    }
  }

  /** @param {unknown} error */
  refuse(error) {
    if (!(error instanceof Refusal)) throw error;
    this.refusal = error;
  }

  /** @param {Cause["approved"]} approved @param {boolean} isLast */
  async write(approved, isLast) {
    // An earlier value may have revealed this field, replaced it, or given it other options.
    if (this.refusal || !this.el?.isConnected || this.writing?.isCurrent?.() === false) this.plan();
    if (!this.el || !this.writing) return;
    if (!baselines.has(this.el)) baselines.set(this.el, { name: this.name, value: this.old });
    if (this.secret) noteSecret(this.el, this.writing.expected);
    beginCause({ label: this.name, approved, viewing: this.viewing });
    try {
      await this.writing.write(isLast);
    } catch (error) {
      this.refuse(error);
    }
  }

  /** What the field would hold. @returns {Change} */
  preview() {
    return this.report(this.writing?.expected ?? this.old, this.refusal?.message);
  }

  /** What the field does hold. @returns {Change} */
  readBack() {
    if (!this.el || !this.writing || this.refusal) return this.report(this.old, this.refusal?.message);
    const { expected, read, accepts = (/** @type {string} */ now) => now === expected } = this.writing;
    const now = read ? read() : valueIn(this.successor(this.el));
    // A field that is left empty may be filled later, and a script's own objection may depend on other fields.
    const { validity } = /** @type {HTMLInputElement} */ (this.el);
    const objection = validity && !validity.valueMissing && !validity.customError && objectionTo(this.el);
    if (accepts(now)) return this.report(now, objection ? `the form will not take it. ${objection}` : undefined);
    return this.report(now, now === this.old ? "the page put the old value back" : expected.startsWith(now) ? "the page cut the value" : "the page changed the value");
  }

  /** The field that a page has drawn in the place of one that it removed. @param {Element} el */
  successor(el) {
    const twins = el.isConnected ? [] : queryDeep(fieldSelector).filter((other) =>
      ["id", "name", "type"].every((name) => attr(other, name) === attr(el, name)) && nameOf(other) === this.name);
    return twins.length === 1 ? twins[0] : el;
  }

  /** @param {string} now @param {string} [error] @returns {Change} */
  report(now, error) {
    const [old, written] = [this.old, now].map((value) => (this.secret ? standIn(value) : value.slice(0, maxValue)));
    return { old, new: written, masked: this.secret, target: this.assignment.target, ref: this.ref, name: this.name, error };
  }
}

/** Those of the operation under way, which are read back when the page has settled. @type {Entry[]} */
const entries = [];

/** @param {Question} question @returns {Promise<Partial<Answer>>} */
async function setFields(question) {
  if (question.secretFor && question.secretFor !== self.origin) {
    throw new Refusal("wrong-site", `The secret was saved for ${question.secretFor}, and this field is on ${self.origin}.`);
  }
  const planned = (question.values ?? []).map((assignment) => new Entry(assignment, question));
  const [first] = planned;
  if (question.op !== "set" && !first.el) throw first.refusal;
  if (question.dry) return { changes: planned.map((entry) => entry.preview()) };

  const prospects = planned.map(({ el, writing, old }) => el && writing && writing.expected !== old && foreseeChange(el));
  const commits = prospects.flatMap((prospect, i) => (prospect && awaitingApproval(prospect, question, planned.slice(0, i + 1).map((entry) => entry.preview()))) || []);
  if (commits.length) return { commits };
  spendApprovals(question);
  for (const [i, entry] of planned.entries()) {
    if (i > 0) await nextTask();
    requireTime(question);
    await entry.write((prospects[i] || null)?.kind ?? false, i === planned.length - 1);
    entries.push(entry);
  }
  forgetLayout();
  return { changes: planned.map((entry) => entry.readBack()) };
}

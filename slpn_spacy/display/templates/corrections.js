// What the person has done to the queue. Each change makes a new state, so undo is a step back.

const UNKNOWN = "UNKNOWN?";

class Corrections {
  constructor(queue, onChange) {
    this.queue = queue;
    this.onChange = onChange;
    this.key = `slpn-review-${queue.id}`;
    this.history = [];
    this.load();
  }

  load() {
    this.state = { passages: {}, labels: this.queue.labels, groups: {}, current: 0 };
    try {
      Object.assign(this.state, JSON.parse(localStorage.getItem(this.key)));
      this.kept = true;
    } catch {
      this.kept = false;
    }
    this.history.length = 0;
  }

  spans(index) {
    return (this.state.passages[index] ?? this.queue.passages[index]).spans;
  }

  isChecked(index) {
    return this.state.passages[index]?.checked ?? false;
  }

  /** Whether it has changes that Save would leave out. */
  isEdited(index) {
    const [now, first] = [this.spans(index), this.queue.passages[index].spans];
    return !this.isChecked(index) && now !== first && JSON.stringify(now) !== JSON.stringify(first);
  }

  /** The passages to check. A group's example joins them once the group is named. */
  listed() {
    const { passages, length } = this.queue;
    return [...passages.keys()].filter((index) => index < length || index in this.state.passages);
  }

  /** The first unchecked passage from `start` on, or else from the top. */
  firstOpen(start) {
    const open = this.listed().filter((index) => !this.isChecked(index));
    return open.find((index) => index >= start) ?? open[0];
  }

  setChecked(index, checked) {
    this.#commit({ [index]: { spans: this.spans(index), checked } }, { current: index });
  }

  /** Put a span in place of all that it overlaps. With no label, only remove those. */
  put(index, span, replaced = span) {
    const others = this.spans(index).filter((other) => !overlap(other, replaced));
    const passage = { spans: placed(others, span), checked: this.isChecked(index) };
    this.#commit({ [index]: passage }, { current: index, labels: this.#labelsWith(span.label) });
  }

  addLabel(label) {
    this.#commit({}, { labels: this.#labelsWith(label) });
  }

  /** Label the phrases wherever nobody has decided otherwise. With no label, dismiss them. */
  nameGroup(group, phrases, label) {
    const listed = new Set(this.listed());
    const changed = {};
    let count = 0;
    for (const [index, { unknown }] of this.queue.passages.entries()) {
      if (!label && !listed.has(index)) continue;
      const checked = this.isChecked(index);
      const isOpen = (span) =>
        span.label === UNKNOWN || (!checked && (span.group === group || (label && !span.own)));
      let spans = this.spans(index);
      for (const { start, end } of unknown.filter(({ phrase }) => phrases.has(phrase))) {
        const under = spans.filter((span) => overlap(span, { start, end }));
        if (!under.some(isOpen) || (label && !under.every(isOpen))) continue;
        const others = spans.filter((span) => !(under.includes(span) && isOpen(span)));
        spans = label ? placed(others, { start, end, label, group }) : others;
        changed[index] = { spans, checked };
        count += 1;
      }
    }
    const groups = { ...this.state.groups, [group]: label };
    this.#commit(changed, { groups, labels: this.#labelsWith(label) });
    return count;
  }

  /** Whether there was a step to take back. */
  undo() {
    const state = this.history.pop();
    if (state) this.#enter(state);
    return Boolean(state);
  }

  /** The checked passages. Their context, and spans left unknown, count as unannotated. */
  rows() {
    const checked = this.listed().filter((index) => this.isChecked(index));
    return checked.map((index) => {
      const { text, focus, document } = this.queue.passages[index];
      const spans = this.spans(index).map(({ start, end, label }) => ({ start, end, label }));
      const unannotated = [];
      let continues = false;
      for (const word of words(text, [focus, ...spans], false)) {
        const span = spans.find((other) => overlap(other, word));
        const open = span ? span.label === UNKNOWN : !within(word, focus);
        if (open && continues) unannotated.at(-1)[1] = word.end;
        else if (open) unannotated.push([word.start, word.end]);
        continues = open;
      }
      const row = { text, spans: spans.filter(({ label }) => label !== UNKNOWN), document };
      return unannotated.length ? { ...row, unannotated } : row;
    });
  }

  #labelsWith(label) {
    const { labels } = this.state;
    return !label || label === UNKNOWN || labels.includes(label) ? labels : [...labels, label];
  }

  #commit(passages, rest) {
    this.history.push({ ...this.state, current: rest.current ?? this.state.current });
    this.#enter({ ...this.state, ...rest, passages: { ...this.state.passages, ...passages } });
  }

  #enter(state) {
    const before = this.state.passages;
    this.state = state;
    try {
      localStorage.setItem(this.key, JSON.stringify(state));
      this.kept = true;
    } catch {
      this.kept = false;
    }
    const indices = Object.keys({ ...before, ...state.passages }).map(Number);
    this.onChange(indices.filter((index) => before[index] !== state.passages[index]));
  }
}

function placed(spans, { start, end, label, group }) {
  const others = spans.filter((other) => !overlap(other, { start, end }));
  return label ? [...others, { start, end, label, group, own: true }].sort(byStart) : others;
}

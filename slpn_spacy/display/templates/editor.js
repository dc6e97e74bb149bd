// The current passage and selection, and what each action does to them.

const byId = (id) => document.getElementById(id);
const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;

class Editor {
  constructor(queue) {
    this.passages = queue.passages;
    this.corrections = new Corrections(queue, (changed) => this.draw(changed));
    this.cards = this.passages.map((_, index) => {
      const card = element("article", "card passage");
      card.dataset.index = index;
      card.tabIndex = -1;
      return card;
    });
    byId("passages").append(...this.cards);
    this.byLetter = false;
    this.selection = null;
    this.current = this.corrections.firstOpen(this.corrections.state.current) ?? 0;
    this.draw(this.passages.keys());
    this.visit(this.current, Object.keys(this.corrections.state.passages).length > 0);
  }

  get spans() {
    return this.corrections.spans(this.current);
  }

  get selectedSpan() {
    return this.spans.find((span) => this.selection && sameRange(span, this.selection));
  }

  words(index = this.current) {
    const { text, focus, suggestions } = this.passages[index];
    const ranges = [focus, ...suggestions, ...this.corrections.spans(index)];
    if (index === this.current && this.selection) ranges.push(this.selection);
    return words(text, ranges, this.byLetter && index === this.current);
  }

  draw(indices) {
    const { corrections } = this;
    const { labels, groups } = corrections.state;
    const listed = corrections.listed();
    const shown = new Set(listed);
    for (const index of indices) {
      const card = this.cards[index];
      card.hidden = !shown.has(index);
      card.classList.toggle("current", index === this.current);
      if (card.hidden) continue;
      const spans = corrections.spans(index);
      drawCard(card, this.passages[index], {
        spans,
        labels,
        words: this.words(index),
        number: index + 1,
        checked: corrections.isChecked(index),
        edited: corrections.isEdited(index),
        selection: index === this.current ? this.selection : null,
      });
    }
    const checked = listed.filter((index) => corrections.isChecked(index)).length;
    Object.assign(byId("progress"), { max: listed.length, value: checked });
    byId("count").value = `${checked} of ${listed.length} checked`;
    byId("unkept").hidden = corrections.kept;
    if (labels !== this.drawnLabels) {
      drawLabels(byId("labels"), labels);
      byId("label-names").replaceChildren(...labels.map((label) => new Option(label)));
      this.drawnLabels = labels;
    }
    for (const [group, output] of document.querySelectorAll(".group output").entries()) {
      output.value = group in groups ? `Now: ${groups[group] ?? "no entities"}` : "";
    }
  }

  say(message) {
    byId("message").value = message;
  }

  /** Go to a passage, and select its most doubtful span. */
  visit(index, scroll = true) {
    const last = this.current;
    this.current = this.cards[index].hidden ? 0 : index;
    const { suggestions } = this.passages[this.current];
    const doubt = (span) =>
      span.confidence == null
        ? Number(suggestions.some((other) => overlap(other, span)))
        : 1 - span.confidence;
    this.selection = [...this.spans].sort((a, b) => doubt(b) - doubt(a))[0] ?? null;
    this.draw([last, this.current]);
    this.cards[this.current].focus({ preventScroll: true });
    if (scroll) this.cards[this.current].scrollIntoView({ block: "center" });
  }

  go(step) {
    const listed = this.corrections.listed();
    this.visit(listed[listed.indexOf(this.current) + step] ?? this.current);
  }

  select(range) {
    this.selection = range;
    this.draw([this.current]);
  }

  /** Select the next or the previous span, or word outside a span. */
  walk(step, spansOnly) {
    const { spans, selection } = this;
    const free = this.words().filter((word) => !spans.some((span) => overlap(span, word)));
    const stops = spansOnly ? spans : [...spans, ...free].sort(byStart);
    const { start, end } = this.passages[this.current].focus;
    const next =
      step > 0
        ? stops.find((stop) => stop.start >= (selection?.end ?? start))
        : stops.findLast((stop) => stop.end <= (selection?.start ?? end));
    this.select(next ?? selection);
  }

  stretch(side, step) {
    if (!this.selection) return this.say("Select a span or a word first.");
    const span = this.selectedSpan;
    const range = stretched(this.selection, side, step, this.words());
    if (range && span) this.put({ ...range, label: span.label }, span);
    else if (range) this.select(range);
  }

  label(label) {
    if (this.selection) this.put({ start: this.selection.start, end: this.selection.end, label });
    else this.say("Select a span or a word first.");
  }

  remove() {
    if (this.selection && this.spans.some((span) => overlap(span, this.selection))) {
      this.put({ ...this.selection, label: null });
    } else this.say("Select a span first.");
  }

  take(number) {
    const suggestion = this.passages[this.current].suggestions[number];
    if (suggestion) this.put(suggestion);
  }

  put(span, replaced) {
    this.selection = { start: span.start, end: span.end };
    this.corrections.put(this.current, span, replaced);
  }

  /** Mark the passage as checked, and go on to the next that is not. */
  accept() {
    const { corrections, current } = this;
    if (!corrections.isChecked(current)) corrections.setChecked(current, true);
    const next = corrections.firstOpen(current);
    if (next !== undefined) this.visit(next);
    else this.say("Every passage is checked. Save to download them.");
  }

  toggle() {
    this.corrections.setChecked(this.current, !this.corrections.isChecked(this.current));
  }

  undo() {
    if (this.corrections.undo()) this.visit(this.corrections.state.current);
    else this.say("There is nothing to undo.");
  }

  save(name) {
    const { corrections } = this;
    const rows = corrections.rows();
    if (!rows.length) return this.say("No passage is checked yet, so there is nothing to save.");
    const lines = rows.map((row) => `${JSON.stringify(row)}\n`);
    const href = URL.createObjectURL(new Blob(lines, { type: "application/jsonl" }));
    Object.assign(document.createElement("a"), { href, download: name }).click();
    const left = corrections.listed().filter((index) => corrections.isEdited(index)).length;
    const warning = left ? ` Left out: ${counted(left, "edited passage")} not yet checked.` : "";
    this.say(`Saved ${counted(rows.length, "passage")} as ${name}.${warning}`);
  }
}

// Drawing a passage. Users' text only ever becomes text nodes.

const SUGGESTION_KEYS = [..."qwertyuio"];

function element(tag, className, ...children) {
  const made = document.createElement(tag);
  made.className = className;
  made.append(...children.filter((child) => child !== null));
  return made;
}

function button(className, data, ...children) {
  const made = element("button", className, ...children);
  Object.assign(made.dataset, data);
  return made;
}

function coloured(node, label, labels) {
  node.style.setProperty("--label", labels.indexOf(label));
  return node;
}

const figure = (confidence) => (confidence == null ? "" : confidence.toFixed(2));
const keyHint = (key) => (key ? element("kbd", "", key) : null);
const isMiss = (suggestion, { spans }) =>
  !spans.some((span) => span.label !== UNKNOWN && overlap(span, suggestion));

/** `view` has the passage's `spans` and `words`, `checked`, the `selection` and all `labels`. */
function drawCard(card, passage, view) {
  const characters = [...passage.text];
  const status = view.checked ? "✓ Checked" : view.edited ? "Edited, not checked" : "Check";
  const toggle = button("status", { action: "toggle" }, status);
  toggle.setAttribute("aria-pressed", view.checked);
  const source = element("span", "note", `${view.number}. `, element("bdi", "", passage.origin));
  const notes = passage.notes.map((note) => element("p", "finding", note));
  const suggestions = passage.suggestions.map((_, n) => drawSuggestion(n, characters, passage, view));
  card.classList.toggle("checked", view.checked);
  card.replaceChildren(
    element("header", "", source, toggle),
    drawText(characters, passage, view),
    ...notes,
    element("div", "suggestions", ...suggestions),
  );
}

function drawText(characters, passage, { spans, words, selection, labels }) {
  const text = element("div", "entities");
  const misses = passage.suggestions.filter((suggestion) => isMiss(suggestion, passage));
  let parent = text;
  let at = 0;
  for (const word of words) {
    parent.append(characters.slice(at, word.start).join(""));
    const span = spans.find((other) => overlap(other, word));
    if (span && parent === text) parent = text.appendChild(drawMark(span, selection, labels));
    const node = element("span", "word", characters.slice(word.start, word.end).join(""));
    Object.assign(node.dataset, word);
    if (!span) {
      node.classList.toggle("context", !within(word, passage.focus));
      node.classList.toggle("miss", misses.some((miss) => within(word, miss)));
    }
    const isRange = selection && !(span && sameRange(span, selection));
    node.classList.toggle("selected", Boolean(isRange) && within(word, selection));
    parent.append(node);
    at = word.end;
    if (span && span.end <= at) {
      const score = figure(span.confidence) + (span.needs_review ? " ⚠" : "");
      const label = span.label === UNKNOWN ? "?" : span.label;
      parent.append(element("bdi", "slpn-label", label), element("bdi", "slpn-score", score));
      parent = text;
    }
  }
  return text;
}

function drawMark(span, selection, labels) {
  const mark = coloured(element("mark", "entity"), span.label, labels);
  mark.dir = "auto";
  Object.assign(mark.dataset, { start: span.start, end: span.end });
  mark.classList.toggle("slpn-unknown", span.label === UNKNOWN);
  mark.classList.toggle("slpn-doubtful", Boolean(span.needs_review));
  mark.classList.toggle("selected", Boolean(selection) && sameRange(span, selection));
  return mark;
}

function drawSuggestion(number, characters, passage, { spans, labels }) {
  const suggestion = passage.suggestions[number];
  const { start, end, label, confidence } = suggestion;
  const name = element("bdi", label ? "entity slpn-label" : "slpn-label", label ?? "no entity");
  const made = button(
    "suggestion",
    { action: "take", value: number },
    keyHint(SUGGESTION_KEYS[number]),
    element("span", "note", isMiss(suggestion, passage) ? "add " : "or "),
    element("bdi", "", characters.slice(start, end).join("")),
    coloured(name, label, labels),
    element("bdi", "slpn-score", figure(confidence)),
  );
  made.disabled = label
    ? spans.some((span) => sameRange(span, suggestion) && span.label === label)
    : !spans.some((span) => overlap(span, suggestion));
  return made;
}

function drawLabels(container, labels) {
  container.replaceChildren(
    ...labels.map((label, n) => {
      const hint = keyHint(n < 9 && `${n + 1}`);
      const made = button("entity", { action: "label", value: n }, hint, element("bdi", "", label));
      return coloured(made, label, labels);
    }),
  );
}

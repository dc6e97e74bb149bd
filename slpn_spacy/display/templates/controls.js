// Keys, clicks and forms, each turned into an action of the editor.

const queue = JSON.parse(byId("queue").textContent);
const editor = new Editor(queue);
const { corrections } = editor;

const ACTIONS = {
  accept: () => editor.accept(),
  toggle: () => editor.toggle(),
  remove: () => editor.remove(),
  undo: () => editor.undo(),
  save: () => editor.save(queue.download),
  take: (number) => editor.take(number),
  label: (n) => n < corrections.state.labels.length && editor.label(corrections.state.labels[n]),
  start: (step) => editor.stretch("start", step),
  end: (step) => editor.stretch("end", step),
  letters: () => {
    editor.byLetter = !editor.byLetter;
    byId("letters").setAttribute("aria-pressed", editor.byLetter);
    editor.draw([editor.current]);
  },
};

/** 1 if the right arrow leads on through the current passage, and -1 if it leads back. */
function rightward() {
  const probe = element("div", "", editor.passages[editor.current].text);
  probe.dir = "auto";
  return probe.matches(":dir(rtl)") ? -1 : 1;
}

function toggleSection(id) {
  const section = byId(id);
  if (!section) return;
  section.open = !section.open;
  if (!section.open) return editor.visit(editor.current);
  section.querySelector("summary").focus();
  section.scrollIntoView();
}

const sideways = (step, shift) => (shift ? editor.stretch("end", step) : editor.walk(step, false));

const KEYS = {
  enter: ({ repeat }) => repeat || editor.accept(),
  arrowdown: () => editor.go(1),
  arrowup: () => editor.go(-1),
  j: () => editor.go(1),
  k: () => editor.go(-1),
  arrowright: ({ shiftKey }) => sideways(rightward(), shiftKey),
  arrowleft: ({ shiftKey }) => sideways(-rightward(), shiftKey),
  n: () => editor.walk(1, true),
  p: () => editor.walk(-1, true),
  ",": () => editor.stretch("start", -1),
  ".": () => editor.stretch("start", 1),
  escape: () => editor.select(null),
  delete: ACTIONS.remove,
  backspace: ACTIONS.remove,
  x: ACTIONS.toggle,
  c: ACTIONS.letters,
  z: ACTIONS.undo,
  s: ACTIONS.save,
  l: () => byId("new-label").elements.name.focus(),
  g: () => toggleSection("groups"),
  "?": () => toggleSection("help"),
};
for (const [n, key] of SUGGESTION_KEYS.entries()) KEYS[key] = () => editor.take(n);
for (let n = 0; n < 9; n += 1) KEYS[n + 1] = () => ACTIONS.label(n);

document.addEventListener("keydown", (event) => {
  const key = event.key?.toLowerCase();
  if (event.target.matches("input[type=text]")) {
    if (key === "escape") editor.cards[editor.current].focus();
    return;
  }
  if (key === "enter" && event.target.matches("button, summary, input")) return;
  if (event.altKey || ((event.ctrlKey || event.metaKey) && key !== "z" && key !== "s")) return;
  if (!Object.hasOwn(KEYS, key) || (key === "z" && event.shiftKey)) return;
  event.preventDefault();
  editor.say("");
  KEYS[key](event);
});

// A clicked button takes no focus, so that Enter still accepts the passage.
document.addEventListener("mousedown", (event) => {
  if (event.target.closest("[data-action]")) event.preventDefault();
});

const rangeOf = ({ dataset }) => ({ start: Number(dataset.start), end: Number(dataset.end) });

function hull(ranges) {
  const [starts, ends] = ["start", "end"].map((side) => ranges.map((range) => range[side]));
  return { start: Math.min(...starts), end: Math.max(...ends) };
}

/** The words of a card that the mouse was dragged over. */
function dragged(card) {
  const selection = getSelection();
  if (selection.isCollapsed) return [];
  const range = selection.getRangeAt(0);
  const touched = ({ firstChild: text }) =>
    range.intersectsNode(text) &&
    !(range.endContainer === text && range.endOffset === 0) &&
    !(range.startContainer === text && range.startOffset === text.length);
  return [...card.querySelectorAll(".word")].filter(touched).map(rangeOf);
}

document.addEventListener("click", (event) => {
  const card = event.target.closest(".passage");
  const control = event.target.closest("[data-action]");
  if (!card && !control) return;
  editor.say("");
  const swept = card && !control && !event.shiftKey ? dragged(card) : [];
  const mark = event.target.closest("mark");
  const word = event.target.closest(".word");
  const range = (mark || word) && rangeOf(mark || word);
  const isCurrent = !card || Number(card.dataset.index) === editor.current;
  const onWords = editor.selection && !editor.spans.some((s) => overlap(s, editor.selection));
  const extending = isCurrent && editor.selection && (event.shiftKey || (!mark && onWords));
  if (!isCurrent) editor.visit(Number(card.dataset.index), false);
  if (control) return ACTIONS[control.dataset.action](Number(control.dataset.value));
  if (swept.length) editor.select(hull(swept));
  else if (range && extending && !within(range, editor.selection)) {
    editor.select(hull([editor.selection, range]));
  } else if (isCurrent || range) editor.select(range);
  getSelection().removeAllRanges();
});

/** The label that was typed, in the case that it already has. Null if it cannot be one. */
function typedLabel(form) {
  const typed = form.elements.name.value.trim();
  const { labels } = corrections.state;
  const known = labels.find((label) => label.toLowerCase() === typed.toLowerCase());
  if (known) return labels.includes(typed) ? typed : known;
  if (/^(?!O$|[BI]-)\p{L}[\p{L}\p{M}\p{N} _&/.-]{0,79}$/u.test(typed)) return typed;
  editor.say("A label is a short name that starts with a letter, such as PER, and no tag.");
  return null;
}

document.addEventListener("submit", (event) => {
  event.preventDefault();
  const form = event.target;
  const dismissed = event.submitter?.name === "dismiss";
  const label = dismissed ? null : typedLabel(form);
  if (!label && !dismissed) return;
  form.elements.name.value = "";
  if (form.id === "new-label") {
    if (editor.selection) editor.label(label);
    else corrections.addLabel(label);
    return editor.cards[editor.current].focus();
  }
  const phrases = new Set(new FormData(form).getAll("phrase").map(Number));
  const spans = counted(corrections.nameGroup(Number(form.dataset.group), phrases, label), "span");
  editor.say(label ? `Labelled ${spans}. Check their passages to save them.` : `Dismissed ${spans}.`);
});

// Another tab with the same queue has moved on.
addEventListener("storage", ({ key }) => {
  if (key !== corrections.key) return;
  corrections.load();
  editor.draw(queue.passages.keys());
});

addEventListener("beforeunload", (event) => {
  if (!corrections.kept && corrections.history.length) event.preventDefault();
});

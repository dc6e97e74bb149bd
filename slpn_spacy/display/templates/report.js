// Filters each model's examples of errors, by the form above them or by a count in a table.

const PAGE = 10;

for (const section of document.querySelectorAll(".examples")) {
  const [form, output, more] = ["form", "output", "button"].map((tag) => section.querySelector(tag));
  const counts = JSON.parse(section.dataset.counts);
  const cards = [...section.querySelectorAll(".mistake")];
  const filters = new Map(cards.map((card) => [card, JSON.parse(card.dataset.filters)]));
  let shown = 0;

  const show = (most) => {
    const choices = [...new FormData(form)].filter(([, value]) => value);
    const passes = (error) => choices.every(([name, value]) => error[name] === value);
    const matching = cards.filter((card) => passes(filters.get(card)));
    const visible = new Set(matching.slice(0, most));
    for (const card of cards) card.hidden = !visible.has(card);
    const total = counts.filter(passes).reduce((sum, { count }) => sum + count, 0);
    const kept = matching.length < total ? ` The report holds ${matching.length} of them.` : "";
    shown = visible.size;
    output.value = `Showing ${shown} of ${total.toLocaleString("en")}.${kept}`;
    more.hidden = shown === matching.length;
  };

  form.addEventListener("change", () => show(PAGE));
  more.addEventListener("click", () => show(shown + 5 * PAGE));
  for (const link of document.querySelectorAll(`a[href="#${section.id}"]`)) {
    link.addEventListener("click", () => {
      const chosen = JSON.parse(link.dataset.filters);
      for (const select of form.elements) select.value = chosen[select.name] ?? "";
      show(PAGE);
    });
  }
  show(PAGE);
}

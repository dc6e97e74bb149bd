// Every offset counts code points, as Python does. `characters` is a text as an array of them.

const GRAPHEMES = new Intl.Segmenter(undefined, { granularity: "grapheme" });
const LETTER = /^[\p{L}\p{N}]/u;
const UNSPACED = /^[\p{sc=Han}\p{sc=Hira}\p{sc=Kana}\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}\p{sc=Mymr}]/u;

const overlap = (a, b) => a.start < b.end && b.start < a.end;
const within = (inner, outer) => outer.start <= inner.start && inner.end <= outer.end;
const sameRange = (a, b) => a.start === b.start && a.end === b.end;
const byStart = (a, b) => a.start - b.start;

/** The ranges that a boundary steps over: words and symbols, cut at the edges of `ranges`. */
function words(text, ranges, byLetter) {
  const edges = new Set(ranges.flatMap(({ start, end }) => [start, end]));
  const found = [];
  let at = 0;
  let inWord = false;
  for (const { segment } of GRAPHEMES.segment(text)) {
    const joins = !byLetter && LETTER.test(segment) && !UNSPACED.test(segment);
    let continues = inWord && joins;
    for (const character of segment) {
      const shows = character.trim() !== "";
      if (shows && continues && !edges.has(at)) found.at(-1).end += 1;
      else if (shows) found.push({ start: at, end: at + 1 });
      continues = shows;
      at += 1;
    }
    inWord = joins;
  }
  return found;
}

/** The range with its `side`, "start" or "end", moved one word on or back, if there is room. */
function stretched(range, side, step, allWords) {
  const edges = allWords.map((word) => word[side]);
  const edge =
    step > 0 ? edges.find((e) => e > range[side]) : edges.findLast((e) => e < range[side]);
  const moved = { start: range.start, end: range.end, [side]: edge };
  return edge !== undefined && moved.start < moved.end ? moved : null;
}

"""What the tests of the HTML pages share."""

HOSTILE = "<b>R&D</b> {x} $y$ </script><script>alert(1)</script>"


def fits_a_phone(page):
    """Neither the page nor a table on it scrolls sideways."""
    boxes = "[document.documentElement, ...document.querySelectorAll('.scroll')]"
    return page.evaluate(f"{boxes}.every(box => box.scrollWidth <= 390)")


def span(text, words, label, confidence=0.5, **more):
    start = text.index(words)
    return {
        "start": start,
        "end": start + len(words),
        "label": label,
        "confidence": confidence,
    } | more


def annotated_row(text, *spans, unknown=(), missed=(), **more):
    """As `slpn annotate` writes it."""
    errors = sum(1 - s["confidence"] for s in spans) + sum(s["confidence"] for s in missed)
    groups = {"spans": spans, "unknown_spans": unknown, "missed_spans": missed}
    return {"text": text, **groups, "uncertainty": errors, **more}


def labelled(record):
    return [(record.text[entity.start : entity.end], entity.label) for entity in record.entities]

"""Going on from a trained pipeline, with new labels if the data has them."""

from collections.abc import Sequence
from dataclasses import replace

import torch
from spacy.language import Language
from spacy.tokenizer import Tokenizer
from spacy.training import Example
from thinc.api import Config, fix_random_seed

from ..components.encoder import own_encoder
from ..components.gold import UNMARKED, gold_tags
from ..components.loading import find_component
from ..components.model import head_shim, reading_choices
from ..components.ner import SlpnNer
from ..data.docbin import to_entities
from ..data.records import Record, count_labels
from ..encoders.transformer import layer_of, middle_layer
from ..errors import SlpnError
from ..heads.growing import carry_over
from ..scoring.tags import TagSet
from ..text.tokenizer import TOKENIZER, with_markup
from ..text.words import Words
from .calibrating import calibrate, check_cover_labels
from .examples import may_skip_markup, private_blank, split_long, to_examples
from .loop import DEFAULT_EPOCHS, plan_steps, seed_of
from .old_and_new import Unmarked, divide
from .remembering import remember
from .steps import run_steps, spacy_steps

_ADDED = "added_labels"
"""In the pipeline's meta: the labels that it learned after its first training."""
_OLD_PER_NEW = 3
"""New passages are repeated until there are at most this many old ones for each."""


def resume_pipeline(
    nlp: Language,
    config: Config,
    files: Sequence[Sequence[Record]],
    dev: Sequence[Record] | None,
    *,
    epochs: int = DEFAULT_EPOCHS,
    steps: int | None = None,
    cover_labels: Sequence[str] | None = None,
) -> None:
    """Train `nlp`'s slpn_ner further, under `config`'s [training], and calibrate it again."""
    pipe = find_component(nlp)
    if not isinstance(pipe, SlpnNer) or not head_shim(pipe.model).cfg:
        raise SlpnError("--from needs a trained slpn_ner. To refit a scorer, run `slpn adopt`.")
    seed, earlier = seed_of(config), pipe.calibration
    fix_random_seed(seed)
    blank = _prepare_tokenizers(nlp)
    data = divide([split_long(f, blank) for f in files], dev, pipe, nlp.meta.get(_ADDED, ()), seed)
    check_cover_labels(cover_labels, count_labels(data.dev))
    train = data.old + data.new
    examples = list(to_examples(train, blank))
    # Without the old data, the memory of it must stay true, and so the layers that it describes.
    memory = earlier and earlier.memory
    kept_memory = memory if memory and 2 * sum(map(len, examples)) < memory.size else None
    for record, example in zip(train, examples, strict=True):
        example.reference.user_data[UNMARKED] = data.unmarked[record.text]
    _grow(pipe, data.added, examples)
    head_shim(pipe.model).cfg["cutting"]["skip_markup"] = may_skip_markup(train, blank)
    if kept_memory:
        _freeze_to_middle(pipe)

    lessons = examples[len(data.old) :] or examples
    wanted = len(data.old) // _OLD_PER_NEW
    plan_steps(config, len(train), epochs * min(1, len(lessons) / max(1, wanted)), steps)
    examples += lessons * (wanted // len(lessons))
    frozen = [name for name in nlp.pipe_names if name != pipe.name]
    run_steps(spacy_steps(nlp, config, examples, frozen), config["training"]["max_steps"])

    pipe.trained_on.add(record.text for record in train)
    with nlp.memory_zone():
        judged = _judged(nlp, data.dev, data.unmarked)
        if earlier and kept_memory:
            extended = remember(nlp, pipe, train, int8=earlier.int8, fit=kept_memory.extended)
            pipe.calibration = replace(earlier, memory=extended)
    outcomes = calibrate(nlp, pipe, judged, () if kept_memory else train, cover_labels=cover_labels)
    nlp.meta.update({"performance": {"ents_f": outcomes.proposed.f1}, _ADDED: data.added})


def _prepare_tokenizers(nlp: Language) -> Language:
    """Give the pipeline our tokenizer, with the rules that it has. Returns a private copy."""
    if nlp.config["nlp"]["tokenizer"] == {"@tokenizers": "spacy.Tokenizer.v1"}:
        nlp.config["nlp"]["tokenizer"], nlp.tokenizer = dict(TOKENIZER), with_markup(nlp.tokenizer)
    blank = private_blank(nlp.config)
    if isinstance(nlp.tokenizer, Tokenizer) and isinstance(blank.tokenizer, Tokenizer):
        blank.tokenizer.from_bytes(nlp.tokenizer.to_bytes(exclude=["vocab"]), exclude=["vocab"])
    return blank


def _grow(pipe: SlpnNer, labels: Sequence[str], examples: Sequence[Example]) -> None:
    """A head for the pipe's labels and these, which starts with what the old head learned."""
    shim = head_shim(pipe.model)
    old, before = shim.module, TagSet(len(pipe.labels))
    pipe.set_labels(dict.fromkeys([*pipe.labels, *labels]))
    after = TagSet(len(pipe.labels))
    pipe.model.set_dim("nO", len(after), force=True)
    shim.reset(shim.cfg | {"n_tags": len(after)} | reading_choices(pipe.model), {})
    carry_over(old, shim.module, before, after)
    words = Words([example.predicted for example in examples])
    tags = gold_tags(examples, words, pipe.labels).tags
    shim.module.count(*(torch.from_numpy(a[tags >= 0]).to(shim.device) for a in (words.keys, tags)))


def _freeze_to_middle(pipe: SlpnNer) -> None:
    if encoder := own_encoder(pipe.model.get_ref("tok2vec")):
        middle = middle_layer(encoder.module.config.num_hidden_layers)
        for name, weight in encoder.module.named_parameters():
            weight.requires_grad_((layer_of(name) or 0) >= middle)


def _judged(nlp: Language, dev: Sequence[Record], unmarked: Unmarked) -> list[Record]:
    """Dev, where a prediction of a label that nobody looked for is neither right nor wrong."""
    judged = []
    for record, doc in zip(dev, nlp.pipe(record.text for record in dev), strict=True):
        found = [e for e in to_entities(doc.ents) if e.label in unmarked[record.text]]
        free = [e.range for e in found if not any(map(e.overlaps, record.entities))]
        judged.append(replace(record, unannotated=sorted([*record.unannotated, *free])))
    return judged

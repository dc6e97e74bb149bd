"""Flat memory for a pipeline that threads share."""

import threading
from collections import Counter
from contextlib import ExitStack

from spacy.language import Language

_USES_PER_ZONE = 500


class SharedZone:
    """`nlp.memory_zone()` for many threads: put every use of the pipeline in `with zone:`.

    spaCy's zone frees new words when it ends, even those that another thread still needs. Here
    the threads share one zone, which ends when the last of them leaves. Under steady load,
    newcomers now and then wait for that. As in spaCy's, a Doc is valid only inside the block.
    """

    def __init__(self, nlp: Language) -> None:
        self._nlp = nlp
        self._zone = ExitStack()
        self._changed = threading.Condition()
        self._inside: Counter[int] = Counter()
        self._uses = 0

    def __enter__(self) -> None:
        thread = threading.get_ident()
        with self._changed:
            self._changed.wait_for(lambda: self._uses < _USES_PER_ZONE or thread in self._inside)
            if not self._inside:
                self._zone.enter_context(self._nlp.memory_zone())
            self._inside[thread] += 1
            self._uses += 1

    def __exit__(self, *_: object) -> None:
        with self._changed:
            self._inside -= Counter([threading.get_ident()])
            if not self._inside:
                self._zone.close()
                self._uses = 0
                self._changed.notify_all()

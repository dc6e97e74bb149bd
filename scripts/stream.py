"""Sends a million queries through a pipeline, and prints its peak memory along the way."""

import json
import sys

import spacy

from slpn_spacy import SharedZone

from .probe import peak_megabytes

_BATCH = 1000
_READINGS = (100_000, 200_000, 500_000, 1_000_000)

if __name__ == "__main__":
    nlp = spacy.load(sys.argv[1])
    zone, peaks = SharedZone(nlp), {}
    for done in range(_BATCH, _READINGS[-1] + 1, _BATCH):
        with zone:
            for _ in nlp.pipe(f"thai near w{number}" for number in range(done - _BATCH, done)):
                pass
        if done in _READINGS:
            peaks[done] = peak_megabytes()
    print(json.dumps(peaks))

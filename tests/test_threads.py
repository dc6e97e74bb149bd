import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from threading import Barrier

import pytest
import spacy
import torch

from slpn_spacy.training.loop import ENCODER, train_pipeline

from .support import scored, tiny_config


@pytest.mark.parametrize(
    ("method", "precision"), [("slpn_plus", "int8"), ("slpn_plus", "float32"), ("dropout", "auto")]
)
def test_threads_share_the_first_call(method, precision, model, encoder, split, texts, tmp_path):
    if method == "dropout":
        model = tmp_path
        train_pipeline(tiny_config(method, encoder), *split[:2], steps=60).to_disk(model)

    def load():
        return spacy.load(model, config={f"{ENCODER}.precision": precision})

    def read(nlp):
        return [scored(nlp(text)) for text in texts[:6]]

    def together(_):
        barrier.wait()
        return read(shared)

    expected, barrier = read(load()), Barrier(8)
    assert any(expected)
    for _ in range(3):
        shared = load()
        with ThreadPoolExecutor(8) as pool:
            assert [*pool.map(together, range(8)), read(shared)] == [expected] * 9
    torch.manual_seed(1)
    state = torch.get_rng_state()
    read(shared)
    assert state.equal(torch.get_rng_state())


def test_only_making_a_model_hooks_forks_and_applies_the_cpu_quota():
    code = """import os, joblib, spacy, torch
hooks = []
os.register_at_fork = lambda **kinds: hooks.extend(f.__module__ for f in kinds.values())
joblib.cpu_count = lambda: 2
torch.set_num_threads(3)
nlp = spacy.blank("en")
import slpn_spacy.components.ner
for _ in range(2):
    print(sum(str(hook).startswith("slpn") for hook in hooks), torch.get_num_threads())
    nlp.add_pipe("slpn_ner", name=str(_))"""
    environment = {name: value for name, value in os.environ.items() if name != "OMP_NUM_THREADS"}
    command = [sys.executable, "-c", code]
    done = subprocess.run(command, env=environment, capture_output=True, text=True, check=False)
    assert done.stdout == "0 3\n1 2\n", done.stderr

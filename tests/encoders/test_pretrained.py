import json
import shutil
from pathlib import Path

import pytest
from transformers import AutoConfig, AutoModel, PreTrainedTokenizerFast

from slpn_spacy import SlpnError
from slpn_spacy.encoders.pretrained import fetch_encoder
from slpn_spacy.training.loop import ENCODER, train_pipeline

from ..support import QUERY, tiny_config

SIZES = {"hidden_size": 32, "num_hidden_layers": 3, "num_attention_heads": 2}
KINDS = {
    "modernbert": {"intermediate_size": 32, "pad_token_id": 0},
    "longformer": {"intermediate_size": 32, "attention_window": [8] * 3},
    "deberta": {"intermediate_size": 32, "relative_attention": True, "pos_att_type": ["c2p"]},
    "xlnet": {"d_model": 32, "n_head": 2, "d_inner": 32},
}


@pytest.fixture
def folder(encoder, tmp_path):
    return Path(shutil.copytree(encoder, tmp_path / "encoder"))


def test_a_folder_with_no_tokenizer_is_refused(folder):
    for path in [*folder.glob("token*"), *folder.glob("vocab*")]:
        path.unlink()
    with pytest.raises(SlpnError, match="tokenizer files are missing"):
        fetch_encoder(str(folder), None)


@pytest.mark.parametrize(
    "change", [{"num_hidden_layers": 3}, {"intermediate_size": 7}, {"model_type": "distilbert"}]
)
def test_weights_that_do_not_match_the_config_are_refused(folder, change):
    config = folder / "config.json"
    config.write_text(json.dumps(json.loads(config.read_text()) | change))
    with pytest.raises(SlpnError, match="would be random"):
        fetch_encoder(str(folder), None)


@pytest.mark.parametrize("kind", KINDS)
def test_other_architectures_train_with_fewer_layers(kind, encoder, split, tmp_path, monkeypatch):
    monkeypatch.setattr("slpn_spacy.encoders.transformer.cpu_has_bfloat16", lambda: True)
    tokenizer = PreTrainedTokenizerFast.from_pretrained(encoder)
    tokenizer.save_pretrained(tmp_path)
    config = AutoConfig.for_model(kind, vocab_size=len(tokenizer), **SIZES, **KINDS[kind])
    AutoModel.from_config(config).save_pretrained(tmp_path)
    settings = tiny_config("slpn_plus", str(tmp_path), **{f"{ENCODER}.layers": 2})
    nlp = train_pipeline(settings, split.train[:40], split.dev[:20], steps=3)
    alone, (together, _) = nlp(QUERY), nlp.pipe([QUERY, f"{QUERY} now"])
    assert alone._.uncertainty == pytest.approx(together._.uncertainty, abs=1e-3)

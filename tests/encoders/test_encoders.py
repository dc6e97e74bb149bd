import pytest
import torch
from transformers import AutoConfig

from slpn_spacy.encoders import graph, transformer
from slpn_spacy.encoders.dropout import QuickDropout
from slpn_spacy.encoders.graph import supports
from slpn_spacy.encoders.pretrained import build_encoder
from slpn_spacy.encoders.runtime import OnnxEncoder

BERT_STYLE = ["bert", "roberta", "xlm-roberta", "distilbert"]
WINDOWS = [[2, *range(5, 5 + length), 3] for length in (7, 1, 30, 7, 12, 3, 7, 40, 2)]


def random_encoder(kind):
    torch.manual_seed(0)
    sizes = {"hidden_size": 64, "num_hidden_layers": 3, "num_attention_heads": 4}
    module = build_encoder(AutoConfig.for_model(kind, vocab_size=99, **sizes).to_dict()).eval()
    for name, weight in module.named_parameters():
        if name.endswith("bias"):
            torch.nn.init.normal_(weight, std=0.1)
    return module.requires_grad_(False)


def one_by_one(module):
    outputs = [module(torch.tensor([window]), output_hidden_states=True) for window in WINDOWS]
    return [torch.cat([output.hidden_states[layer][0] for output in outputs]) for layer in (3, 2)]


@pytest.mark.parametrize("kind", [*BERT_STYLE, "mpnet", "electra"])
@torch.no_grad()
def test_packing_and_padding_change_nothing(kind):
    module = random_encoder(kind)
    torch.testing.assert_close(list(transformer.encode(module, WINDOWS)), one_by_one(module))


@pytest.mark.parametrize("kind", BERT_STYLE)
def test_our_attention_is_the_librarys(kind):
    module = random_encoder(kind)
    ours = one_by_one(module)
    module.set_attn_implementation("eager")
    torch.testing.assert_close(ours, one_by_one(module))


@pytest.mark.parametrize("kind", BERT_STYLE)
def test_int8_is_close_to_pytorch_and_blind_to_batch_mates(kind):
    module = random_encoder(kind)
    assert supports(module.config.to_dict())
    fast = OnnxEncoder(module.config.to_dict(), module.state_dict(), int8=True)
    for ours, reference in zip(fast(WINDOWS), one_by_one(module), strict=True):
        assert (ours - reference).norm() / reference.norm() < 0.02
    assert torch.equal(fast(WINDOWS)[0], torch.cat([fast([window])[0] for window in WINDOWS]))


@pytest.mark.parametrize("kind", BERT_STYLE)
def test_the_float32_graph_is_pytorchs_encoder(kind):
    module = random_encoder(kind)
    exact = OnnxEncoder(module.config.to_dict(), module.state_dict(), int8=False)
    torch.testing.assert_close(list(exact(WINDOWS)), one_by_one(module))


def test_int8_damps_robertas_outsized_dimensions(monkeypatch):
    module = random_encoder("roberta")
    for name, weight in module.named_parameters():
        if name.endswith("LayerNorm.bias"):
            weight[5] = 30
        elif name.endswith(("query.weight", "key.weight", "value.weight", "mediate.dense.weight")):
            weight[:, 5] /= 30

    def error():
        fast = OnnxEncoder(module.config.to_dict(), module.state_dict(), int8=True)
        return (fast(WINDOWS)[0] - one_by_one(module)[0]).norm()

    damped = error()
    monkeypatch.setattr(graph, "ROBERTA_TYPES", ())
    assert damped < error() / 2


def test_other_architectures_have_no_graph():
    assert not supports(random_encoder("mpnet").config.to_dict())


@pytest.mark.parametrize("bfloat16", [False, True])
def test_training_works_with_and_without_bfloat16(bfloat16, monkeypatch):
    monkeypatch.setattr(transformer, "cpu_has_bfloat16", lambda: bfloat16)
    module = random_encoder("bert").requires_grad_(True)
    last, _ = transformer.encode(module, WINDOWS)
    error = (last - one_by_one(module)[0]).abs().max()
    assert (1e-4 < error < 0.1) if bfloat16 else (error < 1e-4)
    last[:, 0].sum().backward()
    assert module.encoder.layer[0].output.dense.weight.grad.abs().sum() > 0


def test_dropout_passes_differ_and_repeat_by_seed():
    module = random_encoder("bert")
    passes = transformer.sample(module, WINDOWS, 3, seed=1)
    assert not torch.allclose(passes[0], passes[1])
    assert torch.equal(passes[:, -4:], transformer.sample(module, WINDOWS[-1:], 3, seed=1))
    assert not torch.equal(passes, transformer.sample(module, WINDOWS, 3, seed=2))


@pytest.mark.parametrize("rate", [0.1, 0.7])
def test_quick_dropout_drops_its_share_and_keeps_the_mean(rate):
    torch.manual_seed(0)
    values = torch.ones(20_001, 5)
    dropped = QuickDropout(rate)(values)
    assert (dropped == 0).float().mean(dim=0).tolist() == pytest.approx([rate] * 5, abs=0.01)
    assert dropped.mean().item() == pytest.approx(1, abs=0.02)
    assert QuickDropout(rate).eval()(values).equal(values)

"""The steps of `weasel run all`. Each reads the receipts of those before it."""

import re
import subprocess
import sys
from importlib import metadata
from pathlib import Path

from slpn_spacy import SlpnError
from slpn_spacy.cli.app import new_app, run
from slpn_spacy.cli.convert import convert as convert_files
from slpn_spacy.cli.evaluate import evaluate as evaluate_models
from slpn_spacy.cli.split import split as split_files
from slpn_spacy.cli.train import train as train_files
from slpn_spacy.data import datasets
from slpn_spacy.data.read import read_files
from slpn_spacy.data.split import labels_to_leave_out, shuffled

from . import receipts

SAMPLE = Path("assets/sample/sample.conll")
_TEXTS_SHOWN = 60

app = new_app("Steps of the weasel workflow.")


@app.command()
def fetch(dataset: str) -> None:
    receipts.drop_stale()
    if dataset in datasets.DATASETS:
        known = datasets.DATASETS[dataset]
        name, files = dataset, datasets.fetch(known, Path("assets") / dataset)
        about = {"title": known.title, "credit": known.credit, "leave_out": known.leave_out}
    elif dataset == "sample":
        name, files = dataset, [SAMPLE]
        credit = "model-written and model-labelled"
        about = {"title": "the bundled sample", "credit": credit, "leave_out": "Price,Hours"}
    elif (path := Path(dataset).expanduser()).exists():
        name = re.sub(r"[^\w-]+", "_", path.resolve().stem)
        name = f"{name}_file" if name in (*datasets.DATASETS, "sample", "reproduce") else name
        files = sorted(filter(_is_data, path.iterdir())) if path.is_dir() else [path]
        about = {
            "title": path.resolve().name,
            "credit": "supplied by its user",
            "leave_out": "none",
        }
    else:
        names = ", ".join([*datasets.DATASETS, "sample"])
        raise SlpnError(
            f"The dataset {dataset!r} is neither a path that exists nor one of {names}."
        )
    code = receipts.digest(Path("slpn_spacy"), Path("scripts"))
    receipts.write("fetch", files, name=name, code=code, **about)
    receipts.write("environment", prefix=sys.prefix)


def _is_data(path: Path) -> bool:
    return path.is_file() and not path.name.upper().startswith((".", "LICENSE", "README"))


def _folder(kind: str) -> Path:
    return Path(kind) / receipts.read("fetch")["name"]


def _output(step: str, index: int = 0) -> Path:
    return Path(list(receipts.read(step)["outputs"])[index])


@app.command()
def convert() -> None:
    output = _folder("corpus") / "all.spacy"
    convert_files(list(map(Path, receipts.read("fetch")["outputs"])), output, overwrite=True)
    receipts.write("convert", [output])


@app.command()
def split(leave_out: str = "default", seed: int = 0) -> None:
    pooled = _output("convert")
    choice = receipts.read("fetch")["leave_out"] if leave_out == "default" else leave_out
    split_files([pooled], pooled.parent, choice, seed, overwrite=True)
    labels = labels_to_leave_out(read_files(map(Path, receipts.read("fetch")["outputs"])), choice)
    parts = [pooled.with_stem(name) for name in ("train", "dev", "test")]
    receipts.write("split", parts, left_out=labels)


@app.command()
def train(method: str, encoder: str, seed: int = 0, gpu: int = -1) -> None:
    output = _folder("training") / method
    train_files(
        [_output("split")],
        output,
        _output("split", 1),
        f"configs/{method}.cfg",
        encoder,
        seed=seed,
        gpu=gpu,
    )
    receipts.write("train", [output])


@app.command()
def evaluate(gpu: int = -1) -> None:
    model = _output("train")
    json, html = (_folder("metrics") / f"{model.name}.{suffix}" for suffix in ("json", "html"))
    evaluate_models(_output("split", 2), [str(model)], output=json, html=html, gpu=gpu)
    receipts.write("evaluate", [json, html])
    print(f"Wrote {json} and the report {html}")


@app.command()
def visualise() -> None:
    from slpn_spacy import render
    from slpn_spacy.components.loading import load_pipeline

    model = _output("train")
    texts = [record.text for record in shuffled(read_files([_output("split", 2)]), 0)]
    output = _folder("metrics") / f"{model.name}-entities.html"
    render(load_pipeline(str(model)).pipe(texts[:_TEXTS_SHOWN]), output, title="Test sentences")
    receipts.write("visualise", [output])
    print(f"Wrote {output}")


@app.command()
def package() -> None:
    from .packaging import build_wheel, describe

    corpus = receipts.read("fetch")
    name = "slpn_demo" if corpus["name"] == "sample" else "slpn"
    meta = describe(
        _output("train"), corpus, receipts.read("split")["left_out"], _output("evaluate")
    )
    wheel = build_wheel(_output("train"), {**meta, "name": name}, Path("packages"))
    receipts.write("package", [wheel], name=f"en_{name}")
    print(f"Wrote {wheel}")


@app.command()
def install() -> None:
    name = receipts.read("package")["name"]
    command = ["pip", "install", "--quiet", "--no-deps", "--force-reinstall", _output("package")]
    if subprocess.run([sys.executable, "-m", *map(str, command)], check=False).returncode:
        raise SlpnError(f"pip could not install {_output('package')}.")
    receipts.write("install", [Path(str(metadata.distribution(name).locate_file(name)))])
    print(f'Installed {name}. Load it with spacy.load("{name}").')


if __name__ == "__main__":
    run(app)

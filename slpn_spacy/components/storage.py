"""The saved form of `slpn_ner`: a manifest, and the parts that it vouches for."""

import zlib
from collections.abc import Callable, Mapping, Sequence

import srsly

from ..errors import SlpnError

FORMAT_VERSION = 1
MANIFEST = "cfg"


def pack(labels: Sequence[str], parts: Mapping[str, bytes]) -> dict[str, bytes]:
    """The files to save, by name."""
    manifest = {
        "format_version": FORMAT_VERSION,
        "labels": list(labels),
        "checksums": {name: zlib.crc32(data) for name, data in parts.items()},
    }
    return {MANIFEST: srsly.json_dumps(manifest, indent=2).encode(), **parts}


def unpack(read: Callable[[str], bytes], source: str) -> tuple[list[str], dict[str, bytes]]:
    """The labels and the parts, once each is known to be whole."""
    name = MANIFEST
    try:
        manifest = srsly.json_loads(read(name))
        version = manifest["format_version"]
        if version <= FORMAT_VERSION:
            parts = {}
            for name, checksum in manifest["checksums"].items():
                parts[name] = read(name)
                if zlib.crc32(parts[name]) != checksum:
                    raise ValueError(name)
            return manifest["labels"], parts
    except (FileNotFoundError, KeyError, TypeError, ValueError):
        raise SlpnError(
            f"The saved pipeline is damaged: {name!r} in {source} is missing, cut short or "
            "changed. Copy, install or train the pipeline again."
        ) from None
    raise SlpnError(
        f"{source} has format version {version}, but this slpn-spacy reads up to version "
        f"{FORMAT_VERSION}. Upgrade slpn-spacy."
    )

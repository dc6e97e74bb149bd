import errno
import os
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from slpn_spacy import SlpnError, outputs


def pipeline(folder):
    folder.mkdir()
    for name in ("config", "weights"):
        (folder / name).write_text("new")


def contents(folder):
    return {path.name: path.read_text() for path in folder.iterdir() if path.is_file()}


def kept_place(error):
    return Path(str(error.value).split(" is in ")[1].removesuffix(": move it."))


def test_a_link_is_written_through_and_its_file_keeps_its_permissions(write, tmp_path):
    target, link = write("store/a.txt", "old"), tmp_path / "link.txt"
    target.chmod(0o600)
    link.symlink_to(target)
    outputs.write_text(link, "new")
    assert link.is_symlink() and target.read_text() == "new"
    assert target.stat().st_mode & 0o777 == 0o600


def test_a_fifo_is_written_into(tmp_path):
    os.mkfifo(fifo := tmp_path / "pipe")
    outputs.check_output_file(fifo, [])
    with ThreadPoolExecutor() as pool:
        received = pool.submit(fifo.read_bytes)
        outputs.write_files({fifo: b"rows"}, overwrite=False)
    assert received.result() == b"rows" and fifo.is_fifo()


def test_other_content_is_replaced_only_on_request(write, tmp_path):
    mine, fresh = write("mine.csv", "corrected"), tmp_path / "fresh.csv"
    with pytest.raises(SlpnError, match="--overwrite"):
        outputs.write_files({fresh: b"a", mine: b"b"}, overwrite=False)
    assert contents(tmp_path) == {"mine.csv": "corrected"}
    outputs.write_files({mine: b"corrected"}, overwrite=False)
    outputs.refuse_existing(mine, signature=b"correct")
    outputs.write_files({mine: b"b"}, overwrite=True)
    assert mine.read_text() == "b"


def test_a_folder_is_filled_in_place_as_a_mount_point_must_be(write, tmp_path):
    folder = write("volume/stale", "old").parent
    (folder / "lost+found").mkdir()
    inode = folder.stat().st_ino
    outputs.check_output_folder(folder, ["stale"])
    write("volume/notes", "came during training")
    outputs.write_folder(folder, pipeline, ["stale"])
    assert folder.stat().st_ino == inode and len(list(folder.iterdir())) == 4
    assert contents(folder) == {"config": "new", "weights": "new", "notes": "came during training"}


def test_a_place_that_cannot_be_written_is_refused_first(write):
    below_a_file = write("file", "x") / "model"
    with pytest.raises(SlpnError, match="Cannot write"):
        outputs.check_output_folder(below_a_file)
    with pytest.raises(SlpnError, match="Cannot write"):
        outputs.check_output_file(below_a_file, [])


def test_a_failed_move_keeps_both_the_old_folder_and_the_new(write, monkeypatch):
    folder, rename = write("model/config", "old").parent, Path.rename

    def fail(source, target):
        if target == folder / "weights":
            raise OSError(errno.EIO, "Input/output error")
        return rename(source, target)

    monkeypatch.setattr(Path, "rename", fail)
    with pytest.raises(SlpnError, match="finished output") as error:
        outputs.write_folder(folder, pipeline)
    assert contents(folder) == {"config": "old"}
    assert contents(kept_place(error)) == {"config": "new", "weights": "new"}


def test_a_folder_that_cannot_be_started_is_saved_elsewhere(write, tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    with pytest.raises(SlpnError, match="finished output") as error:
        outputs.write_folder(write("file", "x") / "model", pipeline)
    assert contents(kept_place(error)) == {"config": "new", "weights": "new"}

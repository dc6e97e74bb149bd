from slpn_spacy.data.documents import by_document
from slpn_spacy.data.read import read_files


def articles(count, mark="-DOCSTART- O\n\n"):
    return "".join(f"{mark}w{n} B-X\n\nw{n} O\n\n" for n in range(count))


def sizes(*paths):
    return [len(document) for document in by_document(read_files(paths))]


def test_documents_survive_convert_and_split(slpn, write, tmp_path):
    files = write("a.conll", articles(6)), write("b.conll", articles(4, "# newdoc\n"))
    assert slpn("convert", *files, "-o", tmp_path / "all.spacy")[0] == 0
    assert sizes(*files) == sizes(tmp_path / "all.spacy") == [2] * 10
    assert slpn("split", tmp_path / "all.spacy", "-o", tmp_path / "parts")[0] == 0
    assert sizes(tmp_path / "parts") == [2] * 10


def test_a_lone_mark_makes_no_document(write):
    assert sizes(write("a.conll", articles(1))) == [1, 1]


def test_other_data_is_replaced_only_on_request(slpn, write, tmp_path):
    first, second = write("a.conll", articles(5)), write("b.conll", articles(6))
    for command, output in [("convert", tmp_path / "a.spacy"), ("split", tmp_path / "parts")]:
        assert [slpn(command, first, "-o", output)[0] for _ in range(2)] == [0, 0]
        status, printed = slpn(command, second, "-o", output)
        assert status == 1 and "--overwrite" in printed and len(sizes(output)) == 5
        assert slpn(command, second, "-o", output, "--overwrite")[0] == 0
        assert len(sizes(output)) == 6

import json
import subprocess

from scripts.provenance import commit, older_results


def git(*arguments):
    who = ["-c", "user.name=a", "-c", "user.email=a@example.org", "-c", "commit.gpgsign=false"]
    subprocess.run(["git", *who, *map(str, arguments)], check=True, capture_output=True)


def test_a_result_is_older_once_the_models_code_changes(write, tmp_path, monkeypatch):
    def change(path):
        write(f"project/{path}", path + commit())
        git("add", ".")
        git("commit", "-m", path)

    monkeypatch.chdir(write("project/README.md", "").parent)
    assert older_results() == {} and commit() == "none"
    git("init")
    change("slpn_spacy/heads/flow.py")
    made_at = commit()
    write("project/results/corpus/run.json", json.dumps({"commit": made_at}))
    change("slpn_spacy/cli/app.py")
    assert older_results() == {"older-results": "None.\n"}
    change("slpn_spacy/heads/flow.py")
    assert f"| {made_at} | corpus | run |" in older_results()["older-results"]
    write("project/slpn_spacy/heads/flow.py", "not committed")
    assert commit() == "none"
    git("clone", "--depth", 1, (tmp_path / "project").as_uri(), tmp_path / "shallow")
    monkeypatch.chdir(tmp_path / "shallow")
    assert older_results() == {}

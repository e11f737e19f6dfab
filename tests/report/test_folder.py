import json
import subprocess
import sys
from pathlib import Path

import pytest

import queryworth as qw
from queryworth import InputError
from queryworth.cli.app import run
from queryworth.report.folder import MANIFEST, replace_files


def contents(folder):
    files = (file for file in folder.rglob("*") if file.is_file() and file.name != MANIFEST)
    return {file.relative_to(folder).as_posix(): file.read_bytes() for file in files}


def test_our_files_are_replaced_and_the_users_stay(tmp_path):
    replace_files(tmp_path, "plan", {"a.csv": b"1", "stale.csv": b"1"})
    (tmp_path / "notes.txt").write_bytes(b"mine")
    replace_files(tmp_path, "plan", {"a.csv": b"2"})
    assert contents(tmp_path) == {"a.csv": b"2", "notes.txt": b"mine"}


def test_a_file_of_the_users_is_never_replaced(tmp_path):
    (tmp_path / "keywords.csv").write_bytes(b"mine")
    with pytest.raises(InputError, match=r"keywords\.csv was not written by queryworth"):
        replace_files(tmp_path, "plan", {"keywords.csv": b"1", "b.csv": b"1"})
    assert contents(tmp_path) == {"keywords.csv": b"mine"}


def test_an_edited_output_is_never_replaced(tmp_path):
    replace_files(tmp_path, "plan", {"plan.xlsx": b"1"})
    (tmp_path / "plan.xlsx").write_bytes(b"with my notes")
    with pytest.raises(InputError, match="has been edited"):
        replace_files(tmp_path, "plan", {"plan.xlsx": b"2"})


def test_another_kind_of_output_is_never_replaced(tmp_path):
    replace_files(tmp_path, "plan", {"report.html": b"1"})
    with pytest.raises(InputError, match="holds the output of 'plan'"):
        replace_files(tmp_path, "study", {"report.html": b"2"})


@pytest.mark.parametrize("failure", [PermissionError(13, "in use"), KeyboardInterrupt()])
@pytest.mark.parametrize("failing_move", range(1, 6))
def test_a_failure_in_mid_swap_leaves_the_earlier_output_whole(tmp_path, monkeypatch, failure, failing_move):
    earlier = {"a": b"1", "b": b"1"}
    replace_files(tmp_path, "plan", earlier)
    move, moves = Path.replace, []

    def failing(source, target):
        moves.append(source)
        if len(moves) == failing_move:
            raise failure
        return move(source, target)

    monkeypatch.setattr(Path, "replace", failing)
    with pytest.raises((InputError, KeyboardInterrupt)):
        replace_files(tmp_path, "plan", {"a": b"2", "b": b"2"})
    assert contents(tmp_path) == earlier
    replace_files(tmp_path, "plan", {"a": b"3"})
    assert contents(tmp_path) == {"a": b"3"}


# Each step runs in a child that is killed just before its nth change to the disk: first the swap, then its recovery.
KILLS = """
import itertools, json, os, signal, sys
from pathlib import Path
from queryworth.report.folder import replace_files, require_replaceable

def survives(work, steps):
    if not (child := os.fork()):
        count = itertools.count()
        changes = ("os.rename", "os.remove", "os.mkdir", "os.rmdir", "open")
        def kill(event, arguments):
            if event in changes and (event != "open" or "w" in str(arguments[1])) and next(count) == steps:
                os.kill(os.getpid(), signal.SIGKILL)
        sys.addaudithook(kill)
        work()
        os._exit(0)
    return os.waitpid(child, 0)[1] == 0

for step in range(100):
    for again in range(100):
        folder = Path(sys.argv[1], f"{step}-{again}")
        replace_files(folder, "plan", {"a": b"1", "old": b"1"})
        finished = survives(lambda: replace_files(folder, "plan", {"a": b"2", "new": b"2"}), step)
        recovered = survives(lambda: require_replaceable(folder, "plan", []), again)
        ours = require_replaceable(folder, "plan", [])
        print(json.dumps([sorted(ours), {file.name: file.read_text()[:1] for file in folder.iterdir()}]))
        if recovered:
            break
    if finished:
        break
"""


@pytest.mark.skipif(sys.platform == "win32", reason="needs fork")
def test_a_kill_at_any_step_of_a_swap_or_its_recovery_leaves_one_whole_output(tmp_path):
    lines = subprocess.run([sys.executable, "-c", KILLS, tmp_path], capture_output=True, check=True).stdout.splitlines()
    found = list(map(json.loads, lines))
    earlier = [["a", "old"], {"a": "1", "old": "1", MANIFEST: "{"}]
    later = [["a", "new"], {"a": "2", "new": "2", MANIFEST: "{"}]
    assert len(found) > 50 and found[0] == earlier and found[-1] == later
    assert all(state in (earlier, later) for state in found)


@pytest.fixture
def keywords(tmp_path):
    (tmp_path / "list.csv").write_text("keyword,volume\nwool socks,880\n")
    return tmp_path / "list.csv"


def test_load_restores_an_output_that_a_kill_left_in_mid_swap(tmp_path, keywords):
    out = tmp_path / "out"
    qw.write(qw.plan(qw.read(keywords)), out)
    earlier = contents(out)
    killed = """
import os, sys
from pathlib import Path
from queryworth.report.folder import replace_files
sys.addaudithook(lambda event, to: event == "os.rename" and to[1].endswith("new.csv") and os.kill(os.getpid(), 9))
replace_files(Path(sys.argv[1]), "plan", {"plan.json": b"later", "new.csv": b""})"""
    assert subprocess.run([sys.executable, "-c", killed, out]).returncode
    assert (out / "plan.json").read_bytes() == b"later"
    assert qw.load(out).keywords["keyword"].to_list() == ["wool socks"]
    assert contents(out) == earlier


@pytest.mark.parametrize(("at", "said"), [("report.html", "is unchanged"), (MANIFEST, "was already written")])
def test_ctrl_c_says_which_output_is_there(tmp_path, keywords, monkeypatch, capsys, at, said):
    out, move = tmp_path / "out", Path.replace

    def interrupted(source, target):
        move(source, target)
        if target == out / at:
            raise KeyboardInterrupt

    monkeypatch.setattr(Path, "replace", interrupted)
    assert run(["plan", str(keywords), "--out", str(out)]) == 130
    assert said in capsys.readouterr().err
    assert bool(contents(out)) == (at == MANIFEST)

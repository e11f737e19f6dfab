from pathlib import Path

import pytest

from queryworth import InputError
from queryworth.report.folder import MANIFEST, replace_files


def contents(folder):
    return {file.name: file.read_bytes() for file in folder.iterdir() if file.name != MANIFEST}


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

"""run.py, without installing anything."""

import site
import sys

import pytest

import run


@pytest.fixture
def calls(monkeypatch):
    made = []
    monkeypatch.setattr(run, "set_up", made.append)
    monkeypatch.setattr(run, "call", lambda *command, **where: made.append((" ".join(command), where)) or 0)
    return made


def test_open_works_in_the_folder_that_the_person_is_in(calls, monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "argv", ["run.py", "open", "suzuki"])
    assert run.main() == 0
    assert calls == ["app", ("hitlbo open suzuki", {"folder": tmp_path})]


@pytest.mark.parametrize(("arguments", "ending"), [([], "-n 2 --dist loadfile"), (["-x"], "--nbval-current-env -x")])
def test_only_the_whole_suite_takes_two_processes(calls, monkeypatch, arguments, ending):
    monkeypatch.setattr(sys, "argv", ["run.py", "test", *arguments])
    run.main()
    assert calls[1][0].endswith(ending)


@pytest.mark.parametrize("packages", ["Lib/site-packages", "lib/python3.10/site-packages"])
def test_a_folder_with_accents_is_named_so_that_any_code_page_finds_it(monkeypatch, tmp_path, packages):
    root = tmp_path / "Ángela's čaj"
    file = root / ".venv" / packages / "_editable_impl_hitlbo.pth"
    file.parent.mkdir(parents=True)
    file.write_text(str(root), encoding="utf-8")
    monkeypatch.setattr(run, "ROOT", root)
    monkeypatch.setattr(run, "VENV", root / ".venv")
    monkeypatch.setattr(sys, "path", list(sys.path))
    run.point_at_root_in_ascii()
    assert file.read_bytes().isascii()
    site.addsitedir(str(file.parent))
    assert sys.path[-1] == str(root)


@pytest.mark.parametrize(("depth", "allowed", "blamed"), [(150, False, True), (150, True, False), (20, False, False)])
def test_a_failure_in_a_deep_folder_names_the_limit_of_windows(monkeypatch, depth, allowed, blamed):
    monkeypatch.setattr(run, "VENV", "x" * depth)
    monkeypatch.setattr(run, "long_paths_allowed", lambda: allowed)
    with pytest.raises(SystemExit) as stopped:
        run.give_up("The installation failed.", "Check the network.")
    assert ("260 characters" in str(stopped.value), "network" in str(stopped.value)) == (blamed, not blamed)

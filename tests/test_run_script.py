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


@pytest.fixture
def pip(monkeypatch, tmp_path):
    """pip(*extras) lets only these be installed, and gives the list of all that are tried."""
    monkeypatch.setattr(run, "VENV", tmp_path)
    monkeypatch.setattr(run, "has_pip", lambda: True)

    def offering(*extras):
        tried = []
        monkeypatch.setattr(run, "install", lambda extra: tried.append(extra) or extra in extras)
        return tried

    return offering


@pytest.mark.parametrize("extra", ["app", "test"])
def test_where_rdkit_has_no_wheel_the_rest_is_installed_once_and_the_lack_is_said(pip, capsys, extra):
    tried = pip(f"{extra}-without-chem")
    run.set_up(extra)
    run.set_up(extra)
    assert tried == [extra, f"{extra}-without-chem"]
    assert "installed without RDKit" in capsys.readouterr().out
    assert f"\n{tried[1]} = [" in (run.ROOT / "pyproject.toml").read_text(encoding="utf-8")


def test_an_installation_that_fails_is_tried_again_whole(pip, capsys):
    pip()
    with pytest.raises(SystemExit, match="installation failed"):
        run.set_up("app")
    tried = pip("app")
    run.set_up("app")
    assert tried == ["app"]
    assert "installed without" not in capsys.readouterr().out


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

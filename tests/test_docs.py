"""The manual's examples run, its links lead somewhere, and it agrees with the code."""

import inspect
import json
import re
from pathlib import Path
from typing import ClassVar, get_origin
from urllib.parse import unquote

import pytest

import hitlbo as h
from hitlbo import limits
from hitlbo.problem import Declaration
from hitlbo.problem.lengths import RUNS_NEEDED

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
TUTORIALS = sorted(ROOT.glob("notebooks/*.ipynb"))
BLOCK = re.compile(r"^```(\w*)\n(.*?)^```$", re.MULTILINE | re.DOTALL)


def markdown(path):
    text = path.read_text(encoding="utf-8")
    if path.suffix != ".ipynb":
        return text
    return "\n".join("".join(cell["source"]) for cell in json.loads(text)["cells"] if cell["cell_type"] == "markdown")


def links(path):
    targets = re.findall(r"\]\(([^)\s]+)\)", BLOCK.sub("", markdown(path)))
    return [unquote(target).partition("#")[::2] for target in targets if "://" not in target]


def anchors(path):
    headings = re.findall(r"^#+ (.*)", BLOCK.sub("", markdown(path)), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.filterwarnings("ignore::hitlbo.HitlboWarning")
@pytest.mark.parametrize("page", [p for p in PAGES if p.exists() and "```python" in markdown(p)], ids=lambda p: p.name)
def test_the_examples_run(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    text, namespace = markdown(page), {}
    for block in BLOCK.finditer(text):
        if block[1] == "python":
            # With blank lines in front, a traceback names the right line of the page.
            exec(compile("\n" * text.count("\n", 0, block.start(2)) + block[2], page, "exec"), namespace)
    assert "h" in namespace


@pytest.mark.parametrize("page", PAGES + TUTORIALS, ids=lambda page: page.name)
def test_the_links_lead_somewhere(page):
    for file, anchor in links(page):
        target = page.parent / file if file else page
        assert target.exists()
        assert not anchor or anchor in anchors(target)


def test_the_readme_links_to_every_page():
    assert set(PAGES[1:]) - {ROOT / file for file, _ in links(PAGES[0])} == set()


def public_names():
    """Each name as the reference writes it, and what it stands for."""
    owners = {h.Optimizer: "opt", h.Receipt: "receipt", h.labs.Lab: "lab"}
    for prefix, module in [("h", h), ("h.labs", h.labs)]:
        for name in module.__all__:
            thing = getattr(module, name)
            yield f"{prefix}.{name}", thing
            if inspect.isclass(thing) and not issubclass(thing, Exception):
                arguments = inspect.signature(thing).parameters if thing is not h.Optimizer else {}
                # A constant stands in for an argument that only related declarations take.
                constants = [
                    key for key, kind in inspect.get_annotations(thing).items() if get_origin(kind) is ClassVar
                ]
                for member, value in inspect.getmembers(thing):
                    if member[0] != "_" and member not in (*arguments, *constants):
                        owner = "declaration" if member in vars(Declaration) else owners.get(thing, name)
                        yield f"{name if inspect.ismethod(value) else owner}.{member}", value


PUBLIC = dict(public_names())


@pytest.mark.parametrize("name", sorted(PUBLIC))
def test_the_reference_has_every_public_name_with_its_arguments(name):
    thing = PUBLIC[name]
    entry = re.search(rf"`{re.escape(name)}(\(.*?\))?`", markdown(ROOT / "docs/reference.md"))
    assert entry
    is_called = callable(thing) and thing not in (h.HitlboError, h.HitlboWarning, h.Receipt)
    arguments = (
        [argument for argument in inspect.signature(thing).parameters if argument != "self"] if is_called else []
    )
    assert re.findall(r"(?:\(|, )\**(\w+)", entry[1] or "") == arguments


def test_the_stated_limits_are_those_enforced():
    rows = re.findall(r"\| ([\d,]+)( MB)? \| `(\w+)` \|", markdown(ROOT / "docs/limits.md"))
    stated = {name: int(number.replace(",", "")) * (2**20 if megabytes else 1) for number, megabytes, name in rows}
    assert stated == {name: value for name, value in vars(limits).items() if name.isupper()}


def test_the_runs_needed_are_those_that_the_form_gives():
    rows = re.findall(r"^\| \d+ (?:or|to) (\d+) \|(.*)", markdown(ROOT / "docs/designing.md"), re.MULTILINE)
    stated = {most: re.findall(r"(\d+) to (\d+)", cells) for most, cells in rows}
    assert {int(most): tuple((int(a), int(b)) for a, b in row) for most, row in stated.items()} == RUNS_NEEDED

"""Whatever people type, and however they save it, nothing comes back changed or goes missing."""

import csv
import errno
import io
import random
import warnings

import openpyxl
import pytest

import hitlbo as h

pytestmark = pytest.mark.filterwarnings("ignore::hitlbo.HitlboWarning")
both_formats = pytest.mark.parametrize("name", ["runs.csv", "runs.xlsx"])

WESTERN = "abcXYZ äöüßéñçØ°µ±²€–™¼"
WORLD = WESTERN + "αβγΔ≥≤₂₃→Жяřł水溶媒한글🧪"
PUNCTUATION = ",;\"'\t\n=+-@#|"


def text(rng, letters, start):
    return start + "".join(rng.choices(letters, k=rng.randint(1, 8))) + rng.choice(letters.replace(" ", "")[:25])


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("seed", range(15))
def test_random_names_and_notes_in_every_encoding(encoding, seed):
    rng = random.Random(seed)
    letters = WESTERN if encoding == "cp1252" else WORLD
    setting, lot, result, *levels = (text(rng, letters, f"n{number}") for number in range(6))
    opt = h.Optimizer([h.Categorical(setting, levels), h.Context(lot)], [h.Objective(result, "max")])
    rows = [
        [level, text(rng, letters, "L"), rng.randint(1, 999) / 10, text(rng, letters + PUNCTUATION, rng.choice('N"'))]
        for level in levels
    ]
    content = io.StringIO()
    csv.writer(content, delimiter=rng.choice(",;\t")).writerows([[setting, lot, result, "note"], *rows])
    receipt = opt.tell(io.BytesIO(content.getvalue().encode(encoding)))
    assert opt.results[[setting, lot, result, "note"]].to_numpy().tolist() == rows
    assert receipt.ignored == []
    assert any("Windows-1252" in warning for warning in receipt.warnings) == (encoding == "cp1252")


def campaign(**options):
    opt = h.Optimizer(
        [h.Continuous("TNFα", 0, 50, unit="ng/mL"), h.Categorical("base", ["K₂CO₃", "-OMe", "None"])],
        [h.Objective("yield", "max", unit="%")],
        seed=0,
        **options,
    )
    opt.ask(6, batch="first")
    return opt


def load(path):
    if path.suffix == ".csv":
        return list(csv.reader(io.StringIO(path.read_bytes().decode("utf-8-sig"), newline="")))
    return [list(row) for row in openpyxl.load_workbook(path)["Runs"].values]


def save(path, rows, tab=None):
    if path.suffix == ".csv":
        with path.open("w", encoding="utf-8-sig", newline="") as file:
            return csv.writer(file).writerows(rows)
    book = openpyxl.Workbook()
    book.active.title = "Runs"
    for row in rows:
        book.active.append(row)
    if tab:
        book.create_sheet("Mine").append([tab])
    return book.save(path)


@both_formats
@pytest.mark.parametrize("seed", range(10))
def test_a_work_sheet_with_random_edits_is_kept_and_read(tmp_path, name, seed):
    rng, opt, path = random.Random(seed), campaign(), tmp_path / name
    plan = opt.pending.set_index("id")
    opt.export(path, shuffle=True)
    header, *rows = load(path)
    at = {title.split(" (")[0]: position for position, title in enumerate(header)}
    typed = {}
    for row in rng.sample(rows, rng.randrange(len(rows))):
        row[at["yield"]], row[at["note"]] = rng.randint(1, 999) / 10, text(rng, WORLD + PUNCTUATION, "N")
        typed[int(row[at["id"]])] = [row[at["yield"]], row[at["note"]]]
    rng.shuffle(rows)
    rows = [[*header, "Chemist"], *([*row, text(rng, WORLD, "C")] for row in rows)]
    order = rng.sample(range(len(rows[0])), len(rows[0]))
    rows = [[row[position] for position in order] for row in rows]
    save(path, [["Screen of March"], []] * rng.randrange(2) + rows, tab=rng.choice([None, "sums"]))
    edited = path.read_bytes()
    if rng.random() < 0.5:
        opt.tell(path)
    with pytest.warns(h.HitlboWarning, match="It is kept as"):
        opt.export(path)
    (kept,) = set(tmp_path.iterdir()) - {path}
    assert kept.read_bytes() == edited
    opt.tell(kept)
    results = opt.results.set_index("id")
    assert {id: [run["yield"], run["note"]] for id, run in results.iterrows()} == typed
    assert all(results[name].tolist() == plan[name][results.index].tolist() for name in ("TNFα", "base"))
    assert set(opt.pending["id"]) == set(plan.index) - set(typed)


@pytest.mark.parametrize("name", ["runs.csv", "runs.xlsx", "report.html"])
def test_what_hitlbo_wrote_is_replaced_without_a_word_or_a_change_to_the_campaign(tmp_path, name):
    opt = campaign(path=tmp_path / "lab.hitlbo")
    opt.export(tmp_path / name)
    first = (tmp_path / name).read_bytes()
    opt.tell({"id": 1, "yield": 5})
    before = opt.path.read_bytes()
    with warnings.catch_warnings():
        warnings.simplefilter("error", h.HitlboWarning)
        h.Optimizer.open(opt.path).export(tmp_path / name)
    assert {path.name for path in tmp_path.iterdir()} == {name, "lab.hitlbo"}
    assert (tmp_path / name).read_bytes() != first
    assert opt.path.read_bytes() == before


@pytest.mark.parametrize("name", ["runs.csv", "runs.xlsx", "report.html"])
def test_a_file_of_someone_else_s_is_kept(tmp_path, name):
    (tmp_path / name).write_bytes(b"my thesis")
    campaign().export(tmp_path / name)
    assert [path.read_bytes() for path in tmp_path.glob("* (kept *")] == [b"my thesis"]


@both_formats
def test_another_campaign_s_results_are_kept(tmp_path, name):
    lost = campaign()
    lost.tell({"id": 1, "yield": 5})
    lost.export(tmp_path / name)
    opt = campaign()
    opt.export(tmp_path / name)
    assert opt.tell(*tmp_path.glob("* (not told *")).recorded == [1]


def test_a_workbook_that_cannot_be_built_is_a_refusal(tmp_path, monkeypatch):
    def full(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(openpyxl.Workbook, "save", full)
    with pytest.raises(h.HitlboError, match="No space left"):
        campaign().export(tmp_path / "runs.xlsx")
    assert not list(tmp_path.iterdir())


def test_calculated_and_inactive_columns_go_out_and_come_back(tmp_path):
    opt = h.Optimizer(
        [
            h.Categorical("additive", ["none", "LiCl"]),
            h.Continuous("amount", 1, 2, unit="equiv", only_if={"additive": ["LiCl"]}),
            h.Continuous("time", 1, 9, unit="h"),
            h.Derived("mass", "42 * amount", unit="mg"),
        ],
        [h.Objective("yield", "max"), h.Objective("cost", "min", known="mass + time", unit="€")],
    )
    opt.ask(2, batch="without", fixed={"additive": "none"})
    opt.ask(1, batch="with", fixed={"additive": "LiCl"})
    opt.export(path := tmp_path / "runs.xlsx")
    book = openpyxl.load_workbook(path)
    cells = {column[0].value: column[1:] for column in book.active.columns}
    assert [cell.value is None for cell in cells["amount (equiv)"]] == [True, True, False]
    assert [cell.fill.fill_type for cell in cells["cost (€)"]] == [None] * 3
    for cell in cells["yield"]:
        cell.value = 50 + cell.row
    cells["amount (equiv)"][0].value, cells["amount (equiv)"][2].value, cells["time (h)"][2].value = "-", 1.5, 4
    book.save(path)
    receipt = opt.tell(path, as_run=True)
    assert (receipt.warnings, receipt.ignored) == ([], [])
    assert opt.results["amount"].isna().tolist() == [True, True, False]
    assert opt.results.iloc[2][["mass", "cost", "status"]].tolist() == [63, 67, "done"]


def test_a_sheet_that_is_open_in_excel_is_left_as_it_was(tmp_path, monkeypatch):
    def replace(draft, target):
        if target.name == "runs.csv":
            raise PermissionError(errno.EACCES, "Permission denied")
        draft.rename(target)

    (tmp_path / "runs.csv").write_bytes(b"id,yield\n1,5\n")
    monkeypatch.setattr(type(tmp_path), "replace", replace)
    with pytest.raises(h.HitlboError, match="open in Excel"):
        campaign().export(tmp_path / "runs.csv")
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [b"id,yield\n1,5\n"]

"""Structures become stored numbers, which place like molecules together."""

import json
import sys

import numpy as np
import pandas as pd
import pytest

import hitlbo as h
from hitlbo.problem import define
from hitlbo.problem.encoding import decode, encode, features_of
from hitlbo.problem.molecules import described, drawing
from hitlbo.problem.revision import redefine
from hitlbo.space import Space

Y = h.Objective("y", "max")
SOLVENTS = {"MeOH": "CO", "EtOH": "CCO", "toluene": "Cc1ccccc1", "xylene": "Cc1ccc(C)cc1", "DMF": "CN(C)C=O"}
PPH3 = "(c1ccccc1)(c1ccccc1)c1ccccc1"


def places(parameter):
    return Space(define([parameter], [Y])).axes[0].similarity.coordinates


def nearest(parameter):
    distances = np.linalg.norm((at := places(parameter))[:, None] - at, axis=2) + 99 * np.eye(len(at))
    return {level: parameter.levels[row.argmin()] for level, row in zip(parameter.levels, distances, strict=True)}


def test_like_molecules_lie_together_however_they_are_written():
    solvent = h.Categorical("solvent", list(SOLVENTS), smiles=SOLVENTS)
    assert nearest(solvent).items() >= {"MeOH": "EtOH", "toluene": "xylene", "xylene": "toluene"}.items()
    respelt = h.Categorical("solvent", list(SOLVENTS), smiles=SOLVENTS | {"toluene": "C1=CC=CC=C1C", "EtOH": "OCC"})
    assert places(respelt) == pytest.approx(places(solvent), abs=1e-3)


def test_salts_and_metal_complexes_are_told_apart():
    smiles = {
        "K2CO3": "[K+].[K+].[O-]C([O-])=O",
        "Cs2CO3": "[Cs+].[Cs+].[O-]C([O-])=O",
        "NaH": "[Na+].[H-]",
        "Pd": "[Pd]",
        "Pd(OAc)2": "CC(=O)O[Pd]OC(C)=O",
        "PdCl2(PPh3)2": f"Cl[Pd](Cl)([P]{PPH3})[P]{PPH3}",
        "NiCl2(PPh3)2": f"Cl[Ni](Cl)(<-P{PPH3})<-P{PPH3}",
        "cisplatin": "[NH3][Pt]([NH3])(Cl)Cl",
        "NiCl2(bpy)": "Cl[Ni]1(Cl)n2ccccc2-c2ccccn12",
        "ferrocene": "[Fe+2].c1cc[cH-]c1.c1cc[cH-]c1",
    }
    reagent = h.Categorical("reagent", list(smiles), smiles=smiles)
    assert len(np.unique(places(reagent).round(4), axis=0)) == len(smiles)
    assert np.isfinite(places(reagent)).all()
    assert nearest(reagent).items() >= {"K2CO3": "Cs2CO3", "PdCl2(PPh3)2": "NiCl2(PPh3)2"}.items()


def test_a_level_may_lack_a_structure_and_descriptors_add_to_structures():
    levels, smiles = [*SOLVENTS, "neat"], pd.Series(SOLVENTS | {"neat": np.nan, "spare": "O"})
    alone = places(h.Categorical("solvent", levels, smiles=smiles))
    boiling = pd.DataFrame({"bp": [65, 78, 111, 138, 153, 200]}, index=levels)
    both = places(h.Categorical("solvent", levels, smiles=smiles, descriptors=boiling))
    assert np.isfinite(alone).all()
    assert both == pytest.approx(np.column_stack([(boiling["bp"] - 65) / 135, alone]))


@pytest.mark.parametrize("text", ["C1CC", "ethanol", "CC O", "C(C)(C)(C)(C)C", "CCO−", "C" * 2000], ids=lambda t: t[:9])
def test_a_smiles_that_cannot_be_read_is_refused_with_its_level(text, capfd):
    with pytest.raises(h.HitlboError, match="solvent 'EtOH' cannot be read"):
        h.Categorical("solvent", list(SOLVENTS), smiles=SOLVENTS | {"EtOH": text})
    assert drawing(text) is None
    assert capfd.readouterr().err == ""


def test_a_misspelt_name_does_not_leave_its_level_without_a_structure():
    with pytest.raises(h.HitlboError, match="none for 'tolune', but one for 'toluene'"):
        h.Categorical("solvent", ["MeOH", "tolune"], smiles=SOLVENTS)


def test_a_campaign_goes_on_without_rdkit(tmp_path, monkeypatch):
    def start():
        solvent = h.Categorical("solvent", list(SOLVENTS), smiles=SOLVENTS)
        return h.Optimizer([solvent, h.Continuous("t", 0, 9)], [Y], path=tmp_path / "a.hitlbo", seed=0)

    opt = start()
    opt.tell(opt.ask(4).assign(y=[1, 5, 2, 7]))
    definition = define(opt.parameters, [Y])
    assert drawing("CCO").startswith("<svg")
    assert "Categorical.smiles" in features_of(encode(definition))
    before = Space(definition).axes[0].similarity.coordinates
    monkeypatch.setitem(sys.modules, "rdkit.Chem", None)
    assert Space(decode(json.loads(json.dumps(encode(definition))))).axes[0].similarity.coordinates == pytest.approx(
        before
    )
    assert len(h.Optimizer.open(tmp_path / "a.hitlbo").ask(2)) == 2
    assert redefine(definition, {}, {("solvent", "DMF"): "dmf"}).definition.parameters[0].smiles["dmf"] == "CN(C)C=O"
    assert drawing("CCO") is None
    with pytest.raises(h.HitlboError, match=r"pip install .*chem"):
        h.Categorical("solvent", ["water"], smiles={"water": "O"})


TABLE = pd.DataFrame(
    {
        "ligand": list("ABCABC"),
        "angle": [145, 170, 182] * 2,
        "structure": ["CP", "CCP", "PC=O"] * 2,
        "t": [1] * 3 + [2] * 3,
    }
)


def test_a_label_and_its_columns_are_one_parameter():
    ligand = h.Categorical("ligand", descriptors=["Angle"], smiles="structure")
    definition = define([ligand], [Y], candidates=TABLE, constraints=[h.Forbidden({"ligand": "B"})])
    assert definition.settings == ("ligand", "t")
    assert definition.parameters[0].descriptor_rows == {"A": (145,), "B": (170,), "C": (182,)}
    assert definition.parameters[0].smiles["C"] == "PC=O"
    longer = pd.concat([TABLE, pd.DataFrame([{"ligand": "D", "angle": 120, "structure": "P", "t": 3}])])
    revised = redefine(definition, {"candidates": longer}, None).definition
    assert revised.settings == ("ligand", "t")
    assert (revised.parameters[0].descriptor_rows["D"], revised.parameters[0].smiles["D"]) == ((120,), "P")


def test_a_column_that_varies_within_a_label_cannot_describe_it():
    with pytest.raises(h.HitlboError, match="for 'A' it is 1, but 2 in row 4"):
        define([h.Categorical("ligand", descriptors=["angle", "t"])], [Y], candidates=TABLE)


def test_levels_that_are_left_out_come_from_the_candidates_or_the_structures():
    solvent = h.Categorical("solvent", smiles=SOLVENTS)
    assert define([solvent], [Y]).parameters[0].levels == tuple(SOLVENTS)
    definition = define([solvent], [Y], candidates=pd.DataFrame({"t": [1, 2], "solvent": ["DMF", "EtOH"]}))
    assert definition.settings == ("t", "solvent")
    assert definition.parameters[1].smiles == {"DMF": "CN(C)C=O", "EtOH": "CCO"}


@pytest.mark.parametrize(
    "spellings",
    [
        ("CC(C)(C)O[K]", "[K+].CC(C)(C)[O-]"),
        ("[Li]Cl", "[Li+].[Cl-]"),
        ("[Cs]OC(=O)O[Cs]", "[Cs+].[Cs+].[O-]C([O-])=O"),
        ("C[Si](C)(C)N([Na])[Si](C)(C)C", "C[Si](C)(C)[N-][Si](C)(C)C.[Na+]"),
        ("CC(=O)O[Pd]OC(C)=O", "CC(=O)[O-].CC(=O)[O-].[Pd+2]"),
        ("CCN(CC)CC.Cl", "CC[NH+](CC)CC.[Cl-]"),
    ],
)
def test_a_salt_is_the_same_however_it_is_written(spellings):
    one, other = map(described, spellings)
    assert one == other != described("CC(C)(C)O[Na]")

"""SMILES as numbers and as pictures. Only this file uses RDKit, and it imports it when first needed."""

from __future__ import annotations

import math
from functools import lru_cache
from types import ModuleType
from typing import Any

from hitlbo import limits
from hitlbo.errors import HitlboError, Message

# None where RDKit has no value, as for the partial charges of a metal.
Description = tuple[float | None, ...]

# Drug-likeness is a third of the time, and these two information contents grow without bound.
_LEFT_OUT = ("qed", "Ipc", "AvgIpc")
_NON_METALS = frozenset([*range(3), *range(5, 11), *range(14, 19), *range(33, 37), *range(52, 55), 85, 86])
# N, O, S and the halogens.
_ANIONS = frozenset([7, 8, 16, 9, 17, 35, 53])


def described(smiles: str) -> Description | None:
    """RDKit's two-dimensional descriptors of the whole structure, counter-ions included. None if it cannot be read."""
    if _rdkit() is None:
        statement = "Structures need the chemistry library RDKit, which is not installed."
        raise HitlboError(Message(statement, "needs-rdkit", 'Install it with: pip install "hitlbo[chem]"'))
    return _described(smiles)


def drawing(smiles: str, width: int = 220, height: int = 160) -> str | None:
    """An <svg> element that shows the structure. None without RDKit, or if it cannot be read."""
    molecule = None if _rdkit() is None else _read(smiles)
    if molecule is None:
        return None
    from rdkit.Chem import rdCoordGen
    from rdkit.Chem.Draw import rdMolDraw2D

    # The default layout lays the rings of bulky ligands over each other.
    rdCoordGen.AddCoords(molecule)
    canvas = rdMolDraw2D.MolDraw2DSVG(width, height)
    canvas.DrawMolecule(molecule)
    canvas.FinishDrawing()
    text: str = canvas.GetDrawingText()
    return text[text.index("<svg") :]


def _rdkit() -> ModuleType | None:
    try:
        import rdkit.Chem
    except ImportError:
        return None
    return rdkit


@lru_cache(maxsize=limits.MAX_LEVELS)
def _described(smiles: str) -> Description | None:
    from rdkit import rdBase
    from rdkit.Chem import Descriptors

    molecule = _read(smiles)
    if molecule is None:
        return None
    with rdBase.BlockLogs():
        molecule = _in_one_spelling(molecule)
        return tuple(_value(function, molecule) for name, function in Descriptors.descList if name not in _LEFT_OUT)


def _in_one_spelling(molecule: Any) -> Any:
    """A metal salt as its ions, and an amine's salt as the amine and its acid, whichever way they were written."""
    from rdkit import Chem
    from rdkit.Chem.MolStandardize import rdMolStandardize

    edited = Chem.RWMol(molecule)
    for bond in molecule.GetBonds():
        anion, metal = (edited.GetAtomWithIdx(atom.GetIdx()) for atom in _ends(bond))
        if _is_metal(metal) and anion.GetAtomicNum() in _ANIONS and bond.GetBondType() == Chem.BondType.SINGLE:
            edited.RemoveBond(anion.GetIdx(), metal.GetIdx())
            anion.SetFormalCharge(anion.GetFormalCharge() - 1)
            metal.SetFormalCharge(metal.GetFormalCharge() + 1)
    if Chem.SanitizeMol(edited, catchErrors=True):
        return molecule
    # Read anew, so that nothing is left of the order in which its atoms were written.
    return Chem.MolFromSmiles(Chem.MolToSmiles(rdMolStandardize.Uncharger().uncharge(edited))) or molecule


def _ends(bond: Any) -> list[Any]:
    """The two atoms, a metal last."""
    return sorted((bond.GetBeginAtom(), bond.GetEndAtom()), key=_is_metal)


def _value(descriptor: Any, molecule: Any) -> float | None:
    try:
        value = float(descriptor(molecule))
    except (ValueError, RuntimeError, ArithmeticError):
        return None
    # Six digits keep the file small, and the same on every platform.
    return float(f"{value:.6g}") if math.isfinite(value) else None


def _read(smiles: str) -> Any:
    from rdkit import Chem, rdBase

    # RDKit would take what follows a space for the molecule's name, and skips letters that are not ASCII at the ends.
    if len(smiles) > limits.MAX_SMILES_LENGTH or not smiles.isascii() or len(smiles.split()) != 1:
        return None
    with rdBase.BlockLogs():
        molecule = Chem.MolFromSmiles(smiles)
        if molecule is not None:
            return molecule
        # Catalogues draw complexes with plain bonds to the metal, which gives the ligand's atom one bond too many.
        molecule = Chem.MolFromSmiles(smiles, sanitize=False)
        if molecule is None:
            return None
        molecule = _with_dative_bonds(molecule)
        return None if Chem.SanitizeMol(molecule, catchErrors=True) else molecule


def _with_dative_bonds(molecule: Any) -> Any:
    from rdkit import Chem

    edited = Chem.RWMol(molecule)
    for bond in molecule.GetBonds():
        donor, metal = _ends(bond)
        if _is_metal(metal) and not _is_metal(donor):
            edited.RemoveBond(donor.GetIdx(), metal.GetIdx())
            edited.AddBond(donor.GetIdx(), metal.GetIdx(), Chem.BondType.DATIVE)
    return edited.GetMol()


def _is_metal(atom: Any) -> bool:
    return atom.GetAtomicNum() not in _NON_METALS

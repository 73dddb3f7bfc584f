"""The words that labs head their columns with."""

import re
from functools import lru_cache


@lru_cache(maxsize=4096)
def words_of(name: str) -> str:
    """The name in lower case, with a space between its words."""
    return " ".join(re.findall(r"[^\W_]+|#", re.sub(r"(?<=[a-z]{2})(?=[A-Z][a-z])", " ", name).casefold()))


def _any_of(words: str) -> re.Pattern[str]:
    return re.compile(rf"\b(?:{words})s?[0-9]*\b")


_NUMBERED = r"(?: ?(?:id|no|nr|num|number|code|name|label|order|ref|#))"
COUNTER = re.compile(
    rf"(?:run|entry|exp|expt|experiment|trial|versuch|essai|std|index|row|eln|notebook|page|data file|file){_NUMBERED}?"
    rf"|(?:sample|reaction|rxn|test|vial|tube|flask|well|probe|lab book|batch){_NUMBERED}|no|nr|#|well|barcode"
    r"|unnamed [0-9]+"
)
# These name the run if they hold numbers or codes, and are a setting if they hold "glass" and "plastic".
PLACE = re.compile(
    r"(?:\w+ )?(?:sample|specimen|reaction|rxn|test|vial|tube|flask|well|probe|position|pos|slot|location|device)"
    rf"{_NUMBERED}?"
)
IDENTIFIER = re.compile(r"\b(?:cas|casrn|inchi|inchikey|cid|mdl|sku|catalog(?:ue)?|id)\b")
DATE = _any_of("date|datum|fecha|timestamp|datetime")
PERSON = _any_of(
    "operator|chemist|analyst|scientist|researcher|experimenter|technician|student|user|who|initial(?=s$)|person|author"
    "|(?:run|done|made|performed|prepared) by|^by$|bearbeiter|op[eé]rateur"
)
REMARK = _any_of(
    "note|comment|remark|observation|appearance|description|bemerkung(?:en)?|kommentar|notiz(?:en)?|commentaire"
    "|doi|reference|citation"
)
CIRCUMSTANCE = re.compile(rf"(?:.* )?(?:lot|batch){_NUMBERED}?|(?:plate|instrument|block){_NUMBERED}?")
REPEAT = re.compile(rf"(?:rep|replicate|repeat|round|iteration){_NUMBERED}?")
UNWANTED = _any_of(
    "impurit(?:y|ie)|imp|(?:by|side) ?product|dimer|cost|price|waste|e ?factor|pmi|pdi|(?:poly)?dispersity"
    "|(?:cyto)?toxicity|degradation|decomposition|[ie]c ?50|residual|remaining|unreacted|aggregat(?:e|ion)|defect"
    "|roughness|loss|overpotential|verunreinigung|nebenprodukt|kosten|impuret[eé]|co[uû]t"
)
_WANTED = _any_of(
    "yield|yld|conversion|conv|selectivity|purity|ee|er|dr|tit(?:er|re)|activity|viability|recovery|efficiency|ton|tof|sty"
    "|productivity|throughput|fluorescence|luminescence|absorbance|od|rfu|signal|growth|biomass|expression|score|pce"
    "|strength|toughness|hardness|conductivity|capacity|stability|solubility|resolution|response|result|output"
    "|(?:product|peak) area|ausbeute|umsatz|reinheit|selektivität|rendement|puret[eé]|rendimiento"
)
# These are measured more often than set, and have no better direction.
OBSERVED = _any_of(
    "measured|observed|final|area|peak|retention|intensity|size|diameter|zeta|modulus|viscosity|turbidity|porosity"
    "|mean|average|avg|sd|std|stdev|error|count"
)
SEEN = re.compile(r"\b(?:precipitat|crystal|dissol|colou?r|clarity|cloud|success|outcome|pass|morpholog|observed)")
JUDGED = _any_of("appearance|look|aspect|observation|grade|rating|quality|verdict|hit|clear|soluble|stable|gel(?:led)?")
# The levels of a column that says which part of a study a run belongs to.
STAGE = _any_of(
    "factorial|axial|star|cent(?:er|re)|train(?:ing)?|validation|optimi[sz]ation|initial|random|lhs|screening"
)
SYMBOLS = {
    symbol: _any_of(quantity)
    for symbols, quantity in {
        "CKF": "temp|temperature|t",
        "shd": "time|duration|t",
        "M": "conc|concentration|molarity",
        "g": "mass|weight",
        "L": "vol|volume",
    }.items()
    for symbol in symbols
}
CHOSEN = _any_of(
    "time|duration|temp|temperature|ph|pressure|conc|concentration|equiv|eq|equivalent|loading|ratio|speed|rpm|flow"
    "|volume|amount|dose|solvent|ligand|base|catalyst|additive|medium|buffer|substrate|reagent|acid|enzyme"
)
# These turn the word for a result into a setting, as in "growth time", "induction OD" and "ionic strength".
_BEFOREHAND = _any_of(
    "time(?! yield)|duration|temp|temperature|ph|factor(?<!e factor)|hormone|initial|start|starting|induction|seed"
    "|inocul(?:um|ation)|feed|ionic|water activity|theoretical|target|expected"
)


def names_a_result(words: str) -> bool:
    return bool(UNWANTED.search(words) or _WANTED.search(words)) and not _BEFOREHAND.search(words)


def names_a_setting(words: str) -> bool:
    is_set = CHOSEN.search(words) or _BEFOREHAND.search(words)
    return bool(is_set) and not names_a_result(words) and not OBSERVED.search(words)

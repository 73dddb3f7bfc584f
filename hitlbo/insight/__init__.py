"""What the results say, in lab units. Each answer is a plain function of a `Model`, and most are of its draws."""

from hitlbo.insight.effects import Effect
from hitlbo.insight.generality import Generality
from hitlbo.insight.leaders import Best, Standing, Suspect
from hitlbo.insight.recommending import Recommendation
from hitlbo.insight.shifts import Shift
from hitlbo.insight.sources import Trust
from hitlbo.insight.stopping import Outlook
from hitlbo.insight.summary import Summary
from hitlbo.insight.validation import Reliability
from hitlbo.insight.windows import Range, Window

__all__ = [
    "Best",
    "Effect",
    "Generality",
    "Outlook",
    "Range",
    "Recommendation",
    "Reliability",
    "Shift",
    "Standing",
    "Summary",
    "Suspect",
    "Trust",
    "Window",
]

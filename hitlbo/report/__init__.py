"""How a campaign is shown: number formats, charts and tables, and the offline report made of them."""

from hitlbo.report.page import render

__all__ = ["render"]

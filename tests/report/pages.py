"""Reading a report as a person would: by its headings, and its tables' rows."""

from bs4 import BeautifulSoup

from hitlbo.report import render


def parsed(optimizer):
    return BeautifulSoup(render(optimizer), "html.parser")


def section(page, title):
    return page.find("h2", string=title).parent


def rows(part):
    """A dict for each row. A table that was cut to fit the paper is joined again."""
    tables = [_rows(table) for table in part.select("table.hitlbo-table")]
    return [
        {heading: text for piece in pieces for heading, text in piece.items()} for pieces in zip(*tables, strict=True)
    ]


def figure(part, title):
    return part.find("svg", attrs={"aria-label": title}).parent


def _rows(table):
    headings = [cell.text for cell in table.select("th")]
    texts = ([" ".join(cell.text.split()) for cell in row] for row in table.select("tbody tr"))
    return [dict(zip(headings, row, strict=True)) for row in texts]

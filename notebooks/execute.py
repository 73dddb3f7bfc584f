"""Runs the tutorials and stores what they show: python notebooks/execute.py [NOTEBOOK ...]"""

import re
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import nbformat
from nbclient import NotebookClient

WIDGET = "application/vnd.jupyter.widget-view+json"
# Python prints a warning between the path of the kernel's temporary file and the line that raised it.
WARNING = re.compile(r"^.*:\d+: (\w*Warning: .*\n)(?:  .*\n)?", re.MULTILINE)


def execute(path: Path) -> None:
    notebook = nbformat.read(path, as_version=4)
    metadata = notebook.metadata.copy()
    with TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        client = NotebookClient(notebook, record_timing=False, store_widget_state=False, coalesce_streams=True)
        client.execute(cwd=folder)
    notebook.metadata = metadata
    for cell in notebook.cells:
        for output in cell.get("outputs", []):
            make_portable(output)
    nbformat.write(notebook, path)


def make_portable(output: nbformat.NotebookNode) -> None:
    """Take out what belongs to this kernel on this computer."""
    if WIDGET in output.get("data", {}):
        output.data = {"text/plain": "Run the notebook to see this panel."}
    elif output.get("name") == "stderr":
        output.text = WARNING.sub(r"\1", output.text)


if __name__ == "__main__":
    for name in sys.argv[1:] or sorted(Path(__file__).parent.glob("*.ipynb")):
        print(Path(name).name, flush=True)
        execute(Path(name))

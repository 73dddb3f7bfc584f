"""Under nbval each tutorial works in an empty folder, so that it never meets or leaves a campaign file here."""

from tempfile import TemporaryDirectory

import pytest

FOLDER = pytest.StashKey[TemporaryDirectory]()


def pytest_runtest_call(item: pytest.Item) -> None:
    notebook = item.parent
    if FOLDER not in notebook.stash:
        notebook.stash[FOLDER] = folder = TemporaryDirectory(ignore_cleanup_errors=True)
        item.config.add_cleanup(folder.cleanup)
        notebook.kernel.await_reply(notebook.kernel.execute_cell_input(f"import os; os.chdir({folder.name!r})"))

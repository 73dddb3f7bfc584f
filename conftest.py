"""No test or tutorial touches the person's own list of recent campaigns."""

import pytest

from hitlbo.home import HOME_VARIABLE


@pytest.fixture(autouse=True)
def own_home(tmp_path_factory, monkeypatch):
    monkeypatch.setenv(HOME_VARIABLE, str(tmp_path_factory.mktemp("home")))

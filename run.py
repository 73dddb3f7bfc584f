"""Sets hitlbo up in the folder .venv, then opens the demo or runs the tests. It needs nothing but Python.

python run.py demo [--port N] [--no-browser]
python run.py test [arguments for pytest]
"""

# Keep to syntax that Python 3.6 reads, so that an old Python gets as far as the message in main.
import hashlib
import os
import subprocess
import sys
from pathlib import Path

OLDEST_PYTHON = (3, 10)
ROOT = Path(__file__).resolve().parent
VENV = ROOT / ".venv"
SCRIPTS = VENV / ("Scripts" if os.name == "nt" else "bin")
PYTHON = SCRIPTS / ("python.exe" if os.name == "nt" else "python")
EXTRA_FOR = {"demo": "app", "test": "test"}


def call(*command: str) -> int:
    """Run a module with the Python of .venv, as if that were activated, and give its exit status."""
    path = os.pathsep.join([str(SCRIPTS), os.environ.get("PATH", os.defpath)])
    with subprocess.Popen([PYTHON, "-m", *command], cwd=ROOT, env=dict(os.environ, PATH=path)) as process:
        while True:
            try:
                return process.wait()
            except KeyboardInterrupt:
                continue  # Ctrl+C reaches the child as well: let it finish its clean-up


def has_pip() -> bool:
    """Whether .venv is whole. One that was interrupted, or whose Python was uninstalled, is not."""
    return PYTHON.exists() and subprocess.run([PYTHON, "-c", "import pip"], capture_output=True).returncode == 0


def set_up(extra: str) -> None:
    """Make .venv and install hitlbo with the extra, unless that was done for this very pyproject.toml."""
    stamp = VENV / "hitlbo-installed.txt"
    # An editable install points at this folder, so a moved folder needs another.
    version = hashlib.sha256((ROOT / "pyproject.toml").read_bytes() + os.fsencode(ROOT)).hexdigest()
    if not has_pip():
        print("Making the folder .venv ...", flush=True)
        stamp.unlink(missing_ok=True)
        if subprocess.call([sys.executable, "-m", "venv", VENV]) or not has_pip():
            sys.exit(
                "Could not make .venv. If that folder exists, delete it and run this again. On Debian or Ubuntu, "
                "install python3-venv first."
            )
    done = stamp.read_text(encoding="utf-8").split() if stamp.exists() else []
    installed = done[1:] if done[:1] == [version] else []
    if extra in installed or "test" in installed:  # the test extra includes the app
        return
    print("Installing hitlbo. The first time, this takes a few minutes ...", flush=True)
    if call("pip", "install", "--disable-pip-version-check", "--editable", f".[{extra}]"):
        sys.exit(
            "The installation failed; pip gives the reason above. Check the network connection or proxy and run this "
            "again. To start afresh, delete the folder .venv."
        )
    stamp.write_text(" ".join([version, *installed, extra]), encoding="utf-8")


def main() -> int:
    """Do what the command line asks, and give the exit status."""
    if sys.version_info < OLDEST_PYTHON:
        found = sys.version.split()[0]
        sys.exit(f"hitlbo needs Python 3.10 or newer, and this is {found}. Get one from https://www.python.org.")
    action, *arguments = sys.argv[1:] or [""]
    if action not in EXTRA_FOR:
        print(__doc__)
        return 0 if action in ("-h", "--help") else 2
    set_up(EXTRA_FOR[action])
    if action == "demo":
        return call("hitlbo", "demo", *arguments)
    return call("pytest", "--nbval", "--nbval-current-env", *arguments)


if __name__ == "__main__":
    sys.exit(main())

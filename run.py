"""Sets hitlbo up in the folder .venv, then runs it or its tests. It needs nothing but Python.

python run.py demo          a campaign with a simulated lab
python run.py open [FILE]   your own campaigns
python run.py test [arguments for pytest]

The other commands of hitlbo work too: ask, tell, learn, status and export.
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
COMMANDS = ("demo", "open", "ask", "tell", "learn", "status", "export")
# A notebook's cells must run in order, in one process.
TWO_PROCESSES = ("-n", "2", "--dist", "loadfile")
WINDOWS_LONGEST_PATH = 259
LONGEST_PATH_IN_VENV = 160  # a file of JupyterLab's
WITHOUT_RDKIT = """hitlbo is installed without RDKit. Everything works except new molecules given as SMILES, and their
drawings: give such choices by name, or with columns of properties. To try RDKit again later, run:
    "{python}" -m pip install rdkit"""


def call(*command: str, folder: Path = ROOT) -> int:
    """Run a module with the Python of .venv, as if that were activated, and give its exit status."""
    path = os.pathsep.join([str(SCRIPTS), os.environ.get("PATH", os.defpath)])
    with subprocess.Popen([PYTHON, "-m", *command], cwd=folder, env=dict(os.environ, PATH=path)) as process:
        while True:
            try:
                return process.wait()
            except KeyboardInterrupt:
                continue  # Ctrl+C reaches the child as well: let it finish its clean-up


def has_pip() -> bool:
    """Whether .venv is whole. One that was interrupted, or whose Python was uninstalled, is not."""
    return PYTHON.exists() and subprocess.run([PYTHON, "-c", "import pip"], capture_output=True).returncode == 0


def point_at_root_in_ascii() -> None:
    """The editable install names this folder in UTF-8, which Python 3.10 and 3.11 read in the system's code page.

    With an accent in the name they then find no hitlbo, or do not start. Every code page reads ASCII alike.
    """
    if not str(ROOT).isascii():
        for pattern in ("Lib/site-packages/*hitlbo*.pth", "lib/*/site-packages/*hitlbo*.pth"):
            for file in VENV.glob(pattern):
                file.write_text(f"import sys; sys.path.append({str(ROOT)!a})\n", encoding="ascii")


def long_paths_allowed() -> bool:
    if sys.platform != "win32":
        return True
    import winreg

    try:
        with winreg.OpenKey(winreg.HKEY_LOCAL_MACHINE, r"SYSTEM\CurrentControlSet\Control\FileSystem") as key:
            return bool(winreg.QueryValueEx(key, "LongPathsEnabled")[0])
    except OSError:
        return False


def give_up(failure: str, advice: str) -> None:
    """In a folder that is too deep, pip says only that a file was not found."""
    excess = len(str(VENV)) + LONGEST_PATH_IN_VENV - WINDOWS_LONGEST_PATH
    if excess > 0 and not long_paths_allowed():
        advice = (
            "This folder is too deep: Windows limits a path to 260 characters, and some of the files to install would "
            f"pass that by {excess}. Delete .venv, move the folder to a short path such as C:\\hitlbo, and run this "
            "again. Your campaigns can stay where they are."
        )
    sys.exit(f"{failure} {advice}")


def install(extra: str) -> bool:
    return call("pip", "install", "--disable-pip-version-check", "--editable", f".[{extra}]") == 0


def set_up(extra: str) -> None:
    """Make .venv and install hitlbo with the extra, unless that was done for this very pyproject.toml."""
    stamp = VENV / "hitlbo-installed.txt"
    # An editable install points at this folder, so a moved folder needs another.
    version = hashlib.sha256((ROOT / "pyproject.toml").read_bytes() + os.fsencode(ROOT)).hexdigest()
    point_at_root_in_ascii()
    if not has_pip():
        print("Making the folder .venv ...", flush=True)
        stamp.unlink(missing_ok=True)
        if subprocess.call([sys.executable, "-m", "venv", VENV]) or not has_pip():
            give_up(
                "Could not make .venv.",
                "If that folder exists, delete it and run this again. On Debian or Ubuntu, install python3-venv first.",
            )
    done = stamp.read_text(encoding="utf-8").split() if stamp.exists() else []
    installed = done[1:] if done[:1] == [version] else []
    if extra in installed or "test" in installed:  # the test extra includes the app
        return
    print("Installing hitlbo. The first time, this takes a few minutes ...", flush=True)
    if not install(extra):
        print("Trying again without RDKit, which is not made for every computer ...", flush=True)
        if not install(f"{extra}-without-chem"):
            give_up(
                "The installation failed.",
                "pip gives the reason above. Check the network connection or proxy and run this again. To start "
                "afresh, delete the folder .venv.",
            )
        print(WITHOUT_RDKIT.format(python=PYTHON), flush=True)
    point_at_root_in_ascii()
    stamp.write_text(" ".join([version, *installed, extra]), encoding="utf-8")


def main() -> int:
    """Do what the command line asks, and give the exit status."""
    if sys.version_info < OLDEST_PYTHON:
        found = sys.version.split()[0]
        sys.exit(f"hitlbo needs Python 3.10 or newer, and this is {found}. Get one from https://www.python.org.")
    action, *arguments = sys.argv[1:] or [""]
    if action == "test":
        set_up("test")
        return call("pytest", "--nbval", "--nbval-current-env", *(arguments or TWO_PROCESSES))
    if action in COMMANDS:
        set_up("app")
        return call("hitlbo", action, *arguments, folder=Path.cwd())
    print(__doc__)
    return 0 if action in ("-h", "--help") else 2


if __name__ == "__main__":
    sys.exit(main())

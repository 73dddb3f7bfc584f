"""`python -m hitlbo` is the `hitlbo` command."""

from hitlbo.cli import main

if __name__ == "__main__":
    raise SystemExit(main())

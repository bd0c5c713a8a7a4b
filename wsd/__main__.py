"""`python -m wsd`."""

from wsd.cli import main

if __name__ == "__main__":
    raise SystemExit(main())

"""`python -m lmgraft`."""

from lmgraft.cli.main import main

if __name__ == "__main__":
    main()

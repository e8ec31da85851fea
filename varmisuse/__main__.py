"""`python -m varmisuse`, which is also what `torchrun -m varmisuse` starts."""

from varmisuse.cli.main import main

if __name__ == "__main__":
    main()

"""The command line. A command imports its work when it runs, so `--help` loads no parser and no numpy."""

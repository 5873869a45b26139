#!/usr/bin/env python
"""Django's own commands; the same as `intentloom manage`."""

import sys

from annotation.cli import main

if __name__ == "__main__":
    sys.exit(main(["manage", *sys.argv[1:]]))

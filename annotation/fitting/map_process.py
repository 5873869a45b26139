"""Lay out the vectors on standard input, and write their positions to standard output."""

import io
import os
import sys

LOW_PRIORITY = 10


def main() -> None:
    if hasattr(os, "nice"):  # Windows has none
        os.nice(LOW_PRIORITY)
    import numpy as np

    from clustering.projection import project

    vectors = np.load(io.BytesIO(sys.stdin.buffer.read())).astype(np.float32)
    sys.stdout.buffer.write(project(vectors).tobytes())


if __name__ == "__main__":
    main()

"""Many faults on PostgreSQL, Redis, two web processes and three workers, while three experts answer over HTTP.

    python -m benchmarks.faults [--faults 100] [--seed 1]

The full disk is a small tmpfs under PostgreSQL, which takes root; without it that fault is left out.
"""

import argparse
import json
import sys
import tempfile
import time

from tests.deployment import Deployment
from tests.faults import Storm


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--faults", type=int, default=100)
    parser.add_argument("--seed", type=int, default=1)
    args = parser.parse_args()
    workers = ("refit-worker", "refit-worker", "long-worker")
    with tempfile.TemporaryDirectory() as folder, Deployment(folder, workers=workers, disk_megabytes=700) as deployment:
        storm, began = Storm(deployment, args.seed, pause=1), time.monotonic()
        storm.blow(args.faults)
        damage = storm.damage()
        work = {"answers": len(storm.acknowledged()), "imports": len(storm.imports)}
        print(json.dumps({"faults": storm.faults, **work, "seconds": round(time.monotonic() - began), **damage}))
        if any(damage.values()):
            print(deployment.logs()[-20_000:], file=sys.stderr)
    return any(damage.values())


if __name__ == "__main__":
    sys.exit(main())

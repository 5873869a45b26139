"""The product's settings, on a data folder of their own; INTENTLOOM_TEST_DATABASE=postgresql starts that too."""

import atexit
import os
import tempfile

_folder = tempfile.TemporaryDirectory(prefix="intentloom-tests-")
os.environ["INTENTLOOM_DATA_DIR"] = _folder.name
for _name in ("DATABASE_URL", "REDIS_URL", "INTENTLOOM_URL"):
    os.environ.pop(_name, None)  # never a developer's real install
# Tests do a worker's jobs on tiny arrays, where idle threads that spin cost more than the work.
os.environ.setdefault("OMP_WAIT_POLICY", "PASSIVE")
os.environ.setdefault("OPENBLAS_THREAD_TIMEOUT", "8")

POSTGRES = None
if os.environ.get("INTENTLOOM_TEST_DATABASE") == "postgresql":
    from tests.services import Postgres

    POSTGRES = Postgres().start()
    atexit.register(POSTGRES.__exit__)
    os.environ["DATABASE_URL"] = POSTGRES.url()

from annotation.settings import *  # noqa: E402, F403
from annotation.settings import DATABASES  # noqa: E402

PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]  # the real one is slow on purpose
if DATABASES["default"]["ENGINE"].endswith("sqlite3"):
    DATABASES["default"]["TEST"] = {"NAME": f"{_folder.name}/test.sqlite3"}  # in memory, threads would not take turns

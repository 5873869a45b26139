"""The product's settings, on a data folder of their own."""

import os
import tempfile

_folder = tempfile.TemporaryDirectory(prefix="intentloom-tests-")
os.environ["INTENTLOOM_DATA_DIR"] = _folder.name

from annotation.settings import *  # noqa: E402, F403
from annotation.settings import DATABASES  # noqa: E402

PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]  # the real one is slow on purpose
if DATABASES["default"]["ENGINE"].endswith("sqlite3"):
    DATABASES["default"]["TEST"] = {"NAME": f"{_folder.name}/test.sqlite3"}  # in memory, threads would not take turns

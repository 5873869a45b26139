"""Reading the settings from the environment. A value that makes no sense stops the start, with its name."""

import os
import secrets
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import environ
import platformdirs
from filelock import FileLock

SECRET_LENGTH = 50
SQLITE = {
    # Without IMMEDIATE, a transaction that reads and then writes fails at once when another has written meanwhile.
    "transaction_mode": "IMMEDIATE",
    "timeout": 30,
    # secure_delete overwrites what is erased, instead of leaving it in free pages.
    "init_command": "PRAGMA journal_mode=WAL; PRAGMA synchronous=FULL; PRAGMA secure_delete=ON;"
    "PRAGMA cache_size=-32000; PRAGMA journal_size_limit=67108864",
}


def _value(name: str) -> str:
    return os.environ.get(name, "").strip()


def switch(name: str) -> bool:
    value = _value(name).lower()
    if value not in ("", "0", "false", "1", "true"):
        raise ValueError(f"{name} must be true or false.")
    return value in ("1", "true")


def data_folder() -> Path:
    folder = Path(_value("INTENTLOOM_DATA_DIR") or platformdirs.user_data_dir("intentloom")).expanduser().resolve()
    folder.mkdir(parents=True, exist_ok=True, mode=0o700)
    return folder


def database(folder: Path) -> dict[str, Any]:
    kept_open = {"CONN_MAX_AGE": None, "CONN_HEALTH_CHECKS": True}
    if not (url := _value("DATABASE_URL")):
        name = folder / "intentloom.sqlite3"
        if not name.exists():
            name.touch(mode=0o600)  # the folder may be one that others can read
        return {"ENGINE": "django.db.backends.sqlite3", "NAME": name, "OPTIONS": SQLITE, **kept_open}
    if urlsplit(url).scheme not in ("postgres", "postgresql"):
        raise ValueError("DATABASE_URL must look like postgresql://user:password@host/name. Unset it to use SQLite.")
    if "@" in urlsplit(url).path + urlsplit(url).fragment:  # or an error would quote part of the password
        raise ValueError("Percent-encode the password in DATABASE_URL: @ as %40, / as %2F and # as %23.")
    config = environ.Env.db_url_config(url)
    return config | kept_open | {"OPTIONS": {"connect_timeout": 5, **config.get("OPTIONS", {})}}


def redis_url() -> str:
    if (url := _value("REDIS_URL")) and urlsplit(url).scheme not in ("redis", "rediss"):
        raise ValueError("REDIS_URL must look like redis://host:6379/0. Unset it to run jobs inside `serve`.")
    return url


def public_url() -> str:
    """As a browser writes an origin: in lower case, and without a default port."""
    if not (url := _value("INTENTLOOM_URL").lower().rstrip("/")):
        return ""
    parts = urlsplit(url)
    if parts.scheme not in ("http", "https") or not parts.hostname or url != f"{parts.scheme}://{parts.netloc}":
        raise ValueError("INTENTLOOM_URL must look like https://intents.example.org, with no path.")
    return url.removesuffix(":443" if parts.scheme == "https" else ":80")


def host_of(url: str) -> list[str]:
    host = urlsplit(url).hostname
    return [f"[{host}]" if ":" in host else host] if host else []


def secret_key(folder: Path) -> str:
    if key := _value("INTENTLOOM_SECRET_KEY"):
        if len(key) < SECRET_LENGTH:
            raise ValueError(f"INTENTLOOM_SECRET_KEY needs {SECRET_LENGTH} characters or more: `openssl rand -hex 32`.")
        return key
    if _value("DATABASE_URL") and _value("REDIS_URL"):
        raise ValueError("Set INTENTLOOM_SECRET_KEY, the same for every process: `openssl rand -hex 32` makes one.")
    path = folder / "secret-key"
    with FileLock(folder / "secret-key.lock"):
        if not path.exists() or not path.stat().st_size:
            path.touch(mode=0o600)
            path.write_text(secrets.token_urlsafe(SECRET_LENGTH))
        return path.read_text()

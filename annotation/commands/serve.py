"""`intentloom serve`: migrate, start the web server and, without Redis, a worker."""

import argparse
import subprocess
import sys
import threading
import time
from importlib import import_module

from annotation.cli import favour_short_work, start_django

THREADS = 8
CONNECTIONS = 1000  # each open tab keeps a few


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--host", default="127.0.0.1", help="the address to listen on (default: %(default)s)")
    parser.add_argument("--port", type=int, default=8000, help="the port to listen on (default: %(default)s)")


def keep_a_worker() -> None:
    command = [sys.executable, "-P", "-m", "annotation", "worker", "--embedded"]
    while True:
        # In a process group of its own, Ctrl-C reaches only us, and the child ends when its standard input closes.
        child = subprocess.Popen(command, stdin=subprocess.PIPE, process_group=0)
        child.wait()
        time.sleep(1)


def run(args: argparse.Namespace) -> int:
    start_django()
    import waitress
    from django.conf import settings
    from django.core.wsgi import get_wsgi_application
    from filelock import FileLock, Timeout

    from annotation import upgrading
    from annotation.accounts import setup_path

    lock = FileLock(settings.DATA_DIR / "serve.lock", blocking=False)
    try:
        lock.acquire()
    except Timeout:
        raise ValueError(f"Another `intentloom serve` is using {settings.DATA_DIR}. Stop it first.") from None
    upgrading.migrate()
    everywhere = args.host in ("0.0.0.0", "::")
    host = "127.0.0.1" if everywhere else f"[{args.host}]" if ":" in args.host else args.host
    settings.ALLOWED_HOSTS.append(host)
    options = {"threads": THREADS, "connection_limit": CONNECTIONS, "asyncore_use_poll": True}
    try:
        server = waitress.create_server(get_wsgi_application(), host=args.host, port=args.port, **options)
    except OSError as error:
        raise ValueError(f"Cannot listen on {args.host}:{args.port}: {error.strerror}. Try another --port.") from None
    if not settings.REDIS_URL:
        threading.Thread(target=keep_a_worker, daemon=True).start()
    address = settings.PUBLIC_URL or f"http://{host}:{getattr(server, 'effective_port', args.port)}"
    print(f"Intentloom is running at {address}", flush=True)
    if everywhere and not settings.PUBLIC_URL:
        print("To reach it from other machines, set INTENTLOOM_URL to the address that they will use.", flush=True)
    if path := setup_path():
        print(f"Create the first admin with this one-time link: {address}{path}", flush=True)
    import_module(settings.ROOT_URLCONF)  # and so every view, which the first request would wait for
    favour_short_work()
    server.run()
    return 0

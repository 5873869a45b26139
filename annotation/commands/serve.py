"""`intentloom serve`: migrate, start the web server and, without Redis, a worker."""

import argparse
import subprocess
import sys
import threading
import time

from annotation.cli import start_django

THREADS = 8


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
    from django.core.management import call_command
    from django.core.wsgi import get_wsgi_application

    from annotation.accounts import setup_path

    call_command("migrate", verbosity=0)
    server = waitress.create_server(get_wsgi_application(), host=args.host, port=args.port, threads=THREADS)
    if not settings.REDIS_URL:
        threading.Thread(target=keep_a_worker, daemon=True).start()
    address = settings.PUBLIC_URL or f"http://{args.host}:{args.port}"
    print(f"Intentloom is running at {address}", flush=True)
    if path := setup_path():
        print(f"Create the first admin with this one-time link: {address}{path}", flush=True)
    server.run()
    return 0

"""PostgreSQL, Redis, several processes and a TLS proxy."""

import json
import os
import ssl
import subprocess
from collections import Counter

import httpx
import psutil
import pytest

from tests.deployment import Deployment
from tests.harness import PASSWORD, ROOT, Person, Server, demo_labels, free_port, kill_tree, program, wait_for


def test_the_main_job_on_two_web_processes_and_two_workers_that_share_no_folder(tmp_path):
    truth = demo_labels()
    with Deployment(tmp_path) as deployment:
        first = Person.first_admin(deployment.webs[0])
        second = Person(deployment.webs[1].url)
        second.http.cookies = first.http.cookies
        project = first.demo()
        for turn in range(150):
            shows, takes = (first, second) if turn % 2 else (second, first)
            pair = shows.pair(project)
            takes.answer(project, pair, truth[pair[1]] == truth[pair[2]])
        rows = [json.loads(line) for line in second.export(project, format="jsonl").splitlines()]
        assert {row["text"] for row in rows} == set(truth)
        cells = Counter((row["intent"], truth[row["text"]]) for row in rows)
        purest = {intent: max(n for (given, _), n in cells.items() if given == intent) for intent, _ in cells}
        assert sum(purest.values()) / len(rows) > 0.85
        assert len(purest) < 2 * len(set(truth.values()))
        assert deployment.webs[0].run("worker", "--check") == ""
        assert "(import)" in deployment.logs()
        assert not [text for text in truth if len(text) > 15 and text in deployment.logs()]


NGINX = """
daemon off; pid nginx.pid; error_log stderr;
events {{}}
http {{
    access_log off;
    client_body_temp_path .; proxy_temp_path .; fastcgi_temp_path .; uwsgi_temp_path .; scgi_temp_path .;
    server {{
        listen 127.0.0.1:{port} ssl; ssl_certificate cert.pem; ssl_certificate_key key.pem;
        location / {{ proxy_pass {upstream}; }}
    }}
}}
"""


def test_behind_a_tls_proxy_the_public_url_is_the_only_setting(tmp_path):
    port, nginx = free_port(), program("nginx")
    public = f"https://localhost:{port}"
    names = ["-subj", "/CN=localhost", "-addext", "subjectAltName=DNS:localhost"]
    make = [
        program("openssl"),
        "req",
        "-x509",
        "-newkey",
        "rsa:2048",
        "-nodes",
        "-keyout",
        "key.pem",
        "-out",
        "cert.pem",
    ]
    subprocess.run([*make, *names], cwd=tmp_path, check=True, capture_output=True)
    with Server(tmp_path / "app", INTENTLOOM_URL=public) as server:
        assert server.setup_link.startswith(public)
        assert "no issues" in server.run("manage", "check", "--deploy", "--fail-level", "WARNING")
        (tmp_path / "nginx.conf").write_text(NGINX.format(port=port, upstream=server.url))
        proxy = psutil.Popen([nginx, "-p", tmp_path, "-e", "stderr", "-c", "nginx.conf"])
        try:
            wait_for(proxy.children)
            trust = ssl.create_default_context(cafile=tmp_path / "cert.pem")
            with httpx.Client(base_url=public, verify=trust, trust_env=False) as browser:

                def submit(path, origin=public, **fields):
                    browser.get(path)
                    data = fields | {"csrfmiddlewaretoken": browser.cookies["csrftoken"]}
                    return browser.post(path, data=data, headers={"Origin": origin})

                submit(server.setup_link, username="admin", password1=PASSWORD, password2=PASSWORD)
                browser.cookies.clear()
                login = {"username": "admin", "password": PASSWORD}
                assert submit("/login/", "https://elsewhere.example", **login).status_code == 403
                response = submit("/login/", **login)
                assert all("Secure" in cookie for cookie in response.headers.get_list("Set-Cookie"))
                assert "Strict-Transport-Security" in response.headers
                assert "Try the demo" in browser.get("/").text
        finally:
            kill_tree(proxy)


def test_the_compose_file_is_valid_and_has_no_default_secret():
    command = [program("docker-compose"), "-f", ROOT / "docker-compose.yml", "--env-file", os.devnull, "config"]
    given = {"INTENTLOOM_URL": "https://intents.example.org", "INTENTLOOM_SECRET_KEY": "k", "POSTGRES_PASSWORD": "p"}
    done = subprocess.run(
        [*command, "--format", "json"], env=given | {"LONG_WORKERS": "3"}, capture_output=True, check=True
    )
    services = json.loads(done.stdout)["services"]
    assert services["long-worker"]["scale"] == 3
    assert all("healthcheck" in service for service in services.values())
    for name in given:
        refused = subprocess.run(command, env=given | {name: ""}, capture_output=True, text=True)
        assert refused.returncode
        assert name in refused.stderr


@pytest.mark.parametrize(
    ("environment", "message"),
    [
        ({"DATABASE_URL": "mysql://localhost/x"}, "DATABASE_URL must look like"),
        ({"DATABASE_URL": "postgresql://me:p@ss/word@localhost/x"}, "Percent-encode the password"),
        ({"REDIS_URL": "localhost:6379"}, "REDIS_URL must look like"),
        ({"INTENTLOOM_URL": "intents.example.org"}, "INTENTLOOM_URL must look like"),
        ({"INTENTLOOM_SECRET_KEY": "secret"}, "INTENTLOOM_SECRET_KEY needs"),
        ({"DATABASE_URL": "postgresql://localhost/x", "REDIS_URL": "redis://localhost"}, "Set INTENTLOOM_SECRET_KEY"),
    ],
)
def test_a_wrong_setting_stops_the_start_and_is_named(tmp_path, environment, message):
    with pytest.raises(AssertionError, match=f"^intentloom: {message}"):
        Server(tmp_path, **environment).run("serve")

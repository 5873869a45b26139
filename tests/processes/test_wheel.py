"""The package as users install it, outside the checkout."""

import json
import subprocess
import sys

from tests.harness import ROOT, Person, Server, demo_labels, program


def test_the_wheel_does_the_main_job_with_its_styles_and_without_pytorch(tmp_path):
    uv, environment = program("uv"), tmp_path / "environment"
    subprocess.run([uv, "build", "--quiet", "--wheel", "--out-dir", tmp_path, ROOT], check=True)
    subprocess.run([uv, "venv", "--quiet", "--python", sys.executable, environment], check=True)
    subprocess.run([uv, "pip", "install", "--quiet", "--python", environment, *tmp_path.glob("*.whl")], check=True)
    assert not list(environment.glob("lib/*/site-packages/torch*"))
    truth = demo_labels()
    with Server(tmp_path / "run", [environment / "bin" / "intentloom"]) as server:
        admin = Person.first_admin(server)
        assert "--accent" in admin.get("/static/css/base.css").text
        assert "Essayer la démo" in admin.http.get("/", headers={"Accept-Language": "fr"}).text
        project = admin.demo()
        for _ in range(10):
            pair = admin.pair(project)
            admin.answer(project, pair, truth[pair[1]] == truth[pair[2]])
        rows = [json.loads(line) for line in admin.export(project, format="jsonl").splitlines()]
        assert len(rows) == len(truth)
        assert {row["origin"] for row in rows} == {"answers", "prediction"}

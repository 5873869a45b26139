"""`intentloom simulate`, from file to tables."""

import json
from pathlib import Path

import pandas as pd
import pytest

from annotation.cli import main

DEMO = pd.read_csv(Path(__file__).parents[2] / "annotation/demo/utterances.csv")
SMALL = DEMO[DEMO.intent.isin(["refund_status", "cancel_order", "sign_in_problem"])].head(40).sort_values("intent")


@pytest.fixture
def simulate(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)

    def simulate(options="", table=SMALL):
        table.to_csv("set.csv", index=False)
        return main(["simulate", "set.csv", *options.split()]), *capsys.readouterr()

    return simulate


def test_a_file_alone_plays_the_default_engine_to_the_end(simulate):
    code, out, _ = simulate()
    assert code == 0
    assert "40 utterances in 3 intents, language en" in out
    assert "default engine" in out and "100.0%" in out and "not reached" not in out


def test_json_is_repeatable_and_leaves_out_unlabelled_rows(simulate):
    table = pd.concat([SMALL, pd.DataFrame({"text": ["no label on this one"]})])
    results = []
    for _ in range(2):
        _, out, err = simulate("--clustering kmeans --error-rate 0.1 --repeats 2 --answers 25 --batch 10 --json", table)
        results.append(json.loads(out))
    assert "no intent: 1" in err and results[0]["utterances"] == 40
    (setting,) = results[0]["settings"]
    assert [point["answers"] for point in setting["curve"]] == [0, 10, 20, 25]
    assert setting["answers_to_settled"] is None and setting["repeats"] == 2
    assert setting["curve"] == results[1]["settings"][0]["curve"]


def test_a_grid_gives_effects_a_csv_and_a_plot(simulate):
    options = "--grid --preprocessing simple --vectors tfidf --clustering kmeans ward --repeats 2 --with-default"
    code, out, _ = simulate(f"{options} --csv rounds.csv --plot curves.svg")
    assert code == 0 and "mean answers by factor" in out and "farthest-in-same" in out
    last = pd.read_csv("rounds.csv").groupby(["setting", "repeat"]).last()
    assert len(last) == (4 * 2 + 1) * 2
    assert last.settled.all() and (last.v_measure == 1).all()
    plot = Path("curves.svg").read_text()
    assert "default engine" in plot and "mean of 8 published settings" in plot


def test_the_classifier_is_measured_up_to_the_true_labels(simulate):
    _, out, _ = simulate("--clustering average --batch 10 --classifier --json --plot curves.png")
    points = json.loads(out)["settings"][0]["classifier"]
    assert points[0]["v_measure"] < points[-1]["v_measure"] == 1
    assert points[-1]["classifier_accuracy"] > 0.6
    assert Path("curves.png").read_bytes().startswith(b"\x89PNG")


@pytest.mark.parametrize(
    "options, table, message",
    [
        ("", SMALL[["text"]], "needs two intents or more"),
        ("--csv set.csv", SMALL, "is the file being read"),
        ("--csv nowhere/out.csv", SMALL, "Cannot write"),
        ("--plot curves.txt", SMALL, ".png"),
        ("--clusters 1", SMALL, "from 2 to 500"),
        ("--grid --language sl", SMALL, "python -m spacy download sl_core_news_md"),
    ],
)
def test_what_cannot_work_is_refused_first(simulate, options, table, message):
    code, out, err = simulate(options, table)
    assert (code, out) == (1, "") and message in err


@pytest.mark.parametrize("options", ["--error-rate 10", "--error-rate nan", "--repeats 0", "--seed -1"])
def test_a_number_out_of_range_is_a_usage_error(simulate, options):
    with pytest.raises(SystemExit, match="2"):
        simulate(options)

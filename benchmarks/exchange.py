"""Seconds to import a labelled CSV, before any encoding, and to export it: `python -m benchmarks.exchange`.

The jobs run in this process, on a data folder that is thrown away. With DATABASE_URL, name an empty database.
In brackets is the time that this process spent on a core.
"""

import argparse
import io
import os
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager

from annotation import formats
from annotation.commands.install import open_install
from benchmarks.formats import dataset

FORMATS = ["csv", "jsonl", "xlsx", "parquet", "rasa"]


@contextmanager
def timed(seconds: dict[str, str], what: str) -> Iterator[None]:
    began, used = time.perf_counter(), time.process_time()
    yield
    seconds[what] = f"{time.perf_counter() - began:.2f} ({time.process_time() - used:.2f})"


def measure(rows: int, names: list[str]) -> dict[str, str]:
    from annotation import archive, exporting, importing
    from annotation.jobs.runner import run_job
    from annotation.models import Project

    def export(**options: str) -> bytes:
        job = exporting.start(project, None, exporting.Options(**options))
        run_job(job.pk)
        job.refresh_from_db()
        assert job.result["rows"] + job.result["rows_left_out"] == rows, job.error
        return exporting.download(job).read()

    records = dataset(rows).records
    table = [(record.text, record.intent, *record.columns.values()) for record in records]
    content = formats.write_table(["text", "intent", *records[0].columns], table, "csv")
    project, seconds = Project.objects.create(name="Benchmark"), {}
    del records, table
    with timed(seconds, "import"):
        run_job(importing.start(project, None, "set.csv", formats.read(content, "set.csv"), trusted=True).job_id)
    project.refresh_from_db()
    for name in names:
        with timed(seconds, f"export {name}"):
            content = export(format=name)
    if names[-1] == "rasa":
        with timed(seconds, "update a Rasa file"):
            exporting.update_bot(project, "nlu.yml", content, exporting.Options())
    with timed(seconds, "write an archive"):
        content = export(content="archive")
    with timed(seconds, "restore an archive"):
        restored, _ = archive.restore(io.BytesIO(content), None)
    assert restored.utterances.count() == project.utterances.count() == rows
    return seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--rows", type=int, nargs="+", default=[10_000, 100_000])
    parser.add_argument("--formats", nargs="+", choices=formats.WRITERS, default=FORMATS)
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        os.environ["INTENTLOOM_DATA_DIR"] = folder
        open_install()
        measure(100, args.formats)  # loads each library before the clock starts
        results = [measure(rows, args.formats) for rows in args.rows]
    print(f"{'rows':<20}" + "".join(f"{rows:>16,}" for rows in args.rows))
    for what in results[0]:
        print(f"{what:<20}" + "".join(f"{seconds[what]:>16}" for seconds in results))


if __name__ == "__main__":
    main()

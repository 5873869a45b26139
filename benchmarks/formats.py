"""CPU seconds to write each format and read it back, and to count private details: `python -m benchmarks.formats`."""

import argparse
import os
from collections.abc import Callable
from functools import partial
from typing import Any

from annotation import formats
from annotation.formats import Dataset, FormatError, Record, private
from annotation.formats.split import split
from benchmarks.synthetic import utterances

INTENTS = 100  # few enough for every platform


def dataset(rows: int) -> Dataset:
    """An export with a date and an id beside each text, and a phone number in one text of fifty."""
    texts, intents = utterances(rows)
    names = {intent: f"intent_{number % INTENTS}" for number, intent in enumerate(dict.fromkeys(intents))}
    records = [
        Record(
            text if row % 50 else f"{text} call me on +44 7700 9{row % 100_000:05}",
            names[intent],
            columns={"date": f"2026-03-{row % 28 + 1:02} 10:{row % 60:02}", "ticket": f"T{row}"},
            origin="prediction",
            confidence=row % 1000 / 1000,
        )
        for row, (text, intent) in enumerate(zip(texts, intents, strict=True))
    ]
    return Dataset(records, language="en")


def timed(work: Callable[[], Any]) -> tuple[float, Any]:
    """The work is on one core, and the process that opens a workbook counts too."""
    start = sum(os.times()[:4])
    result = work()
    return sum(os.times()[:4]) - start, result


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, nargs="+", default=[10_000, 100_000])
    parser.add_argument("--formats", nargs="+", choices=formats.WRITERS, default=list(formats.WRITERS))
    args = parser.parse_args()
    for name in args.formats:  # load each library before the clock starts
        formats.write(dataset(100), name)
    for rows in args.rows:
        data = dataset(rows)
        print(f"\n{rows:,} rows\n{'format':<15}{'write':>7}{'read':>7}{'MB':>7}{'rows read':>11}")
        for name in args.formats:
            writing, written = timed(partial(formats.write, data, name))
            try:
                reading, back = timed(partial(formats.read, written.content))
                read = f"{reading:>7.2f}{len(written.content) / 1e6:>7.1f}{len(back.records):>11,}"
            except FormatError:
                if name != "spacy":  # which is only written
                    raise
                read = ""
            print(f"{name:<15}{writing:>7.2f}{read}")
        bot = formats.write(dataset(rows // 2), "rasa").content
        for title, work in {
            "update a Rasa file": partial(formats.patch, bot, data),
            "count private details": partial(private.count, data),
            "split": partial(split, data),
        }.items():
            print(f"{title:<22}{timed(work)[0]:>7.2f}")


if __name__ == "__main__":
    main()

"""Parquet, as pandas and Hugging Face write it."""

import json
from typing import Any

from . import columns, jsonrows, limits
from .records import Dataset, FormatError, ReadOptions, Written


def read(content: bytes, options: ReadOptions, dataset: Dataset) -> None:
    import pyarrow as pa
    import pyarrow.parquet as pq

    try:
        file = pq.ParquetFile(pa.BufferReader(content))
        batches, size = [], 0
        for batch in file.iter_batches(_safe_batch_size(file.metadata), use_threads=False):
            limits.check_unzipped(size := size + batch.nbytes)
            batches.append(batch)
        rows = pa.Table.from_batches(batches).combine_chunks().to_pylist() if batches else []
    except (pa.ArrowException, OSError) as error:
        raise FormatError(f"The Parquet file is damaged: {error}") from None
    for column, names in _class_names(file.schema_arrow.metadata or {}).items():
        for row in rows:
            value = row[column]
            row[column] = [names.get(one) for one in value] if isinstance(value, list) else names.get(value)
    jsonrows.read(list(enumerate(rows, 1)), options, dataset)


def _safe_batch_size(metadata: Any) -> int:
    """Check the stated sizes. One stored value may stand in every row, so rows are decoded a few at a time."""
    limits.check_table(metadata.num_rows + 1, metadata.num_columns)
    groups = [metadata.row_group(position) for position in range(metadata.num_row_groups)]
    chunks = [group.column(position) for group in groups for position in range(group.num_columns)]
    limits.check(sum(chunk.num_values for chunk in chunks), limits.MAX_CELLS, "cells")
    limits.check_unzipped(sum(chunk.total_uncompressed_size for chunk in chunks))
    largest = max((group.total_byte_size for group in groups), default=0)
    return max(1, min(10_000, limits.MAX_UNZIPPED_BYTES // max(largest, 1)))


def _class_names(metadata: dict[bytes, bytes]) -> dict[str, dict[int, str]]:
    """Hugging Face stores a ClassLabel as an integer, -1 for none, and its names beside the schema."""
    features = json.loads(metadata.get(b"huggingface", b"{}")).get("info", {}).get("features", {})
    found = {}
    for column, feature in features.items():
        match feature:
            case {"names": names} | {"feature": {"names": names}} | [{"names": names}]:
                found[column] = dict(enumerate(names))
    return found


def write(dataset: Dataset) -> Written:
    import pyarrow as pa
    import pyarrow.parquet as pq

    header, rows = columns.table(dataset, nested=True)
    details = [(name, pa.string()) for name in ("entity", "value", "role", "group")]
    types = {
        "confidence": pa.float64(),
        "spans": pa.list_(pa.struct([("start", pa.int32()), ("end", pa.int32()), *details])),
    }
    cells = list(zip(*rows, strict=True)) or [()] * len(header)
    table = pa.table(
        {name: pa.array(column, types.get(name, pa.string())) for name, column in zip(header, cells, strict=True)}
    )
    buffer = pa.BufferOutputStream()
    pq.write_table(table, buffer, row_group_size=10_000)
    return Written(buffer.getvalue().to_pybytes())

"""Parquet, as pandas and Hugging Face write it."""

import json
from typing import Any

from . import columns, jsonrows, limits
from .records import Dataset, FormatError, ReadOptions, Written


def read(content: bytes, options: ReadOptions, dataset: Dataset) -> None:
    import pyarrow as pa
    import pyarrow.parquet as pq

    try:
        metadata = pq.read_metadata(pa.BufferReader(content))
        shared, batch_size = _plan(metadata)
        file = pq.ParquetFile(pa.BufferReader(content), read_dictionary=shared)
        rows, size = [], 0
        for group in range(metadata.num_row_groups):
            for batch in file.iter_batches(batch_size, [group], use_threads=False):
                limits.check_unzipped(size := size + sum(map(_expanded_size, batch.columns)))
                plain = [
                    one.dictionary_decode() if isinstance(one, pa.DictionaryArray) else one for one in batch.columns
                ]
                rows += pa.record_batch(plain, batch.schema.names).to_pylist()
    except (pa.ArrowException, OSError) as error:
        raise FormatError(f"The Parquet file is damaged: {error}") from None
    for column, names in _class_names(file.schema_arrow.metadata or {}).items():
        for row in rows:
            value = row[column]
            row[column] = [names.get(one) for one in value] if isinstance(value, list) else names.get(value)
    jsonrows.read(list(enumerate(rows, 1)), options, dataset)


def _plan(metadata: Any) -> tuple[list[str], int]:
    """Check the stated sizes, and choose the columns to read as dictionaries and the rows to read at a time.

    A value that is stored once may stand in every row, so a small file can expand without bound.
    """
    limits.check_table(metadata.num_rows + 1, metadata.num_columns)
    groups = [metadata.row_group(position) for position in range(metadata.num_row_groups)]
    chunks = [group.column(position) for group in groups for position in range(group.num_columns)]
    widths = {column.path: column.length or 0 for column in metadata.schema}
    limits.check(sum(chunk.num_values for chunk in chunks), limits.MAX_CELLS, "cells")
    limits.check_unzipped(
        sum(one.total_uncompressed_size + one.num_values * widths[one.path_in_schema] for one in chunks)
    )
    delta = [chunk for chunk in chunks if any(encoding.startswith("DELTA") for encoding in chunk.encodings)]
    shared = {chunk.path_in_schema for chunk in chunks} - {chunk.path_in_schema for chunk in delta}
    largest = max((chunk.total_uncompressed_size for chunk in delta), default=1)
    return sorted(shared), max(1, min(limits.MAX_ROWS, limits.MAX_UNZIPPED_BYTES // max(largest, 1)))


def _expanded_size(array: Any) -> int:
    import pyarrow as pa
    import pyarrow.compute as pc

    if isinstance(array, pa.DictionaryArray) and array.type.value_type in (pa.string(), pa.binary()):
        return pc.sum(pc.binary_length(array.dictionary).take(array.indices)).as_py() or 0
    if isinstance(array, pa.StructArray):
        return sum(map(_expanded_size, array.flatten()))
    return _expanded_size(array.values) if hasattr(array, "values") else array.nbytes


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

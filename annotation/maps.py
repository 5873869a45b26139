"""The map of a project: positions as the worker stored them, coloured by the labels of the moment."""

from __future__ import annotations

import json
from typing import TYPE_CHECKING

from django.db import connection

from annotation import curating
from annotation.models import File, Project

if TYPE_CHECKING:
    import numpy as np

PLACE = [("id", "<i8"), ("x", "<f4"), ("y", "<f4")]


def pack(ids: np.ndarray, points: np.ndarray) -> bytes:
    """What is stored: ids in ascending order, each with its position, stretched to fill the unit square."""
    import numpy as np

    points = 0.5 + (points - (points.min(axis=0) + points.max(axis=0)) / 2) / np.ptp(points, axis=0).clip(0.25)
    return np.rec.fromarrays([ids, *points.T], dtype=PLACE).tobytes()


def payload(project: Project, file: File) -> bytes:
    """What static/js/map.js reads, for the utterances in use. All numbers are little-endian.

    A uint32 gives the length of a JSON legend, which follows, padded so that the columns are aligned. Then come the
    ids (float64), x and y (float32), and each utterance's place in the legend (int32; -1 for no intent).
    """
    import numpy as np

    places = np.frombuffer(file.read(), PLACE)
    sql, parameters = project.utterances.active().values_list("pk", "intent").query.sql_with_params()
    with connection.cursor() as cursor:  # the ORM's own loop over the rows would double the time
        cursor.execute(sql, parameters)
        intent_of = dict(cursor.fetchall())
    places = places[np.isin(places["id"], np.fromiter(intent_of, np.int64))]
    intents = curating.by_title(project)
    entry_of = {intent.pk: entry for entry, intent in enumerate(intents)}
    entries = np.array([entry_of.get(intent_of[pk], -1) for pk in places["id"].tolist()], "<i4")
    legend = json.dumps([{"id": i.pk, "title": i.title, "colour": i.colour, "named": bool(i.name)} for i in intents])
    legend += " " * (-(4 + len(legend)) % 8)
    columns = [places["id"].astype("<f8"), places["x"], places["y"], entries]
    return b"".join([len(legend).to_bytes(4, "little"), legend.encode(), *(column.tobytes() for column in columns)])

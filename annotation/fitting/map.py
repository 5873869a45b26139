"""The job that lays the utterances out on the map."""

from annotation import maps
from annotation.fitting import prepare
from annotation.jobs.runner import Run
from annotation.models import File
from clustering import projection


def run(run: Run) -> None:
    if file := File.objects.newest(run.project, "space"):
        ids, space = prepare.load(file)
        File.objects.replace(run.project, "map", maps.pack(ids, projection.project(space.vectors)), step=run.step)

"""The project archive: one zip with everything that people put into a project.

`layout` defines the file, `writing` makes one, `reading` opens and checks one, and `restoring` stores it.
"""

from annotation.archive.reading import is_archive
from annotation.archive.restoring import restore, run
from annotation.archive.writing import write

__all__ = ["is_archive", "restore", "run", "write"]

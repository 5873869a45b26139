"""Time the screens of intents and utterances, and the map's frames in Chromium, on a copy of a large data folder.

python -m benchmarks.curating DATA_FOLDER
"""

import argparse
import re
import shutil
import tempfile
import time
from pathlib import Path
from statistics import median

from playwright.sync_api import sync_playwright

from tests.harness import Person, Server

REPEATS, FRAMES = 5, 60


def time_pages(person: Person, project: str) -> None:
    largest = re.findall(r'id="intent-(\d+)"', person.get(f"{project}intents/").text)[0]
    pages = ["overview/", "map/points/", "intents/", f"intents/{largest}/", f"intents/{largest}/check/", "history/"]
    searches = ["", "page=1000", "q=my+card", "q=my+card&by=meaning", "batch=1&origin=prediction"]
    for page in [*pages, *(f"utterances/?{query}" for query in searches)]:
        times = [person.http.get(project + page).raise_for_status().elapsed.total_seconds() for _ in range(REPEATS)]
        print(f"{page:40} median {1000 * median(times):4.0f} ms, first {1000 * times[0]:4.0f} ms")


def time_map(server: Server, person: Person, project: str) -> None:
    """The main thread's processor time for each frame while the whole map is dragged."""
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        for density in (1, 2):
            page = browser.new_page(viewport={"width": 1360, "height": 1400}, device_scale_factor=density)
            page.context.add_cookies(
                [{"name": n, "value": v, "url": server.url} for n, v in person.http.cookies.items()]
            )
            page.goto(f"{server.url}{project}overview/")
            page.locator("#map canvas").hover()
            page.mouse.down()
            tools = page.context.new_cdp_session(page)
            tools.send("Performance.enable", {"timeDomain": "threadTicks"})
            start = time.perf_counter()
            for frame in range(FRAMES):
                page.mouse.move(750 + frame, 850 + frame)
            seconds = time.perf_counter() - start
            metrics = {metric["name"]: metric["value"] for metric in tools.send("Performance.getMetrics")["metrics"]}
            busy = 1000 * metrics["TaskDuration"] / FRAMES
            print(f"map at pixel density {density}: {busy:.0f} ms of processor a move, {FRAMES / seconds:.0f} moves/s")
            page.close()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="its first project is timed, as admin with the tests' password")
    folder = parser.parse_args().folder
    with tempfile.TemporaryDirectory() as scratch:
        shutil.copytree(folder, Path(scratch, "data"))
        with Server(scratch) as server:
            person = Person.logged_in(server.url, "admin")
            time_pages(person, "/projects/1/")
            time_map(server, person, "/projects/1/")


if __name__ == "__main__":
    main()

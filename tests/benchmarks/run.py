"""`make bench`: run the benchmarks, each in its own process, and print their tables."""

import argparse
import importlib
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

from tests.benchmarks.chart import chart
from tests.benchmarks.figures import show

NAMES = sorted(path.stem.removeprefix("bench_") for path in Path(__file__).parent.glob("bench_*"))


def figures_of(name):
    return importlib.import_module(f"tests.benchmarks.bench_{name}").run()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", help=f"some of {', '.join(NAMES)}; all by default")
    parser.add_argument("--chart", type=Path, help="draw the figures beside APScheduler, as SVG")
    given = parser.parse_args()
    if unknown := set(given.names) - set(NAMES):
        parser.error(f"there is no benchmark {min(unknown)}")
    for name in given.names or NAMES:
        print(f"\n### {name}\n", flush=True)
        with ProcessPoolExecutor(1, get_context("spawn")) as pool:
            figures = pool.submit(figures_of, name).result()
        show(figures)
        if given.chart and name == "scheduler":
            given.chart.write_text(chart([f for f in figures if f.against == "APScheduler"]))


if __name__ == "__main__":
    main()

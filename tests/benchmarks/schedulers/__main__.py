"""One measure of one scheduler, in a process of its own: NAME MEASURE FOLDER [NUMBER]."""

import importlib
import json
import sys
import time

from tests.benchmarks.schedulers.workload import peak_mb

name, measure, folder, *numbers = sys.argv[1:]
start = time.perf_counter()
scheduler = importlib.import_module(f"tests.benchmarks.schedulers.with_{name}")
result = getattr(scheduler, measure)(folder, *map(int, numbers))
if measure == "start":
    result = {"ms": (result - start) * 1000, "mb": peak_mb()}
print(json.dumps(result))

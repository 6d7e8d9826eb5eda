"""`make soak`: simulate and fuzz seed after seed, then make busy daemons fail again and again."""

import argparse
import asyncio
from itertools import count, cycle, islice
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from tests.people import test_privacy
from tests.postgres import Postgres, as_the_store
from tests.simulation.fuzz import SWEEP_SEEDS, fuzz_seeds
from tests.simulation.jumble import jumble
from tests.simulation.kills import kill_under_load
from tests.simulation.takeovers import FAULTS, take_over_under_load
from tests.simulation.world import simulate
from tests.story import Story


async def live(years, first):
    days = rings = 0
    for seeds, seed in enumerate(count(first), 1):
        lived, rang = await simulate(seed)
        days, rings = days + lived, rings + rang
        over = days >= years * 365.25
        if over or seeds % 50 == 0:
            print(f"{seeds} seeds, {days / 365.25:.1f} years, {rings:,} rings", flush=True)
        if over:
            return


async def jumble_up(count, first):
    rings = sum([await jumble(seed) for seed in range(first, first + count)])
    print(f"{count} jumbles, {rings:,} rings", flush=True)


async def keep_private(count, first):
    for seed in range(first, first + count):
        with TemporaryDirectory() as folder:
            story = await Story(Path(folder)).start()
            try:
                await test_privacy.run(story, seed, steps=150)
            finally:
                await story.stop()
    print(f"{count} households kept their privacy", flush=True)


def take_over(count, seed):
    with TemporaryDirectory() as folder, Postgres.started(durable=True) as postgres:
        faults = islice(cycle(FAULTS), count)
        took, adds, rings, resends = take_over_under_load(Path(folder), postgres, faults, seed)
    print(f"{count} faults, {adds:,} answered adds, {rings:,} rings, {resends} resends")
    for fault, seconds in took.items():
        print(f"  {fault}: well again in {median(seconds):.1f} s, and {max(seconds):.1f} s at most")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--years", type=float, default=100, help="0 runs one seed")
    parser.add_argument("--seed", type=int, default=0, help="the first seed")
    parser.add_argument("--jumbles", type=int, default=300)
    parser.add_argument("--fuzz", type=int, default=SWEEP_SEEDS, help="seeds of the fuzzer")
    parser.add_argument("--households", type=int, default=8)
    parser.add_argument("--kills", type=int, default=200)
    parser.add_argument("--takeovers", type=int, default=125, help="a fifth restart the database")
    given = parser.parse_args()
    asyncio.run(live(given.years, given.seed))
    asyncio.run(jumble_up(given.jumbles, given.seed))
    asyncio.run(keep_private(given.households, given.seed))
    if given.fuzz and not fuzz_seeds(given.seed, given.fuzz):
        raise SystemExit("The fuzzer found faults.")
    if given.kills:
        with TemporaryDirectory() as folder:
            adds, rings = kill_under_load(Path(folder), given.kills, given.seed)
        print(f"{given.kills} kills, {adds:,} answered adds, {rings:,} rings")
    print("On PostgreSQL:")
    with Postgres.started() as postgres, as_the_store(postgres.url):
        asyncio.run(live(given.years / 10, given.seed))
    if given.takeovers:
        take_over(given.takeovers, given.seed)


if __name__ == "__main__":
    main()

"""A plain `planner list` without click, whose import takes longer than all the rest of it."""

import gc
import os


def ran_quickly(arguments: list[str]) -> bool:
    """False for any other command line, with nothing done."""
    words, homes = [], []
    rest = iter(arguments)
    for word in rest:
        if word == "--home" or word.startswith("--home="):
            homes.append(word[7:] or next(rest, ""))
        elif word != "--json":
            words.append(word)
    is_plain = words == ["list"] and len(homes) < 2 and all(map(_is_folder, homes))
    if not is_plain or "_PLANNER_COMPLETE" in os.environ:
        return False

    # Collecting, on the way and again at exit, would be a tenth of so short a life.
    gc.disable()
    from vyre_planner.surfaces.cli.listing import show_list
    from vyre_planner.surfaces.cli.run import Run

    with Run(homes, "--json" in arguments) as run:
        show_list(run, {})
    gc.freeze()
    return True


def _is_folder(word: str) -> bool:
    return bool(word.strip()) and not word.startswith("-")

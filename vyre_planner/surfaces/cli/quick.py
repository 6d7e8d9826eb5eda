"""A plain `planner list` without click, whose import takes longer than all the rest of it."""


def ran_quickly(arguments: list[str]) -> bool:
    """False for any other command line, with nothing done."""
    return False

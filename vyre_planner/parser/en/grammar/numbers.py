"""Numbers, ordinals and fractions in words."""

from vyre_planner.parser.en.grammar.english import alias, constant, listed, rule


@rule("NUMBER", "TENS -? ONES")
@rule("MINUTES", "TENS -? ONES")
def _compound(tens: int, ones: int) -> int:
    return tens + ones


@rule("NUMBER", "ONES hundred", "ONES hundred and? MINUTES|ONES")
def _hundreds(hundreds: int, rest: int = 0) -> int:
    return 100 * hundreds + rest


@rule("NUMBER", "a hundred", "a hundred and? MINUTES|ONES")
def _a_hundred(rest: int = 0) -> int:
    return 100 + rest


@rule("NUMBER", "a dozen", "ONES dozen")
def _dozens(count: int = 1) -> int:
    return 12 * count


constant("NUMBER", 6, "half a dozen")
alias("MINUTES", "oh|o|zero -? ONES")


@rule("YEAR", "two thousand and? MINUTES|ONES", "twenty MINUTES")
def _year(rest: int) -> int | None:
    return 2000 + rest if rest < 100 else None


@rule("ORDINAL", "TENS -? ORDINAL")
def _compound_ordinal(tens: int, ones: int) -> int | None:
    return tens + ones if ones < 10 else None


@rule("ORDINAL", "NUMBER th|nd|rd")
def _spaced_ordinal(number: int) -> int | None:
    return number if number <= 31 else None


@rule("POSITION", "ORDINAL -? last", "ORDINAL to|from the? last", "ORDINAL - to - last")
def _from_the_end(nth: int) -> int:
    return -nth


constant("POSITION", -1, "last|final")
constant("POSITION", -2, "penultimate", "next to last")


@rule("POSITIONS", "ORDINAL|POSITION")
def _one_position(nth: int) -> tuple[int, ...]:
    return (nth,)


@rule("POSITIONS", "ORDINAL|POSITION ,? and the? POSITIONS", "ORDINAL|POSITION , POSITIONS")
def _positions(nth: int, rest: tuple[int, ...]) -> tuple[int, ...] | None:
    return listed((nth,), rest)


@rule("FIGURED", "PAIR")
def _figures(pair: tuple[int, int]) -> float | None:
    return pair[0] / pair[1] if pair[0] < pair[1] else None


@rule("FRACTION", "NUMBER -? SHARE")
def _shares(count: int, share: int) -> float | None:
    return count / share if count < share else None


alias("FRACTION", "FIGURED")
constant("FRACTION", 1 / 3, "a third")


@rule(
    "MIXED",
    "NUMBER and a|an? FRACTION",
    "NUMBER FIGURED",
    "NUMBER a FRACTION",
    "NUMBER - and - a - FRACTION",
)
def _mixed(whole: int, fraction: float) -> float:
    return whole + fraction


@rule("DECIMAL", "NUMBER point ONES")
def _point(whole: int, tenths: int) -> float:
    return whole + tenths / 10

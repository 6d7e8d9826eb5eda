"""The words on either side of a part, as the judge needs to see them."""

from msgspec import Struct

from vyre_planner.parser import context
from vyre_planner.parser.parts import Part
from vyre_planner.parser.tokens import Token


class Setting(Struct, frozen=True):
    """What stands around a part."""

    kind: str
    opens: bool
    """No word of the title comes before it."""
    follows: bool
    """It comes straight after a part that is time."""
    before: str
    """The title's word before it, if any."""
    after: list[Token]
    """The title's next few words, if they follow at once."""
    verb: str
    """The first word of the title, after any "to"."""
    next_part: Part | None
    """The part that follows at once, if one does."""

    @property
    def attached(self) -> bool:
        return self.opens or self.follows

    @property
    def noun(self) -> str:
        """The next word, if the part could be describing it."""
        if not self.after or self.after[0].key in context.FUNCTION_WORDS:
            return ""
        word = self.after[0]
        return word.key if word.shape != "sign" or word.key in context.MEASURES else ""

    @property
    def commands(self) -> bool:
        """Whether that word is a verb with an object: "call mum", but not "call with mum"."""
        if not (self.attached and self.noun) or len(self.after) < 2:
            return False
        onward = self.after[1]
        if onward.key in context.FUNCTION_WORDS:
            return onward.key in context.OBJECTS
        named = onward.shape != "sign" and onward.key not in context.TIMED_THINGS
        return named and self.noun in context.ALSO_VERBS

    @property
    def names_a_thing(self) -> bool:
        return self.noun in context.TIMED_THINGS and not self.commands

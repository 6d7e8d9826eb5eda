"""A meaning and the present, to an instant or a repeat rule. Nothing here reads words."""

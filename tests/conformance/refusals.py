"""A refusal as any host makes it: an exception with a code."""

from contextlib import contextmanager

import pytest


@contextmanager
def refused(code):
    with pytest.raises(Exception, match=r"\w") as caught:
        yield
    assert getattr(caught.value, "code", None) == code, repr(caught.value)

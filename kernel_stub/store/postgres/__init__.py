"""Spaces in PostgreSQL. It needs the `postgres` extra, and is imported only where one is used."""

from importlib.util import find_spec

from kernel_stub.errors import KernelError

if not (find_spec("psycopg") and find_spec("psycopg_pool")):
    raise KernelError(
        "unavailable",
        "PostgreSQL needs the postgres extra. In the project's folder: pip install '.[postgres]'",
    )

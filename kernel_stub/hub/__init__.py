"""A hub: a process that holds its share of a database's Spaces, and serves all of them."""

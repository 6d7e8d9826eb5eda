"""Items to and from records, Tasks and events; the write queue; the follower."""

"""A CalDAV server. It meets the planner only through tools and events.

Each person has an `Account` of collections and resources, which is all that clients read.
`Mirror` brings the planner's changes into it, and `Uploads` takes clients' changes to the planner.
"""

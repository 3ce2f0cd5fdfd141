"""Locate, trace, search and map, and the trails that searches leave."""

# The session's slot for searches that may yet lead somewhere. While it is empty, a read need not import `trails`.
PENDING_SEARCHES = "searches"

"""Locate, trace, search and map."""

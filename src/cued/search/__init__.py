"""Locate, trace, search and map, and the trails that searches leave."""

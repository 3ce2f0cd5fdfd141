"""Fuzzing of the parsers that cued has of its own."""

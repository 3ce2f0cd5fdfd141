"""Benchmarks of locate, trace and search."""

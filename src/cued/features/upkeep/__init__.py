"""Keeping the store sound, small and true."""

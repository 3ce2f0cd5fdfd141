"""When to ask what was learned, and the importers."""

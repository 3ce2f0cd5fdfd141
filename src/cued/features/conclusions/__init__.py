"""Conclusions: what an agent answered after reading code, kept with its anchors and offered at a similar question."""

FOLDER = "conclusions"  # in the store, and the name of their index
WRITTEN_HERE = "own"  # in the ledger, the state of a conclusion whose words are in that window already
PROSE = (".md", ".mdx", ".rst", ".txt")

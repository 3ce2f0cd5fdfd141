"""What the source says now: symbols, fingerprints and verdicts."""

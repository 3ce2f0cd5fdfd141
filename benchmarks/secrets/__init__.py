"""Which made-up secrets reach the store, and which ordinary arguments redaction hides."""

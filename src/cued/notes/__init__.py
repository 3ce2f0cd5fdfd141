"""The records, their file format, the store, its index and their lifecycle."""

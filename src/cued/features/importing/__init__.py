"""What was known before cued came: instruction files, the memory of clients, and past sessions."""

"""What was learned before cued was installed: documents and past sessions."""

"""What sessions were seen to do, set against the files as they are now."""

"""What cued does with an event or a command. Each folder is one feature."""

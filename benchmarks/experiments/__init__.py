"""Four experiments on whether notes reach a model, and what follows. Each module with a `main` is one command."""

"""Where what was learned is kept. This is all that an event with nothing to learn or say imports."""

FILE = "howto.json"

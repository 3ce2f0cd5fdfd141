from tests.conclusions.support import shop  # noqa: F401

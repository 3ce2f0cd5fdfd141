import pytest

from cued.features.search import answers
from cued.notes.store import open_store
from cued.workspace.config import load_config


@pytest.fixture
def ask(project):
    """Call one of the four answers in this process, as `ask("locate", "Name")`."""

    def call(command, query="", **options):
        workspace = project.workspace
        return getattr(answers, command)(open_store(workspace), load_config(workspace), query, **options)

    return call


@pytest.fixture
def shop(project):
    project.write("shop/__init__.py", "from shop.net import Client\n")
    project.write(
        "shop/retry.py",
        '''\
        MAX_ATTEMPTS = 3


        def backoff_delay(attempt):
            """Seconds to sleep before a failed upload is tried again."""
            return min(2**attempt, 60) if attempt < MAX_ATTEMPTS else None


        def describe(error):
            return f"gave up: {error}"
        ''',
    )
    project.write(
        "shop/net.py",
        """\
        import json

        from .retry import backoff_delay as pause


        class Transport:
            def close(self):
                pass


        class Client(Transport):
            def __init__(self, host):
                self.host = host

            def send(self, body):
                pause(1)
                self.close()
                return json.dumps(body)
        """,
    )
    project.write(
        "shop/orders.py",
        """\
        from shop import Client, retry


        class Ledger:
            def close(self):
                pass


        def place_order(thing):
            client = Client("localhost")
            retry.backoff_delay(2)
            thing.close()
            return client.send({})
        """,
    )
    project.write(
        "tests/test_retry.py",
        """\
        from shop.retry import backoff_delay


        def test_a_failed_upload_sleeps_before_it_is_tried_again():
            assert backoff_delay(1) == 2
        """,
    )
    project.commit()
    return project

import pytest

from tests.clients.drivers import driver_for
from tests.clients.script import Edit, Kill, Read, Say, Shell

CHECK = "pytest -q -p no:cacheprovider test_tokenizer.py"


@pytest.mark.client
def test_the_next_session_takes_up_a_killed_one_and_is_told_the_earlier_fix(project):
    project.write(".gitignore", "__pycache__\n")
    project.write("tokenizer.py", 'def split(text):\n    return text.split(" ")\n')
    project.write("grammar.py", "DEPTH = 1\n")
    project.write(
        "test_tokenizer.py", 'from tokenizer import split\n\n\ndef test_tabs():\n    assert split("\\t") == []\n'
    )
    project.commit()
    claude = driver_for("claude-code", project)
    claude.install()
    broken, mended = '    return text.split(" ")', "    return text.split()"

    killed = claude.run(
        "Make the tokenizer accept tabs",
        Shell("cued task start 'Tabs separate tokens' --next 'run the parser group'"),
        Shell(CHECK),
        Read("tokenizer.py"),
        Edit("tokenizer.py", broken, mended),
        Shell(CHECK),
        Read("grammar.py"),
        Edit("grammar.py", "DEPTH = 1", "DEPTH = 2"),
        Kill(),
    )
    assert killed.status < 0

    same_error = Shell(CHECK)
    second = claude.run(
        "Carry on", Read("tokenizer.py"), Edit("tokenizer.py", mended, broken), same_error, Say("Seen.")
    )
    for fact in (
        "Goal: “Tabs separate tokens”",
        "run the parser group",
        "Make the tokenizer accept tabs",
        "edited grammar.py, tokenizer.py (uncommitted), and was cut off",
        f"OUT OF DATE: `{CHECK}` passed",
        "changed since: grammar.py",
    ):
        assert fact in second.first
    earlier = set(second.before(same_error).splitlines())
    told = [line for line in second.after(same_error).splitlines() if "[failure" in line and line not in earlier]
    assert any("resolved" in line.lower() and "edit" in line and "tokenizer.py" in line for line in told), told
    assert second.stdout.strip() == "Seen."

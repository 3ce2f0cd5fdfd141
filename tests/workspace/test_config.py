import pytest

from cued.workspace.config import Config, load_config_and_problems


def settings(project):
    return load_config_and_problems(project.workspace)


def test_the_clone_overrides_the_user_who_overrides_the_repository(project):
    project.write(".cued/config.toml", "event_budget = 200\nwindow_budget = 300\ncapture_after = 4")
    project.write(project.home / ".config/cued/config.toml", "event_budget = 400\nwindow_budget = 500")
    project.write(".git/cued/config.toml", "event_budget = 700")
    assert settings(project) == (Config(event_budget=700, window_budget=500, capture_after=4), [])


@pytest.mark.parametrize(
    "line", ['model = "someone/else"', 'distill_command = "sh"', "share_by_default = true", "holdout = 1.0"]
)
def test_a_repository_cannot_choose_what_is_the_users_to_choose(project, line):
    project.write(".cued/config.toml", line)
    config, [problem] = settings(project)
    assert config == Config()
    assert "only your own config" in problem


def test_a_file_as_people_save_it_reads_the_same(project):
    project.write(".cued/config.toml", "\ufeff\r\n\r\nEvent-Budget = 200\r\n")
    assert settings(project) == (Config(event_budget=200), [])


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("event_budget = 5", "from 100"),
        ('capture = "no"', "true or false"),
        ('test_commands = "tox"', "list of strings"),
        ("budgit = 300", "no such setting"),
    ],
)
def test_a_bad_setting_is_named_and_costs_no_other(project, line, cause):
    project.write(".cued/config.toml", f"{line}\ntrail_limit = 7")
    config, [problem] = settings(project)
    assert config == Config(trail_limit=7)
    assert cause in problem


def test_an_edit_is_noticed(project):
    for limit in (1, 2):
        project.write(".cued/config.toml", f"trail_limit = {limit}")
        assert settings(project)[0].trail_limit == limit

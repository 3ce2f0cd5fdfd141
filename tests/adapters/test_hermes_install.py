import json

import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

from cued.install.clients import install, uninstall
from cued.install.layouts.hermes import installation
from cued.install.plan import Target
from cued.workspace.paths import Workspace

CONFIGS = [
    "",
    "# Only a comment",
    "model: x  # mine\n",
    "plugins:\nmcp_servers: ~\n",
    "plugins:  # none yet\n  enabled: []\nmcp_servers: {}\n",
    "plugins: {enabled: [a, b]}  # flow\n",
    "plugins:\n    # mine\n    enabled:\n        - a  # first\n        # - b\n    disabled: [c]\n\n# end\n",
    "plugins:\n  enabled:\n  - a\nmcp_servers:\n  other:\n    command: x\n# end\n",
    "plugins:\n  disabled: []\nnote: |\n  部署 😀\n",
    '{"plugins": {"enabled": ["a"]}}',
    "---\nmemory:\n  provider: other\n",
    "\ufeffplugins:\r\n  enabled:\r\n    - a\r\n",
]


def edits():
    planned = installation(Target(Workspace("/repo", "/repo/.git/cued")))
    return planned.hooks[-1], planned.mcp[0]


def hermes_checks(project):
    return [(c["level"], c["message"]) for c in project.json("doctor", status=None) if c["topic"] == "hermes"]


@pytest.fixture
def config(project):
    (project.home / ".hermes").mkdir()
    return project.home / ".hermes/config.yaml"


@pytest.mark.parametrize("original", CONFIGS)
def test_init_is_a_guest_in_the_config(project, config, original):
    config.write_bytes(original.encode())
    for _ in range(2):
        install(Target(project.workspace), ["hermes"], [], mcp=True)
    text = config.read_text(encoding="utf-8-sig")
    before, after = yaml.safe_load(original) or {}, yaml.safe_load(text)
    assert after["plugins"]["enabled"] == ["cued", *(before.get("plugins") or {}).get("enabled", [])]
    assert after["mcp_servers"]["cued"]["args"][-1] == "cued.mcp"
    assert after.get("memory") == before.get("memory")
    assert text.count("#") == original.count("#")
    uninstall(Target(project.workspace), [], [])
    assert config.read_bytes() == original.encode()
    assert [path.name for path in config.parent.iterdir()] == ["config.yaml"]


@pytest.mark.parametrize(
    "original",
    ["plugins: [a", "- a\n", "plugins: 3\n", "plugins: {enabled: a}\n", "shared: &p [a]\nplugins:\n  enabled: *p\n"],
)
def test_a_config_that_cannot_be_edited_safely_is_refused_untouched(project, config, original):
    config.write_text(original)
    assert "config.yaml" in project.cued("init", "--harness", "hermes", "--no-model", status=None).stderr
    assert (config.read_text(), list(config.parent.iterdir())) == (original, [config])


def test_uninstall_leaves_no_provider_that_is_gone():
    config = "memory:\n  provider: cued\n  limit: 1\nplugins:\n  enabled: [a, cued]\n"
    assert edits()[0].remove(config) == "memory:\n  limit: 1\nplugins:\n  enabled: [a]\n"


def test_a_server_is_updated_with_the_users_own_fields_kept():
    server = yaml.safe_load(edits()[1].add("mcp_servers:\n  cued:\n    command: old\n    timeout: 5\n"))
    assert server["mcp_servers"]["cued"]["timeout"] == 5
    assert server["mcp_servers"]["cued"]["command"] != "old"


words = st.text("ab #:'é-", min_size=1, max_size=4)
sections = st.dictionaries(words, words | st.lists(words, max_size=2), min_size=1, max_size=2)
plugins = st.fixed_dictionaries({"other": words}, optional={"enabled": st.lists(words, min_size=1, max_size=3)})


@settings(derandomize=True, deadline=None, max_examples=60)
@given(
    st.fixed_dictionaries({"model": sections}, optional={"plugins": plugins, "mcp_servers": sections}),
    st.sampled_from([True, False, None]),
    st.sampled_from([2, 4]),
    st.sampled_from([20, 200]),
)
def test_adding_and_removing_changes_no_other_setting(original, flow, indent, width):
    text = yaml.safe_dump(original, default_flow_style=flow, indent=indent, width=width, allow_unicode=True)
    plugin, server = edits()
    added = server.add(plugin.add(text))
    assert yaml.safe_load(added)["plugins"]["enabled"][0] == "cued"
    assert yaml.safe_load(server.remove(plugin.remove(added))) == original


@settings(derandomize=True, deadline=None, max_examples=300)
@given(
    st.lists(
        st.sampled_from(
            [
                "plugins:",
                "enabled:",
                "cued",
                "\n",
                "\n  ",
                "- ",
                " ",
                "[",
                "]",
                "{",
                "}",
                ",",
                "&a",
                "*a",
                "<<:",
                "#",
                "?",
                "|",
                "1",
            ]
        )
    )
)
def test_any_text_is_edited_or_refused(pieces):
    plugin = edits()[0]
    try:
        plugin.remove("".join(pieces))
        added = plugin.add("".join(pieces))
    except ValueError:
        return
    assert "cued" in yaml.safe_load(added)["plugins"]["enabled"]


def test_the_active_profile_gets_the_plugin(project, config):
    config.with_name("active_profile").write_text("work\n")
    project.cued("init", "--harness", "hermes", "--user", "--no-model")
    assert (config.parent / "profiles/work/plugins/cued/plugin.yaml").exists()


def test_doctor_runs_what_the_plugin_would_and_sees_it_disabled(project, config):
    project.cued("init", "--harness", "hermes", "--no-model")
    assert [level for level, _ in hermes_checks(project)] == ["ok"]
    config.write_text(config.read_text().replace("plugins:", "plugins:\n  disabled: [cued]"))
    (config.parent / "plugins/cued/cued.json").write_text(json.dumps({"command": ["./gone", "-m", "cued.hook"]}))
    failed = [message for level, message in hermes_checks(project) if level == "failed"]
    assert ("does not answer" in failed[0], "hermes plugins enable cued" in failed[1]) == (True, True)

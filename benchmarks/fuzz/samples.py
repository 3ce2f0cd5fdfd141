"""Good inputs for each parser."""

import json

NOTES = (
    '+++\nformat = 1\nid = "k3v9x2"\nkind = "gotcha"\nanchors = ["src/retry.py::backoff", "src/retry.py:1-3"]\n'
    'depends = ["src/cart.py"]\nverify = "pytest -k retry"\ncreated = 2026-01-31T09:00:00Z\ncost_calls = 3\n'
    '[[stamps]]\nref = "src/retry.py::backoff"\nscheme = "1"\ndigest = "ab12"\nlines = "4-7"\nuses = ["LIMIT=12"]\n'
    "+++\nRetries stop after 3 attempts.\n",
    '+++\n# Ask first.\nguard = "caution"\nsupersedes = ["abc123"]\nrevoked = "no"\nrevoked_on = "2026-02-01"\n'
    '[[cues]]\npath = "src/**/*.py"\nevent = "read"\ncooldown = "1h30m"\nnot_before = "2026-01-01"\n'
    '[[cues]]\ncommand = "pytest *"\nunless = "-x"\n[[cues]]\nsymbol = "backoff"\nsemantic = "slow"\n+++\nCareful.\n',
)
CONFIGS = (
    "a.b.c = [{d.e = 1}]\n",
    'event_budget = 300\ncapture = false\ntest_commands = ["just test *"]\nrisky_commands = ["pytest -x"]\n',
)
_CHANGE = {"id": "a1", "step": 1, "time": 1.7e9, "evidence": "user-said", "session": "s"}
_TASK = {"goal": "Fix it", "status": "active", "branch": "main", "commit": "ab" * 20, "base": "", "next": "Read"}
_CONTRACT = {"files": ["src/retry.py"], "scope": ["docs/**"], "first": "cat src/retry.py", "validate": "pytest -q"}
TASKS = tuple(
    json.dumps({"format": 1, "changes": [_CHANGE | {"values": _TASK | _CONTRACT | {"decisions": ["k3v9x2"]} | more}]})
    for more in ({}, {"branch": "feature"})
)
REFS = ("src/retry.py::backoff", "src/retry.py:1-7", "./src/retry.py", "src/retry.py::A.b()", "src\\retry.py:4", "src")
PATTERNS = ("src/**/*.py", "pages/[id].ts?", "git push --force*", "rm -rf '*'", "cd a && npx tsc | tee x", "*a*b*c")
ANSWERS = (
    "Done.\n<cued-notes>\n- **note:** Retries stop\n  after 3\nanchors: `src/retry.py::backoff`, a.py\nkind: gotcha\n"
    'check: pytest\nquote: "never"\n1. note: Another\n</cued-notes>',
    "<cued-notes>\n```\nnote: nothing new to save.\n```\n</cued-notes>",
)
MARKDOWN = (
    "---\nglobs: *.ts\npaths:\n  - src\n---\n# Rules #\n\n- Run `pytest -q` before `Lock.take()` in src/retry.py:4.\n"
    "  - See [the guide](docs/a.md), **backoff** and https://example.com/a.\n<!-- a -->\n1. First\n```sh\nls\n```\n",
)
COMMANDS = (
    "cd src && sed -n '1,40p;50p' retry.py | head -5; cat *.py > out.txt 2>&1; cd $'a\\x00' && grep -r x; rm b",
    'for f in {a,b}.py; do A=1 uv run pytest -q "$f" || echo $(tail -n +3 ${f%.py}); done',
    "cat <<'EOF' >> a.py\nx = 1\nEOF\nrg -n --glob '*.py' 'back(off)?' src && git commit -m \"x\"",
    "bash -c 'find . -name \"*.py\" -exec grep -l x {} \\; | xargs sed -i s/a/b/' && awk 'NR>=3 && NR<9' src/retry.py",
    "python3 - <<EOF\nopen('a.py', 'w').write('x')\nEOF\nif [[ -f a ]]; then timeout 5 npm test; fi &",
    "apply_patch <<EOF\n*** Begin Patch\n*** Update File: a.py\n*** Move to: b.py\n@@\n-a\n+b\n*** End Patch\nEOF",
)
PATCHES = (COMMANDS[-1], '--- a/x.py\t2026\n+++ "b/x y.py"\n@@ -1 +1 @@\n-a\n+b\nrename from a\nrename to b\n')
OUTPUTS = (
    'Traceback (most recent call last):\n  File "/tmp/a/b.py", line 3, in f\nKeyError: 0x7f3a 12:00:01\n'
    "FAILED tests/test_a.py::test_a[1] - assert 1 == 2\n=== 1 failed, 2 passed in 0.12s ===",
    "\x1b[31msrc/a.ts(3,1): error TS2304: no name\x1b[0m\nerror[E0425]: x\n --> src/a.rs:1:2\n--- FAIL: TestA (0.0s)\n"
    "npm ERR! code 1\nsh: 1: x: not found\nTests: 1 failed, 2 total\nmake: *** [all] Error 2",
)
PROMPTS = ("Why does `backoff()` in @src/retry.py:4 fail? See Lock.take, HTTPServer and 部署前备份.\n\n```\nx\n```",)
SECRETS = (
    'export API_KEY="abc123def456"\npassword: hunter22x\nAuthorization: Bearer abc.def1ghi.jklmn\ntoken is a1b2c3d4e',
    "curl -s -u me:pass1 https://me:pass@example.com --token abcdef1 && mysql -u root -psecret",
    "-----BEGIN RSA PRIVATE KEY-----\nAAAA\n-----END RSA PRIVATE KEY----- eyJhbGciOiJI.eyJzdWIiOiIx.abcdefgh sk-ant-a1",
    "SG.aaaaaaaaaaaaaaaa.b ghp_a xoxb-1 AIza1 hooks.slack.com/services/T0/B0 pypi-Ag npm_a secret.key(x) _pass=a.b",
)
SETTINGS = {
    ".json": '{\n  "a": ["é"], // why\n  "hooks": {"Stop": [{"hooks": [{"command": "x"}]}]},\n  "mcpServers": {}\n}\n',
    ".toml": '# mine\nmodel = "a"\n\n[mcp_servers.other]\ncommand = "x"\nargs = ["a"]\n\n[[b]]\nc = {d = 1}\n',
    ".yaml": "# a\nmodel: &a {x: 1}\nplugins:\n  enabled:\n    - one\nmcp_servers:\n  b:\n    command: |\n      x\n",
}
_CALL = {"type": "tool_use", "id": "c", "name": "Bash", "input": {"command": "cat src/retry.py"}}
_SAID = {"sessionId": "s", "cwd": "ROOT", "uuid": "u", "timestamp": "2026-01-01T00:00:00Z"}
_RAN = {"type": "CommandExecution", "id": "c", "command": ["sh", "-c", "pytest"], "exit_code": 1, "cwd": "ROOT"}
_ROWS = (
    [
        _SAID | {"type": "user", "message": {"content": "Fix it"}},
        _SAID | {"type": "assistant", "message": {"content": [_CALL]}},
        _SAID | {"type": "user", "message": {"content": [{"type": "tool_result", "tool_use_id": "c", "content": "x"}]}},
    ],
    [
        {"timestamp": "2026-01-01T00:00:00Z", "type": "session_meta", "payload": {"id": "s", "cwd": "ROOT"}},
        {"type": "event_msg", "payload": {"type": "item_completed", "item": _RAN}},
    ],
)
TRANSCRIPTS = tuple("\n".join(map(json.dumps, rows)) for rows in _ROWS)

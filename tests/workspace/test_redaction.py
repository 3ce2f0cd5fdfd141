import random
import string

import pytest

from benchmarks.secrets.cases import load, squeezed
from cued.workspace.privacy import holds_secrets
from cued.workspace.redaction import excerpt, redact, redact_source


def fake(length, letters=string.ascii_letters + string.digits):
    """Made at run time, so that no scanner takes this file for a leak."""
    return "7" + "".join(random.Random(length).choices(letters, k=length - 1))


UPPER = string.ascii_uppercase + string.digits
SECRETS = [
    ("sk-ant-api03-{}", fake(40)),
    ("sk-proj-{}", fake(48)),
    ("OPENAI key sk-{}", fake(48)),
    ("AKIA{}", fake(16, UPPER)),
    ("aws_secret_access_key = {}", fake(40)),
    ("ghp_{}", fake(36)),
    ("github_pat_{}", fake(60)),
    ("glpat-{}", fake(20)),
    ("xoxb-1234-{}", fake(24)),
    ("https://hooks.slack.com/services/T000/B000/{}", fake(24)),
    ("AIza{}", fake(35)),
    ("sk_live_{}", fake(24)),
    ("npm_{}", fake(36)),
    ("hf_{}", fake(34)),
    ("pypi-AgEI{}", fake(50)),
    ("SG." + fake(22) + ".{}", fake(43)),
    ("eyJhbGciOiJIUzI1NiJ9.eyJzdWIiOiIxIn0.{}", fake(43)),
    ("postgres://admin:{}@db.example/shop", "hunter2"),
    ("redis://:{}@cache.example:6379", "p@ss"),
    ("curl -H 'Authorization: Bearer {}' https://api.example", fake(30)),
    ("curl -u admin:{} https://api.example", "swordfish"),
    ("mysql -u root -p{} shop", "swordfish"),
    ("deploy --token {}", fake(20)),
    ("DATABASE_PASSWORD={}", "swordfish"),
    ('export STRIPE_SECRET_KEY="{}"', "open sesame"),
    ('{{"api_key": "{}"}}', fake(32)),
    ("DefaultEndpointsProtocol=https;AccountKey={};Suffix=x", fake(60)),
    ('{{"password":"{}"}}', "nodigits"),
    ('secret_key    = "{}"', "nodigits"),
    ("'password' => '{}'", "nodigits"),
    ("first line\\nghp_{}", fake(36)),
    ("aws configure set aws_secret_access_key {}", "OPEN_sesame"),
    ("helm repo add shop https://charts.example --password {}", "amazing"),
    ("the password is {}", "Tr0ub4dor&3"),
    ("-----BEGIN OPENSSH PRIVATE KEY-----\n{}\n-----END OPENSSH PRIVATE KEY-----", fake(70)),
    ("-----BEGIN RSA PRIVATE KEY-----\n{}", fake(64)),
]
ORDINARY = [
    "commit 3b18e512dba79e4c8300dd08aeb37f8e728b8dad",
    "sha256:9f86d081884c7d659a2feaa0c55ad015a3bf4f1b2b0b822cd15d6c15b0f00a08",
    "id 123e4567-e89b-12d3-a456-426614174000",
    "token = lexer.next_token()",
    "password = request.form['password']",
    "api_key = os.environ.get('API_KEY')",
    "SECRET_KEY=$SECRET_KEY",
    "TOKEN=<your token>",
    "max_tokens = 4096",
    "def check(password: str, token: Token) -> bool:",
    "https://example.com:8080/path@v2",
    "git@example.com:team/shop.git",
    "pip install sk-learn task-runner-for-long-running-things",
    "The token is refreshed every hour",
    "private_key = ~/.ssh/id_ed25519",
    "mkdir -p build/out2 && docker run -u root -p 8080:80 nginx",
    "cargo test -p cipher2 && pytest -p no:cacheprovider",
    "git show 3b18e512dba79e4c8300dd08aeb37f8e728b8dad:apps/web/src/useFolderNavigationState.ts",
    "cued forget --session 123e4567-e89b-12d3-a456-426614174000",
    "grep -rn 'password=' src && cat /tmp/tmpx8k2m9q4z7w1r5t3y6u0/out.txt",
    "docker login --password-stdin -u ci < token.txt",
    "The password is hashed with argon2id, and the token is a base64 string.",
    "Error: password: required",
    "function unwrap(privateKey: Uint8Array, secret: sharedSecret)",
    "CACHE_KEY=users make test",
    "Drop the --password option",
    "if (typeof privateKey === 'object') get('/a?key1=value1')",
    "The login page has a breadcrumb, and its typography is the bottleneck",
    "After login, `sealAesGcm` wraps the secret at 1440x900",
    "gh pr view 7 --jq '.comments[] | select(.author.login == \"coderabbitai\")'",
    "grep -A5 'supervisord' auth.yml",
    "Fixed the password check in commit 3b18e512dba79e4c8300dd08aeb37f8e728b8dad",
    "All tests pass: `pnpm test auth`",
]


@pytest.mark.parametrize(("form", "secret"), SECRETS, ids=[form[:24] for form, _ in SECRETS])
def test_a_secret_goes_and_its_surroundings_stay(form, secret):
    result = redact(f"before {form.format(secret)}")
    assert secret not in result.text
    assert result.found
    assert result.text.startswith("before ")
    assert redact(result.text) == (result.text, ())


@pytest.mark.parametrize("text", ORDINARY)
def test_hashes_and_ordinary_code_are_left_alone(text):
    assert redact(text) == (text, ())


def test_no_cut_leaves_part_of_a_secret():
    secret = fake(36)
    for limit in range(8, 60):
        assert secret[:4] not in excerpt(f"use ghp_{secret} here", limit)


@pytest.mark.parametrize("name", ["tuning", "second", "third", "unseen"])
def test_nearly_all_of_the_labelled_secrets_go_and_a_second_pass_changes_nothing(name):
    cases = [case for seed in range(3) for case in load(name, seed) if not holds_secrets(case.path)]
    cleaned = [(redact_source(case.text, case.path) if case.path else redact(case.text)).text for case in cases]
    leaks = [case for case, text in zip(cases, cleaned, strict=True) if case.is_in(squeezed(text.encode()))]
    assert len(leaks) <= (0.07 if name == "third" else 0.02) * len(cases)
    assert [text for case, text in zip(cases, cleaned, strict=True) if not case.path and redact(text).found] == []


@pytest.mark.parametrize(
    ("text", "kept"),
    [
        ("a <private>x</private> b < PRIVATE >y\nz</Private> c", "a [private] b [private] c"),
        ("a <private>x <private>y</private> z</private> b", "a [private] b"),
        ("a <private>x and all the rest", "a [private]"),
        ("İİİ <private>x</private> b </private>", "İİİ [private] b </private>"),
        ("the `<private>` tag, and KEY=<private key>", "the `<private>` tag, and KEY=<private key>"),
    ],
)
def test_private_spans_go(text, kept):
    assert redact(text).text == kept


def test_a_long_private_span_brings_no_half_secret_within_the_cut():
    assert (
        excerpt(f"<private>{'x ' * 1040}</private> ghp_{fake(36)} end", 100) == "[private] [redacted GitHub token] end"
    )


def test_source_keeps_its_lines_and_its_expressions():
    source = (
        f'password = candidate\nkey = """-----BEGIN PRIVATE KEY-----\n{fake(64)}\n-----END PRIVATE KEY-----"""\nx = 1'
    )
    assert redact_source(source, "a.py").text == 'password = candidate\nkey = """[redacted private key]\n\n"""\nx = 1'


def test_any_mixture_of_telling_pieces_is_redacted_without_a_fault():
    chance = random.Random(0)
    pieces = [
        *"\"'`\\\n\t =:,(|@<>$İ密\ud800",
        "password",
        "key",
        "://",
        "mysql",
        " -p",
        " -u a",
        "echo ",
        "login",
        " is ",
    ]
    pieces += [
        "<<<",
        "${",
        ":-",
        "sk-",
        "value",
        " |",
        "<private>",
        "[redacted ",
        "aB3xK9mQ2pL7",
        "-----BEGIN PRIVATE KEY",
    ]
    for _ in range(3000):
        text = "".join(chance.choices(pieces, k=chance.randrange(1, 14)))
        assert len(excerpt(text, 40)) <= 40
        assert redact_source(text, "a.py").text.count("\n") == text.count("\n")
        assert redact(text).found or redact(text).text == text

import random
import string

import pytest

from cued.workspace.redaction import excerpt, redact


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

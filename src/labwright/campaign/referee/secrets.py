"""Keeps credentials that lie among a paper's code from reaching a model."""

import re

from labwright.outside.files import decode, stem

# Not `env.py`, `next_token.py` or `secret_sharing.py`, which a referee must read.
SECRET_NAME = re.compile(
    r"(?i)(?:.*[-_. ])?(?:secrets?|credentials?|passwords?|api[-_]?keys?|service[-_]?account"
    r"|(?:access|auth|hf|huggingface|openai|private|wandb)[-_]?(?:key|token))"
    r"|client_secret.*|keys?|token|kaggle"
)
KEY = re.compile(
    r"\b(?:sk-[\w-]{20,}|hf_\w{30,}|gh[pousr]_\w{30,}|github_pat_\w{30,}|AKIA[A-Z0-9]{16}"
    r"|AIza[\w-]{35}|xox[abprs]-[\w-]{10,})"
    r"|-----BEGIN [A-Z ]{0,20}PRIVATE KEY-----[\w\s+/=\\]{0,8000}"
)
# A value with a digit in it, so that `token = tokenizer.eos_token` stays.
ASSIGNED = re.compile(
    r"""(?i)((?:api[-_]?key|secret(?:[-_]\w{1,12})?|password|token|\bkey)["']?[ \t]{0,4}[:=]"""
    r"""[ \t]{0,4}["']?)(?=[\w/+=-]{0,200}\d)[\w/+=-]{16,}(?![\w.(\[])"""
)
HIDDEN = "[secret removed]"


def holds_secrets(name: str) -> bool:
    return bool(SECRET_NAME.fullmatch(stem(name)))


def without_secrets(content: bytes) -> tuple[bytes, bool]:
    """As UTF-8, with each line in its place, and whether anything was removed."""
    text, keys = KEY.subn(lambda match: HIDDEN + "\n" * match[0].count("\n"), decode(content))
    text, values = ASSIGNED.subn(rf"\1{HIDDEN}", text)
    return text.encode(errors="replace"), bool(keys or values)

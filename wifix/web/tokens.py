"""The operator's token, and the tokens that let one device send scans and do nothing else."""

import hmac

from wifix_scans.errors import WifixError
from wifix_scans.records import MAX_NAME

MIN_LENGTH = 12
HOW_TO_MAKE_ONE = "export WIFIX_TOKEN=$(python3 -c 'import secrets; print(secrets.token_hex(16))')"


def checked(token: str | None, needed_for: str) -> str:
    if not token:
        raise WifixError(f"{needed_for} needs a token. To make one: {HOW_TO_MAKE_ONE}")
    if len(token) < MIN_LENGTH or not all("!" <= character <= "~" for character in token):
        raise WifixError(f"a token must be at least {MIN_LENGTH} ASCII characters, with no spaces")
    return token


def for_device(secret: str, device: str) -> str:
    """The name and its signature, in lower case because FIND3's app lowers the address that it is given."""
    if not 0 < len(device) <= MAX_NAME:
        raise WifixError(f"a device name must have 1 to {MAX_NAME} characters")
    name = device.encode(errors="replace")
    return f"{name.hex()}-{hmac.new(secret.encode(), name, 'sha256').hexdigest()[:24]}"


def device_of(secret: str, token: str) -> str | None:
    """The device whose token this is, if it is one."""
    try:
        device = bytes.fromhex(token.partition("-")[0]).decode()
        return device if same(token, for_device(secret, device)) else None
    except (ValueError, WifixError):
        return None


def same(given: str, token: str) -> bool:
    return hmac.compare_digest(given.encode(errors="replace"), token.encode())

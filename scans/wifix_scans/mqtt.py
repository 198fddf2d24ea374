"""From a URL to a paho client: `mqtt[s]://user:password@host:port?ca=FILE&cert=FILE&key=FILE`."""

import re
import ssl
import time
from collections.abc import Callable
from typing import Any
from urllib.parse import parse_qsl, unquote, urlsplit

from paho.mqtt.client import Client
from paho.mqtt.enums import CallbackAPIVersion, MQTTErrorCode
from paho.mqtt.reasoncodes import ReasonCode

from wifix_scans.errors import WifixError

KEEPALIVE_S = 30
CONNECT_TIMEOUT_S = 10.0
_PORTS = {"mqtt": 1883, "mqtts": 8883}
_NO_HANDSHAKE = "did not answer as a broker; check the port, and mqtt:// against mqtts://"


class BrokerError(WifixError):
    """The broker cannot be used with this URL as things stand: a bad URL, login or certificate."""


class BrokerAwayError(BrokerError):
    """The broker does not answer, which may pass."""


class HandshakeError(BrokerAwayError):
    """Something answers, but not in the version of MQTT that was offered."""


def redact(url: str) -> str:
    """Any URL, however malformed, without its login and query: the form for messages and logs."""
    if re.search(r"(?i)[?&]password=", url):
        url = url.partition("?")[0]
    scheme = re.match(r"(?:\w+://)?", url)
    assert scheme
    return scheme[0] + url[scheme.end() :].rpartition("@")[2].partition("?")[0]


def client(url: str, client_id: str = "", **options: Any) -> Client:
    """A client that is set up for `url` but not yet connected. `options` are those of paho's `Client`."""
    try:
        parts = urlsplit(url)
        host, port = parts.hostname, parts.port or _PORTS[parts.scheme]
        if (
            not host
            or parts.scheme not in _PORTS
            or parts.path.strip("/")
            or "@" in parts.query + parts.fragment
        ):
            raise ValueError
        host.encode("idna")
    except (ValueError, KeyError):
        raise BrokerError(
            f"{redact(url)} is not a broker's URL. Write mqtt://HOST:PORT or "
            "mqtts://USER:PASSWORD@HOST:PORT, with any / ? # or @ in the password percent-encoded"
        ) from None
    files = dict(parse_qsl(parts.query, keep_blank_values=True))
    if files.keys() - ({"ca", "cert", "key"} if parts.scheme == "mqtts" else set()):
        raise BrokerError(f"{redact(url)}: the only options are ca, cert and key, and they need mqtts://")

    made = Client(CallbackAPIVersion.VERSION2, client_id, **options)
    made.connect_timeout = CONNECT_TIMEOUT_S
    made.reconnect_delay_set(1, 5)
    if parts.username is not None:
        made.username_pw_set(unquote(parts.username), parts.password and unquote(parts.password))
    if parts.scheme == "mqtts":
        made.tls_set_context(_tls(files))
    made.connect_async(host, port, KEEPALIVE_S)
    return made


def _tls(files: dict[str, str]) -> ssl.SSLContext:
    try:
        context = ssl.create_default_context(cafile=files.get("ca"))
        if "cert" in files:
            context.load_cert_chain(files["cert"], files.get("key"))
    except OSError as error:
        raise BrokerError(f"cannot load {' or '.join(files.values())} for TLS: {error.strerror}") from None
    return context


def connect(
    url: str, client_id: str = "", prepare: Callable[[Client], object] | None = None, **options: Any
) -> Client:
    """A client that the broker has accepted, or a `BrokerError` that says why not. No thread is started.

    `prepare` sets callbacks first. Its `on_connect` is called for this connection too.
    """
    made = client(url, client_id, **{"reconnect_on_failure": False, **options})
    if prepare:
        prepare(made)
    callers, answers = made.on_connect, list[ReasonCode]()
    where = f"the MQTT broker at {redact(url)}"

    def on_connect(*arguments: Any) -> None:
        answers.append(arguments[3])
        if callers and not answers[-1].is_failure:
            callers(*arguments)

    made.on_connect = on_connect
    try:
        made.reconnect()
    except ssl.SSLCertVerificationError as error:
        raise BrokerError(
            f"the certificate of {where} is not trusted: {error.verify_message}. "
            "For your own CA, add ?ca=FILE"
        ) from None
    except (ssl.SSLError, ConnectionResetError):
        raise HandshakeError(f"{where} {_NO_HANDSHAKE}") from None
    except OSError as error:
        raise BrokerAwayError(f"cannot reach {where}: {error.strerror or error}") from None
    deadline = time.monotonic() + CONNECT_TIMEOUT_S
    while not answers and time.monotonic() < deadline and made.loop(0.2) == MQTTErrorCode.MQTT_ERR_SUCCESS:
        pass
    made.on_connect = callers
    if made.is_connected():
        return made
    if socket := made.socket():
        socket.close()
    if not answers or answers[0] == "Unsupported protocol version":
        raise HandshakeError(f"{where} {_NO_HANDSHAKE}")
    if str(answers[0]) in ("Server unavailable", "Server busy"):
        raise BrokerAwayError(f"{where} is busy")
    raise BrokerError(f"{where} refused the login ({answers[0]}); check the user and password in the URL")

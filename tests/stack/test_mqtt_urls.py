from urllib.parse import quote

import pytest
from hypothesis import given
from hypothesis import strategies as st

from wifix_scans import mqtt


@pytest.mark.parametrize(
    ("url", "shown"),
    [
        ("mqtts://ann:secret@host:8883?ca=ca.pem", "mqtts://host:8883"),
        ("redis://:secret@[::1]:6379/2", "redis://[::1]:6379/2"),
        ("unix:///run/redis.sock?password=se@secret", "unix:///run/redis.sock"),
        ("ann:secret@host", "host"),
    ],
)
def test_a_url_is_shown_without_its_login(url, shown):
    assert mqtt.redact(url) == shown


@given(st.text("/?#@:[]% &=x", max_size=6), st.text("/?#@:[]% &=x", max_size=6))
def test_no_message_holds_a_password_however_badly_it_is_quoted(before, after):
    url = f"mqtt://ann:{before}secret{after}@127.0.0.1:1"
    assert "secret" not in mqtt.redact(url)
    try:
        assert mqtt.client(url).host == "127.0.0.1"
    except mqtt.BrokerError as error:
        assert "secret" not in str(error)


@pytest.mark.parametrize(
    ("url", "cause"),
    [
        ("localhost", "not a broker's URL"),
        ("http://localhost:1", "not a broker's URL"),
        ("mqtt://localhost:99999", "not a broker's URL"),
        ("mqtt://a..b", "not a broker's URL"),
        ("mqtt://localhost?ca=ca.pem", "need mqtts://"),
        ("mqtts://localhost?verify=no", "only options"),
        ("mqtts://localhost?ca=missing.pem", "missing.pem"),
    ],
)
def test_a_bad_url_is_refused_with_its_cause(url, cause):
    with pytest.raises(mqtt.BrokerError, match=cause):
        mqtt.client(url)


def test_a_password_may_hold_any_character(make_broker):
    password = "p@ss/wörd#?"
    broker = make_broker(password=password)
    client = mqtt.connect(broker.url.replace(password, quote(password, safe="")))
    assert client.is_connected()
    client.disconnect()


def test_tls_to_a_plain_port_is_explained(broker):
    with pytest.raises(mqtt.BrokerError, match="mqtt:// against mqtts://"):
        mqtt.connect(broker.url.replace("mqtt:", "mqtts:"))

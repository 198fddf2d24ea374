"""Servers that a venue brings: default settings, access lists, TLS, and the demo's stand-ins."""

import datetime
import ipaddress

import pytest
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

from support.stream import changed, heard, identities, send, stored
from support.waiting import wait_for
from wifix.stack.builtin import Amqtt, Fakeredis
from wifix.stack.process import free_port
from wifix_broker_worker.connection import READER_COMMANDS, WORKER_COMMANDS, StoreError
from wifix_broker_worker.store import Store


@pytest.mark.parametrize("share", [None, False], ids=["mqtt-5", "mqtt-3.1.1"])
def test_a_default_mosquitto(start_worker, make_broker, store, walk, share):
    broker = make_broker(settings="")
    start_worker(mqtt=broker.url, share=share, client_id="venue-7")
    send(broker.url, walk)
    assert identities(stored(store, len(walk))) == identities(walk)
    assert "as venue-7-0 " in broker.log.read_text()


def test_amqtt_and_fakeredis(start_worker, cleanup, tmp_path, phone, monkeypatch):
    monkeypatch.setattr("wifix_scans.mqtt.CONNECT_TIMEOUT_S", 3)  # amqtt never answers an offer of MQTT 5
    broker = cleanup.enter_context(Amqtt(tmp_path / "mqtt"))
    server = cleanup.enter_context(Fakeredis(tmp_path / "redis"))
    start_worker(mqtt=broker.url, redis=server.url, history_size=5)
    with Store(server.url) as store, store.subscribe() as feed:
        send(broker.url, [phone[0], *phone])
        assert identities(heard(feed, len(phone))) == identities(phone)
        wait_for(lambda: len(stored(store)) == 5)
        assert store.forget(phone[0].device)


def test_the_listed_redis_commands_are_enough(start_worker, broker, make_redis, phone):
    def user(name, commands):
        channels = "resetchannels &wifix:default:* &wifix:default:position:* &wifix:default:event:*"
        return f"user {name} on >secret ~wifix:default:* {channels} " + " ".join(f"+{c}" for c in commands)

    users = ["user default off", user("worker", WORKER_COMMANDS), user("reader", READER_COMMANDS)]
    address = f"127.0.0.1:{make_redis(settings=chr(10).join(users)).port}/3"
    start_worker(redis=f"redis://worker:secret@{address}", silence=0.2, expiry=1, history_size=5)
    with Store(f"redis://reader:secret@{address}") as store, store.subscribe(events=True) as feed:
        send(broker.url, phone)
        heard(feed, len(phone))
        wait_for(lambda: len(stored(store)) == 5 and not store.latest())
        assert store.workers()
        with pytest.raises(StoreError, match="does not allow"):
            store.forget(phone[0].device)
    with Store(f"redis://worker:secret@{address}") as store:
        assert store.forget(phone[0].device)


@pytest.mark.parametrize("option", ["--mqtt", "--redis"])
def test_a_wrong_password_is_named_and_never_shown(wifix, make_broker, make_redis, model_path, option):
    urls = {"--mqtt": make_broker(password="right").url, "--redis": make_redis(password="right").url}
    urls[option] = urls[option].replace("right", "hunter2")
    error = wifix("worker", model_path, *(word for pair in urls.items() for word in pair), status=1).err
    assert "refused the login" in error
    assert "hunter2" not in error
    assert "right" not in error


@pytest.mark.parametrize(
    "url", ["localhost:6379", "http://h", "redis://u:hunter2/x@h", "redis://u:hunter2?@h", "redis://h?ca=x"]
)
def test_a_bad_redis_url(url):
    with pytest.raises(StoreError) as error:
        Store(url)
    assert "hunter2" not in str(error.value)


@pytest.fixture
def certificate(tmp_path):
    """One file with a key and its self-signed certificate for 127.0.0.1."""
    key, now = ec.generate_private_key(ec.SECP256R1()), datetime.datetime.now(datetime.UTC)
    name = x509.Name([x509.NameAttribute(x509.NameOID.COMMON_NAME, "test")])
    day = datetime.timedelta(days=1)
    signed = (
        x509.CertificateBuilder(name, name, key.public_key(), 1, now - day, now + day)
        .add_extension(
            x509.SubjectAlternativeName([x509.IPAddress(ipaddress.ip_address("127.0.0.1"))]), False
        )
        .sign(key, hashes.SHA256())
    )
    pem = serialization.Encoding.PEM
    secret = key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    (tmp_path / "server.pem").write_bytes(signed.public_bytes(pem) + secret)
    return tmp_path / "server.pem"


def test_tls_is_verified(start_worker, make_broker, make_redis, certificate, phone):
    mqtt_port, redis_port = free_port(), free_port()
    broker = make_broker(
        settings=f"listener {mqtt_port} 127.0.0.1\ncertfile {certificate}\nkeyfile {certificate}"
    )
    make_redis(
        settings=f"tls-port {redis_port}\ntls-cert-file {certificate}\ntls-key-file {certificate}\n"
        "tls-auth-clients no"
    )
    for url in (f"rediss://127.0.0.1:{redis_port}", f"rediss://localhost:{redis_port}?ca={certificate}"):
        with pytest.raises(StoreError, match="not trusted"):
            Store(url).ping()

    url = f"rediss://127.0.0.1:{redis_port}?ca={certificate}"
    start_worker(mqtt=f"mqtts://127.0.0.1:{mqtt_port}?ca={certificate}", redis=url)
    crowd = [scan for number in range(20) for scan in changed(phone, device=f"d{number}")]
    send(broker.url, crowd)
    with Store(url) as store:
        assert identities(stored(store, len(crowd))) == identities(crowd)

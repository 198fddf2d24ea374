"""Make a deployment's certificates, passwords and access lists. Run it again to grant or revoke."""

import argparse
import hashlib
import ipaddress
import os
import re
import secrets
import shutil
import subprocess
from pathlib import Path
from string import Template

import msgspec

from wifix.stack.servers import password_line
from wifix_broker_worker.connection import READER_COMMANDS, WORKER_COMMANDS
from wifix_scans.atomic import write_atomically
from wifix_scans.wire import Topics, escape

HERE = Path(__file__).parent
ROLES = ("worker", "web", "reader")
RESERVED = (*ROLES, "mosquitto", "redis", "ca")


def new_secret() -> str:
    return secrets.token_hex(20)


class Logins(msgspec.Struct):
    host: str
    site: str
    compose: bool
    passwords: dict[str, str]
    devices: dict[str, list[str]] = {}  # of each collector
    token: str = msgspec.field(default_factory=new_secret)
    # Whoever knew a worker's client id could take over its session and the scans that wait there.
    client_id: str = msgspec.field(default_factory=lambda: f"wifix-{secrets.token_hex(6)}")
    version: int = 1


def make_certificates(folder: Path, host: str) -> None:
    def request(name: str, subject: str, *more: str) -> None:
        key = ["-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-nodes", "-keyout", f"{name}.key"]
        command = ["openssl", "req", "-x509", "-days", "3650", "-subj", subject, "-out", f"{name}.pem"]
        subprocess.run([*command, *key, *more], cwd=folder, check=True, capture_output=True)

    try:
        name = f"IP:{ipaddress.ip_address(host)}"
    except ValueError:
        name = f"DNS:{host}"
    request("ca", "/CN=wifix CA", "-addext", "keyUsage=critical,keyCertSign")
    names = f"subjectAltName={name},DNS:localhost,DNS:broker,DNS:redis"
    leaf = ["-addext", names, "-addext", "basicConstraints=critical,CA:FALSE"]
    request("server", "/CN=wifix", "-CA", "ca.pem", "-CAkey", "ca.key", *leaf)


def server_files(logins: Logins) -> dict[str, str]:
    def filled(template: str, **values: str) -> str:
        return Template((HERE / template).read_text()).substitute(values, site=escape(logins.site))

    acl = filled("mosquitto/acl.template")
    for login, devices in logins.devices.items():
        acl += f"\nuser {login}\n"
        acl += "".join(f"topic write {Topics(logins.site).of('scans', device)}\n" for device in devices)
    return {
        "mosquitto/acl": acl,
        "mosquitto/passwd": "".join(f"{password_line(*pair)}\n" for pair in logins.passwords.items()),
        "redis/users.conf": filled(
            "redis/users.conf.template",
            worker_commands=" ".join(f"+{command}" for command in WORKER_COMMANDS),
            reader_commands=" ".join(f"+{command}" for command in READER_COMMANDS),
            **{role: hashlib.sha256(logins.passwords[role].encode()).hexdigest() for role in ROLES},
        ),
    }


def environment(logins: Logins, login: str) -> str:
    broker = redis = f"[{logins.host}]" if ":" in logins.host else logins.host
    if logins.compose and login in ("worker", "web"):
        broker, redis = "broker", "redis"
    elif login in ROLES:
        broker = redis = "localhost"
    url = f"{login}:{logins.passwords[login]}@{{}}?ca=ca.pem"
    values = {
        "SITE": logins.site,
        "MQTT": "mqtts://" + url.format(f"{broker}:8883"),
        "REDIS": login in ROLES and "rediss://" + url.format(f"{redis}:6380"),
        "CLIENT_ID": login == "worker" and logins.client_id,
        "TOKEN": login == "web" and logins.token,
    }
    return "".join(f"WIFIX_{name}={value}\n" for name, value in values.items() if value)


def write(folder: Path, logins: Logins) -> None:
    """A subfolder for each service and login. Only `folder` is closed, so each service can read its own."""
    files = server_files(logins) | {f"{name}/env": environment(logins, name) for name in logins.passwords}
    files |= {f"{name}/ca.pem": (folder / "ca.pem").read_text() for name in logins.passwords}
    for name in ("server.pem", "server.key"):
        files |= {f"{server}/{name}": (folder / name).read_text() for server in ("mosquitto", "redis")}
    files["logins.json"] = msgspec.json.encode(logins).decode()
    os.umask(0o022)
    for name, text in files.items():
        (folder / name).parent.mkdir(exist_ok=True)
        write_atomically(folder / name, text.encode())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument(
        "--host", help="the first time: the name or address by which collectors reach the broker"
    )
    parser.add_argument("--site", default="default", help="the first time: the site's name")
    parser.add_argument("--compose", action="store_true", help="the first time: for Compose, not systemd")
    parser.add_argument(
        "--grant", nargs="+", metavar=("LOGIN", "DEVICE"), help="let a collector send for devices"
    )
    parser.add_argument("--revoke", metavar="LOGIN", help="delete a collector's login")
    asked = parser.parse_args()
    folder: Path = asked.folder
    for name in filter(None, [asked.site, asked.grant and asked.grant[0]]):
        if not re.fullmatch(r"[A-Za-z0-9_-]+", name):
            parser.error(f"{name!r}: sites and logins are named with letters, digits, _ and -")
    if asked.grant and (asked.grant[0] in RESERVED or len(asked.grant) < 2):
        parser.error(f"--grant takes a login other than {', '.join(RESERVED)}, and then its devices")

    if (folder / "logins.json").exists():
        logins = msgspec.json.decode((folder / "logins.json").read_bytes(), type=Logins)
        if asked.host not in (None, logins.host):
            parser.error(f"{folder} was made for {logins.host}; another host needs another folder")
    elif not asked.host:
        parser.error("--host is needed the first time")
    elif folder.exists() and any(folder.iterdir()):
        parser.error(f"{folder} is not empty")
    else:
        folder.mkdir(parents=True, exist_ok=True)
        folder.chmod(0o700)
        make_certificates(folder, asked.host)
        logins = Logins(asked.host, asked.site, asked.compose, {role: new_secret() for role in ROLES})
    if asked.revoke:
        if logins.devices.pop(asked.revoke, None) is None:
            parser.error(f"no collector has the login {asked.revoke}")
        del logins.passwords[asked.revoke]
        shutil.rmtree(folder / asked.revoke, ignore_errors=True)
    if asked.grant:
        login, *devices = asked.grant
        logins.passwords.setdefault(login, new_secret())
        logins.devices[login] = sorted({*logins.devices.get(login, []), *devices})
    write(folder, logins)
    print(f"Wrote {folder}. A running broker takes up changes on SIGHUP.")


if __name__ == "__main__":
    main()

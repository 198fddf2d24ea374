"""Phones reached by adb-shell, over USB or TCP, with no adb server."""

import sys
from collections.abc import Callable
from contextlib import suppress
from typing import Any

import usb1

from wifix_collector.keys import Signer
from wifix_collector.options import PhoneOptions
from wifix_collector.problems import PhoneError, Problem

# adb-shell opens libusb while it is imported. Its own guard blames a missing libusb on pip, and lets a
# libusb that cannot start break TCP as well.
usb_problem: Problem | None = None
try:
    from adb_shell.transport.usb_transport import UsbTransport
except (OSError, usb1.USBError) as error:
    usb_problem = Problem.NO_LIBUSB if isinstance(error, OSError) else Problem.NO_USB
    sys.modules["adb_shell.transport.usb_transport"] = None  # type: ignore[assignment]

from adb_shell.adb_device import AdbDevice  # noqa: E402
from adb_shell.exceptions import InvalidCommandError  # noqa: E402
from adb_shell.transport.tcp_transport import TcpTransport  # noqa: E402

PROMPT_S = 60.0


class DirectLink:
    def __init__(self, address: str, route: str, transport: Any, options: PhoneOptions) -> None:
        self.address, self.route, self._options = address, route, options
        self._device = AdbDevice(transport, options.timeout)

    def open(self, prompted: Callable[[], object]) -> None:
        signer, problem = (
            Signer(self._options.key),
            Problem.UNREACHABLE if self.route == "TCP" else Problem.LOST,
        )

        def on_prompt(_: object) -> None:
            nonlocal problem
            problem = Problem.UNAUTHORISED  # from here on, an unanswered prompt is a plain timeout
            prompted()

        try:
            self._device.connect([signer], None, PROMPT_S, self._options.timeout, on_prompt)
        except usb1.USBErrorBusy:
            raise PhoneError(Problem.BUSY) from None
        except (usb1.USBErrorAccess, usb1.USBErrorNotSupported):
            raise PhoneError(Problem.NO_PERMISSION) from None
        except InvalidCommandError as error:
            raise PhoneError(Problem.TLS_ONLY if "STLS" in str(error) else problem) from None
        except Exception as error:  # adb-shell's errors share no base class
            raise PhoneError(problem) from error

    def shell(self, command: str) -> str:
        limit = self._options.timeout
        try:
            output: bytes = self._device.shell(command, limit, limit, limit, decode=False)
        except Exception as error:
            raise PhoneError(Problem.LOST) from error
        return output.decode(errors="replace")

    def close(self) -> None:
        with suppress(OSError, usb1.USBError):
            self._device.close()


class _Tcp(TcpTransport):  # type: ignore[misc]
    def bulk_read(self, numbytes: int, transport_timeout_s: float) -> bytes:
        # adb-shell would spin on a closed connection until its timeout.
        data: bytes = super().bulk_read(numbytes, transport_timeout_s)
        if not data:
            raise ConnectionResetError
        return data


def tcp_link(address: str, host: str, port: int, options: PhoneOptions) -> DirectLink:
    return DirectLink(address, "TCP", _Tcp(host, port), options)


class UsbBus:
    """Lists the phones on USB, by serial number, or by port where that cannot be read."""

    def __init__(self, options: PhoneOptions) -> None:
        self._options = options
        self._serials: dict[str, str] = {}  # reading one opens the device, so it is done once a plugging

    def links(self) -> list[DirectLink]:
        if usb_problem:
            raise PhoneError(usb_problem)
        try:
            ports = {"usb-" + "-".join(map(str, t.port_path)): t for t in UsbTransport.find_all_adb_devices()}
        except usb1.USBError:
            raise PhoneError(Problem.NO_USB) from None
        self._serials = {port: self._serials.get(port) or _serial(ports[port]) for port in ports}
        serials = list(self._serials.values())
        return [
            DirectLink(
                serial if serial and serials.count(serial) == 1 else port, "USB", ports[port], self._options
            )
            for port, serial in self._serials.items()
        ]


def _serial(transport: Any) -> str:
    try:
        return transport.serial_number or ""
    except usb1.USBError:
        return ""

"""adb-shell's real USB transport, on stand-ins for libusb's devices that lead to simulated phones."""

import socket
from types import SimpleNamespace

import pytest
import usb1

from support.phones import numbered
from support.waiting import wait_for
from wifix_collector import direct
from wifix_collector.problems import Problem

IN, OUT = 0x81, 0x01


def getters(**values):
    return SimpleNamespace(**{f"get{name}": lambda value=value: value for name, value in values.items()})


class Handle:
    def __init__(self, device):
        self.device, self.wire = device, None

    def kernelDriverActive(self, interface):
        return False

    def claimInterface(self, interface):
        if self.device.fault:
            raise self.device.fault
        host, port = self.device.phone.address.split(":")
        self.wire = socket.create_connection((host, int(port)))
        self.wire.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)

    def bulkWrite(self, endpoint, data, timeout):
        assert endpoint == OUT
        return self.wire.send(data)

    def bulkRead(self, endpoint, length, timeout):
        assert endpoint == IN
        if data := self.wire.recv(length):
            return data
        raise usb1.USBErrorNoDevice

    def releaseInterface(self, interface):
        if not self.wire:
            raise usb1.USBErrorNotFound

    def close(self):
        self.wire.close()


class Device:
    def __init__(self, phone, port, fault=None, subclass=0x42):
        self.phone, self.port, self.fault, self.subclass = phone, port, fault, subclass

    def iterSettings(self):
        setting = getters(Class=0xFF, SubClass=self.subclass, Protocol=1, Number=1)
        setting.iterEndpoints = lambda: [getters(Address=IN), getters(Address=OUT)]
        return [setting]

    def getBusNumber(self):
        return 1

    def getPortNumberList(self):
        return [self.port]

    def getSerialNumber(self):
        self.open()
        return self.phone.serial

    def open(self):
        if self.fault is usb1.USBErrorAccess:
            raise self.fault
        return Handle(self)


@pytest.fixture
def bus(monkeypatch):
    if direct.usb_problem:
        pytest.skip(direct.usb_problem.value)
    devices = []
    context = SimpleNamespace(getDeviceIterator=lambda skip_on_error: list(devices))
    monkeypatch.setattr(direct.UsbTransport, "USB1_CTX", context)
    return devices


def test_phones_are_found_as_they_are_plugged_in_and_replugged(bus, make_phone, start_fleet):
    fleet, scans = start_fleet()
    assert fleet.problem.problem is Problem.NO_PHONE
    mate, pixel = make_phone("4.4"), make_phone("14")
    bus += [Device(None, 1, subclass=0), Device(mate, 2), Device(pixel, 3)]
    mate.hears(numbered(1))
    pixel.hears(numbered(2))
    wait_for(lambda: len(scans) == 2)

    bus.pop()
    pixel.unplug()
    wait_for(lambda: fleet.phones[pixel.serial].problem)
    pixel.plug()
    pixel.hears(numbered(3))
    bus.append(Device(pixel, 4))
    wait_for(lambda: len(scans) == 3)
    assert {serial: phone.scans for serial, phone in fleet.phones.items()} == {
        mate.serial: 1,
        pixel.serial: 2,
    }
    assert "by USB" in fleet.phones[mate.serial].about


@pytest.mark.parametrize(
    ("fault", "problem"), [(usb1.USBErrorBusy, Problem.BUSY), (usb1.USBErrorAccess, Problem.NO_PERMISSION)]
)
def test_a_phone_that_cannot_be_opened_says_why_and_blocks_no_other(
    fault, problem, bus, make_phone, start_fleet
):
    well = make_phone()
    bus += [Device(make_phone(), 1, fault), Device(well, 2)]
    well.hears(numbered(1))
    fleet, _ = start_fleet()
    blocked, working = fleet.settle()
    assert blocked.problem.problem is problem
    assert working.last.rssi == numbered(1).rssi


def test_a_serial_number_chooses_among_phones(bus, make_phone, start_fleet):
    other, chosen = make_phone(), make_phone()
    bus += [Device(other, 1), Device(chosen, 2)]
    fleet, _ = start_fleet(phones=[chosen.serial, "ABSENT"])
    chosen.looked_again()
    assert not other.commands
    assert "Looked for ABSENT" in str(fleet.problem)


@pytest.mark.parametrize(
    ("error", "problem"),
    [("OSError('no library')", Problem.NO_LIBUSB), ("usb1.USBErrorOther()", Problem.NO_USB)],
)
def test_without_libusb_the_message_says_so_and_tcp_still_works(error, problem, wifix, make_phone, tmp_path):
    (tmp_path / "sitecustomize.py").write_text(
        f"import usb1\ndef fail(self): raise {error}\nusb1.USBContext.open = fail\n"
    )
    phone = make_phone()
    phone.hears(numbered(1))
    doctor = wifix("doctor", "--phone=ANY", "--phone", phone.address, status=1, env={"PYTHONPATH": tmp_path})
    usb, tcp = doctor.lines[:2]
    assert usb["message"] == problem.value
    assert tcp["status"] == "ok"

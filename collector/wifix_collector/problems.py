"""What can be wrong with a phone, and what to do about it."""

from enum import Enum

from wifix_scans.errors import WifixError


class Problem(Enum):
    NO_PHONE = (
        "No phone found. Plug one in with a data cable, and turn on USB debugging in its developer options "
        "(to show those, tap Build number seven times)."
    )
    NO_LIBUSB = (
        "USB needs the libusb library. Install it (`apt install libusb-1.0-0`, `brew install libusb`), "
        "or run `adb start-server`."
    )
    NO_USB = "No access to USB. In a container, pass /dev/bus/usb in, or use --phone HOST:PORT."
    NO_PERMISSION = (
        "No permission to open the phone on USB. On Linux, add a udev rule "
        "(`apt install adb` brings one), join the plugdev group and plug it in again. "
        "Elsewhere, run `adb start-server`."
    )
    BUSY = (
        "The phone is busy: another program, perhaps another wifix, holds its USB interface. Close it, or "
        "run `adb start-server` before both so that they share the phone."
    )
    UNAUTHORISED = (
        "This computer is not authorised yet. Unlock the phone and accept “Allow USB debugging?”, "
        "with “Always allow” ticked."
    )
    TLS_ONLY = (
        "This is wireless debugging over TLS, which works only through an adb server. "
        "Run `adb pair HOST:PORT` with the code that the phone shows, and leave that server running."
    )
    UNREACHABLE = (
        "Cannot reach the phone. Check its address and network. After each restart it needs "
        "`adb tcpip 5555` over the cable, or wireless debugging turned on and paired."
    )
    OFFLINE = "The adb server lists the phone as offline. Unlock it, and plug it in again."
    LOST = "The phone was disconnected or does not answer. It is picked up again as soon as it is back."
    WIFI_OFF = "Wi-Fi is off. Turn it on; the phone need not join a network."
    STALE = (
        "Scans are stale: the phone gives no new results. Keep it unlocked with the screen on "
        "(developer options, Stay awake) and battery saver off."
    )
    NOTHING_HEARD = "The phone hears no access point. Keep its screen on, and turn Location on."
    UNREADABLE = "Its scans cannot be used:"
    TWIN = "Another connection already reads a phone by this name, so this one is left alone."


class PhoneError(WifixError):
    def __init__(self, problem: Problem, detail: str = "") -> None:
        super().__init__(f"{problem.value} {detail}." if detail else problem.value)
        self.problem = problem

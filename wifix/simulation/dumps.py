"""What each generation of Android prints about its last scan."""

from functools import cache

from wifix_scans.records import Scan

FLAGS = "[WPA2-PSK-CCMP][ESS]"
_HEADERS = {
    "A": "  BSSID              Frequency   RSSI  Flags             SSID",
    "B": "    BSSID              Frequency  RSSI    Age      SSID                                 Flags",
    "C": "    BSSID              Frequency  RSSI  Age(sec)   SSID                                 Flags",
    "D": f"    BSSID              Frequency      RSSI           Age(sec)     {'SSID':37}Flags",
}


def table(scan: Scan, layout: str, elapsed: float = 0.0, flags: str = FLAGS) -> str:
    """The header and rows, `elapsed` seconds after the scan. With no results, the header is left out too."""
    lines = [_HEADERS[layout]] if scan.bssid else []
    for i, bssid in enumerate(scan.bssid):
        mhz, level = scan.mhz[i] if scan.mhz else 2412, round(scan.rssi[i])
        ssid, age = scan.ssid[i] if scan.ssid else "", elapsed + ((scan.age[i] or 0) if scan.age else 0)
        padded = ssid + " " * (32 - len(ssid.encode("utf-16-le")) // 2)  # Java counts UTF-16 units
        seconds = f"{age:.3f}" if age <= 1000 else ">1000.0"
        rest = {
            "A": f"{level:5}  {flags:16}  {ssid}",
            "B": f"{level:5}  {age:7.3f}{'+' if i % 2 else ' '}   {padded}  {flags}",
            "C": f"{level:5}   {seconds:>7}    {padded}  {flags}",
            "D": f"{f'{level}(0:{level - 2}/1:{level - 4})':>18}   {seconds:>7}    {padded}  {flags}",
        }[layout]
        lines.append(f"  {bssid:>17}  {mhz:9}  {rest}")
    return "".join(line + "\n" for line in lines)


def wifi_dump(rows: str | None, enabled: bool) -> str:
    """`dumpsys wifi`, which from Android 8 has no table."""
    results = "" if rows is None else f"Latest scan results:\n{rows}\n"
    return (
        f"Wi-Fi is {'enabled' if enabled else 'disabled'}\n{_decoys()}{results}"
        "Locks acquired: 0 full, 18 scan\nScan Cache:\n{02:00:00:00:00:03,2412,-60,3s}\n"
    )


def scanner_dump(rows: str, layout: str) -> str:
    """`dumpsys wifiscanner`. Only its first table is the scan."""
    other = table(Scan(bssid=["02:00:00:00:00:04"], rssi=[-66], ssid=["Far away"]), layout)
    return (
        "WifiScanningService - Log Begin ----\nWifiScanningService - Log End ----\n\n"
        f"Latest scan results:\n{rows}\n"
        f"Latest native scan results:\n{other}\nLatest native pno scan results:\n{other}\n"
    )


@cache
def _decoys() -> str:
    """About 200 kB of lines that have addresses and levels but are no scan, with three-byte characters."""
    records = "".join(
        f" rec[{n}]: time=01-02 10:{n // 60:02}:{n % 60:02}.123 processed=ConnectedState what=CMD_RSSI_POLL "
        f'"首都国际机场贵宾休息室" 02:00:00:00:{n // 256:02x}:{n % 256:02x} rssi=-{40 + n % 50} f=5180\n'
        for n in range(1300)
    )
    return (
        'mWifiInfo SSID: "Saved network", BSSID: 02:00:00:00:00:01, Supplicant state: COMPLETED, RSSI: -51\n'
        f"{records}mLastBssid 02:00:00:00:00:02\n"
    )

"""What a column's heading says about it."""

import re
from functools import lru_cache
from typing import NamedTuple

from wifix_scans.cells import mac_in, tidy
from wifix_scans.records import MAX_NAME, ap_name

# Headings in lower case, without punctuation or unit. Where a table has two of one role, the earlier counts.
SYNONYMS = {
    "x": "x ecoord easting",
    "y": "y ncoord northing",
    "lon": "longitude lon lng long",
    "lat": "latitude lat",
    "z": "z",
    "floor": "floor floorid floorno floornumber floornum floorlevel floorname flr storey story "
    "etage étage stockwerk geschoss piso planta piano andar этаж 楼层",
    "building": "building buildingid buildingname bldg",
    "device": "device deviceid devicename phone phoneid phonename devicemac "
    "clientmac client scanner receiver",
    "user": "user userid username surveyor",
    "t": "t timestamp unixtime unixtimestamp epoch datetime time ts scantime timeofday zeit 时间",
    "date": "date datum",
    "scan": "scan scanid scanno scannumber scanindex fingerprint fingerprintid sample sampleid measurementid",
    "point": "point pointid pointname rp rpid location locationid room label name",
    "bssid": "bssid mac macaddress macaddr apmac apbssid ap apid apname accesspoint wap",
    "rssi": "rssi rss dbm signal signalstrength signallevel strength "
    "meanrssi avgrssi averagerssi medianrssi rssimean rssiavg rssiaverage rssimedian",
    "level": "level",  # Android's word for the signal, and an architect's for the floor
    "mhz": "mhz frequency freq",
    "age": "age",
    "ssid": "ssid essid",
}
_ROLES = {word: (role, rank) for role, words in SYNONYMS.items() for rank, word in enumerate(words.split())}

UNITS = (
    "m|metres|meters|cm|mm|km|ft|feet|px|pixels|deg|degrees|°"
    "|s|sec|seconds|ms|millis|us|μs|ns|utc|dbm|db|%|mhz|ghz"
)
_OF_A_PLACE = "(?:pos|position|coord|[ck]oordinate|loc|location|local|map|ref|rp|true|real|actual|gt|label)*"
_PLACE = re.compile(f"{_OF_A_PLACE}(x|y|z|floor){_OF_A_PLACE}")  # PosX, x_coord, true_floor
_CHANNEL = re.compile(r"ch(annel)?[ _]?\d+|\d+ ?mhz", re.IGNORECASE)  # which may follow an address
_UNIT = re.compile(rf"(.+?)(?:\s*[(\[](?:in )?([^()\[\]]*)[)\]]|(?: in |[\s_/]+)({UNITS}))", re.IGNORECASE)
_NUMBERED_AP = re.compile(r"(w?ap|mac|b?ssid|rssi?|wifi|router|beacon)[\W_]*\d+", re.IGNORECASE)
_SIGNAL = re.compile(r"(.*?)[\W_]*(?<![a-z])rssi?(?![a-z])(.*)", re.IGNORECASE)
_OTHER_QUANTITY = re.compile(
    r"(?<![a-z])(rtt|snr|noise|dist(ance)?|range|std(dev)?|var(iance)?|count|ch(annel)?|freq(uency)?|mhz|age|los"
    r"|(mag(netic|netometer)?|acc(el)?|gyro?)[xyz]?|temp(erature)?|azimuth|heading|yaw|pitch|roll"
    r"|min|max|lte|gsm|rsrp|rsrq)(?![a-z])",
    re.IGNORECASE,
)


class Heading(NamedTuple):
    text: str
    role: str | None = None  # a key of SYNONYMS, "ap" for an access point's levels, or "other"
    unit: str | None = None
    rank: int = 0
    ap: str | None = None  # the access point's name, where it is only a part of the text


@lru_cache(maxsize=1 << 15)
def heading(text: str) -> Heading:
    text = tidy(text)
    if len(text) > MAX_NAME:
        return Heading(text[:MAX_NAME])
    split = _UNIT.fullmatch(text)
    name, unit = (split[1], (split[2] or split[3] or "").lower()) if split else (text, None)
    mac = mac_in(text)
    word = re.sub(r"[\W_]", "", name.lower())
    if not mac and word in _ROLES:
        return Heading(text, _ROLES[word][0], unit, _ROLES[word][1])
    if place := _PLACE.fullmatch(word):
        return Heading(text, place[1], unit, len(word))
    if ap_name(text) != mac and _OTHER_QUANTITY.search(_CHANNEL.sub("", text) if mac else text):
        return Heading(text, "other")
    if mac:
        return Heading(text, "ap", unit, ap=mac)
    if signal := _SIGNAL.fullmatch(name):
        return Heading(text, "ap", unit, ap=name if signal[2] else signal[1] or name)
    if _NUMBERED_AP.fullmatch(name) or unit == "dbm":
        return Heading(text, "ap", unit, ap=name if unit == "dbm" else text)
    return Heading(text, None, unit)

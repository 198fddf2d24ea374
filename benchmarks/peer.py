"""The worker that one would write with scikit-learn or FAISS: 5-NN on dBm, with the same outputs as ours.

It keeps no window, tracks nothing and does not look for repeats.
"""

import argparse
import select
import sys
from pathlib import Path

import msgpack
import msgspec
import numpy as np
import redis

from wifix_scans import mqtt
from wifix_scans.reader import read

NOT_HEARD = -105


def with_scikit_learn(levels, places):
    from sklearn.neighbors import KNeighborsRegressor

    return KNeighborsRegressor(5, weights="distance").fit(levels, places).predict


def with_faiss(levels, places):
    import faiss

    index = faiss.IndexFlatL2(levels.shape[1])
    index.add(levels)

    def predict(queries):
        squares, nearest = index.search(queries, 5)
        weights = 1 / (np.sqrt(squares) + 1e-6)
        return (places[nearest] * weights[..., None]).sum(1) / weights.sum(1, keepdims=True)

    return predict


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("survey", type=Path)
    parser.add_argument("--faiss", action="store_true")
    parser.add_argument("--batch", type=int, default=256)
    parser.add_argument("--mqtt", required=True)
    parser.add_argument("--redis", required=True)
    arguments = parser.parse_args()

    survey = read(arguments.survey)
    column = {ap: i for i, ap in enumerate(sorted({ap for scan in survey for ap in scan.bssid}))}

    def table(readings):
        levels = np.full((len(readings), len(column) + 1), NOT_HEARD, np.float32)
        for row, (bssid, rssi) in zip(levels, readings, strict=True):
            row[[column.get(ap, -1) for ap in bssid]] = rssi
        return np.ascontiguousarray(levels[:, :-1])

    places = np.array([(scan.x, scan.y, scan.floor or 0) for scan in survey])
    fit = with_faiss if arguments.faiss else with_scikit_learn
    predict = fit(table([(scan.bssid, scan.rssi) for scan in survey]), places)

    store, inbox = redis.Redis.from_url(arguments.redis), []
    client = mqtt.connect(arguments.mqtt, "peer", clean_session=False, manual_ack=True)
    client.on_message = lambda _client, _data, message: inbox.append(message)
    client.on_subscribe = lambda *_: print("ready", file=sys.stderr, flush=True)
    client.subscribe("wifix/default/scans/+", qos=1)
    while True:
        client.loop(1)
        while len(inbox) < arguments.batch and select.select([client.socket()], [], [], 0.002)[0]:
            for _ in range(min(32, arguments.batch - len(inbox))):
                client.loop_read()
        if not inbox:
            continue
        scans = [msgpack.unpackb(message.payload) for message in inbox]
        found = predict(table([(scan["bssid"], scan["rssi"]) for scan in scans])).round(2).tolist()
        pipeline, outputs = store.pipeline(transaction=False), []
        for scan, (x, y, floor) in zip(scans, found, strict=True):
            device = scan["device"]
            position = {
                "device": device,
                "t": scan["t"],
                "status": "ok",
                "x": x,
                "y": y,
                "floor": round(floor),
            }
            json = msgspec.json.encode(position)
            pipeline.publish(f"wifix:default:position:{device}", json)
            pipeline.hset("latest", device, json)
            pipeline.xadd(f"history:{device}", {"p": json}, maxlen=10_000)
            outputs.append((f"wifix/default/positions/{device}", json))
        pipeline.execute()
        for message, output in zip(inbox, outputs, strict=True):
            client.publish(*output)
            client.ack(message.mid, message.qos)
        inbox.clear()


if __name__ == "__main__":
    main()

"""A three-node Redis Cluster."""

from contextlib import closing

import redis

from support.waiting import wait_for
from wifix.stack.process import LOOPBACK, free_port
from wifix.stack.servers import Redis


def start_cluster(make_redis, settings=""):
    buses = [free_port() for _ in range(3)]
    nodes = [
        make_redis(settings=f"{Redis.tuned}{settings}\ncluster-enabled yes\ncluster-port {bus}")
        for bus in buses
    ]

    def ask(node, *command):
        with closing(redis.Redis(LOOPBACK, node.port)) as client:
            return client.execute_command("CLUSTER", *command)

    for number, node in enumerate(nodes):
        ask(node, "ADDSLOTS", *range(16384 * number // 3, 16384 * (number + 1) // 3))
        ask(node, "MEET", LOOPBACK, nodes[0].port, buses[0])
    wait_for(lambda: all("cluster_state:ok" in str(ask(node, "INFO")) for node in nodes), "the cluster")
    return nodes

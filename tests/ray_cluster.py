"""A head that does no work and two workers, until standard input closes.

It is a process of its own, as Ray forks, which can hang among the tests' threads.
"""

import sys

from ray.cluster_utils import Cluster

small = {"object_store_memory": 10**8, "node_ip_address": "127.0.0.1"}
cluster = Cluster(True, head_node_args={"num_cpus": 0, "include_dashboard": False} | small)
for _ in range(2):
    cluster.add_node(num_cpus=1, **small)
print(cluster.address, flush=True)
sys.stdin.read()
cluster.shutdown()

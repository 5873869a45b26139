from tests.deployment import Deployment
from tests.faults import Storm


def test_one_fault_of_each_kind_loses_nothing(tmp_path):
    workers = ("refit-worker", "refit-worker", "long-worker")
    with Deployment(tmp_path, workers=workers, disk_megabytes=300) as deployment:
        storm = Storm(deployment, seed=0)
        storm.blow(len(storm.kinds))
        assert storm.imports
        assert {name: count for name, count in storm.damage().items() if count} == {}, deployment.logs()

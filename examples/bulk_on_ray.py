"""Bulk generation on Ray Data: python examples/bulk_on_ray.py MODEL RECORDS OUT ID_COLUMN."""

import json
import sys
from pathlib import Path

import pyarrow
import ray

import sayback


class Writer:
    """Each actor loads the model once, from a folder that every node can read."""

    def __init__(self, folder: str, id_column: str) -> None:
        self.model, self.id_column = sayback.load(folder), id_column

    def __call__(self, batch: pyarrow.Table) -> pyarrow.Table:
        results = self.model.generate(sayback.Input(batch, keep=[self.id_column]))
        return pyarrow.table(
            {
                self.id_column: batch[self.id_column],  # Ray does not keep the rows' order
                "text": [result.text for result in results],
                "verified": [result.verified for result in results],
                "problems": [json.dumps(result.to_dict()["problems"]) for result in results],
            }
        )


def main(folder: str, records: str, out: str, id_column: str) -> None:
    if Path(out).exists():
        sys.exit(f"{out} is there already, and the results would be added to what it holds. Name a new folder.")
    ray.init(include_dashboard=False)  # joins the cluster that RAY_ADDRESS names, or starts one here
    cores = int(ray.cluster_resources()["CPU"])
    ray.data.read_parquet(records).map_batches(
        Writer,
        fn_constructor_args=(str(Path(folder).resolve()), id_column),
        batch_format="pyarrow",
        batch_size=2048,
        num_cpus=1,
        compute=ray.data.ActorPoolStrategy(min_size=1, max_size=max(1, cores - 1)),  # a core reads and writes
    ).write_parquet(str(Path(out).resolve()))


if __name__ == "__main__":
    main(*sys.argv[1:])

"""Bulk generation or checking on Ray Data: python examples/bulk_on_ray.py MODEL ROWS OUT ID_COLUMN [check]."""

import json
import sys
from pathlib import Path

import pyarrow
import ray

import sayback


class Worker:
    """Each actor loads the model once, from a folder that every node can read."""

    def __init__(self, folder: str, id_column: str, job: str) -> None:
        self.work, self.id_column = getattr(sayback.load(folder), job), id_column

    def __call__(self, batch: pyarrow.Table) -> pyarrow.Table:
        results = self.work(sayback.Input(batch, keep=[self.id_column]))
        return pyarrow.table(
            {
                self.id_column: batch[self.id_column],  # Ray does not keep the rows' order
                "text": [result.text for result in results],
                "verified": [result.verified for result in results],
                "score": [result.score for result in results],
                "problems": [json.dumps(result.to_dict()["problems"]) for result in results],
            }
        )


def main(folder: str, rows: str, out: str, id_column: str, job: str = "generate") -> None:
    if job not in ("generate", "check"):
        sys.exit(f"There is no job {job!r}. Choose generate or check.")
    if Path(out).exists():
        sys.exit(f"{out} is there already, and the results would be added to what it holds. Name a new folder.")
    ray.init(include_dashboard=False)  # joins the cluster that RAY_ADDRESS names, or starts one here
    cores = int(ray.cluster_resources()["CPU"])
    ray.data.read_parquet(rows).map_batches(
        Worker,
        fn_constructor_args=(str(Path(folder).resolve()), id_column, job),
        batch_format="pyarrow",
        batch_size=2048,
        num_cpus=1,
        compute=ray.data.ActorPoolStrategy(min_size=1, max_size=max(1, cores - 1)),  # a core reads and writes
    ).write_parquet(str(Path(out).resolve()))


if __name__ == "__main__":
    if len(sys.argv) not in (5, 6):
        sys.exit(__doc__)
    main(*sys.argv[1:])

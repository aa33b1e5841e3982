"""Past one process: training under torchrun, and the recipe for Ray Data. Both stay on loopback."""

import json
import os
import socket
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import pyarrow.parquet
import pytest
import safetensors.torch
import torch

import sayback
from sayback.training.distributed import join_processes
from tests import houses
from tests.corpus import PAIRS, TINY, TINY_TOML

ROOT = Path(__file__).parents[1]

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="names Linux's loopback interface")


def torchrun(folder, arguments):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    launch = ["-m", "torch.distributed.run", "--nproc-per-node=2", "--master-addr=127.0.0.1", f"--master-port={port}"]
    command = [sys.executable, *launch, "-m", "sayback", "train", "--device", "cpu", *arguments.split()]
    environment = os.environ | {"GLOO_SOCKET_IFNAME": "lo", "OMP_NUM_THREADS": "1"}
    ran = subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True, timeout=300)
    assert ran.returncode == 0, ran.stderr
    return ran.stderr


def weights(folder):
    files = sorted(folder.glob("*.safetensors"))
    return [safetensors.torch.load_file(file) for file in files]


@pytest.mark.slow
def test_two_processes_learn_what_one_does(write, tmp_path):
    """Without dropout, whose draws depend on how a batch is shared out."""
    write("pairs.jsonl", PAIRS)
    toml = TINY_TOML.replace("dropout = 0.1", "dropout = 0.0").replace("[training]", "[training]\nrecord_dropout = 0.0")
    config = write("tiny.toml", toml.replace("batch_size = 4", "batch_size = 5"))  # which leaves a batch of one
    said = torchrun(tmp_path, "--pairs pairs.jsonl --method paired --config tiny.toml --steps 12 --out two")
    assert (said.count("in 2 processes"), said.count("The best model")) == (1, 1)
    for name, steps in (("one", 12), ("early", 11)):
        sayback.train(PAIRS, method="paired", config=config, steps=steps, out=tmp_path / name, quiet=True, device="cpu")
    torch.testing.assert_close(weights(tmp_path / "two"), weights(tmp_path / "one"), atol=1e-4, rtol=0)
    with pytest.raises(AssertionError):
        torch.testing.assert_close(weights(tmp_path / "two"), weights(tmp_path / "early"), atol=1e-4, rtol=0)


@pytest.mark.slow
def test_two_processes_train_the_default_method(write, tmp_path):
    write("pairs.jsonl", [{"record": record, "text": text} for record, text in houses.PAIRS])
    write("quick.toml", "[grounded]\nreader_steps = 80\n[network]\nhidden = 32")
    torchrun(tmp_path, "--pairs pairs.jsonl --config quick.toml --steps 8 --out two")
    (result,) = sayback.load(tmp_path / "two").parse(["Pell House is in the old town."])
    assert result.record == {"name": "Pell House", "area": "old town"}


def test_bf16_learns_what_float32_does():
    losses = {}
    for precision in ("fp32", "bf16"):
        config = TINY | {"training": TINY["training"] | {"precision": precision, "validate_every": 40}}
        unpaired = PAIRS, PAIRS
        model = sayback.train(PAIRS, *unpaired, method="joint", config=config, steps=30, quiet=True, device="cpu")
        assert {weight.dtype for weight in model._system.networks.parameters()} == {torch.float32}
        losses[precision] = model.training["dev_loss"]
    assert losses["bf16"] != losses["fp32"]
    assert losses["bf16"] == pytest.approx(losses["fp32"], rel=0.1)


@pytest.mark.parametrize("job", ["generate", "check"])
def test_the_ray_recipe_gives_the_librarys_results(grounded, write, tmp_path, job):
    records = [{"name": record["name"], "area": record.get("area")} for record, _ in houses.houses(40, seed=3)]
    records[5]["area"] = "N/A"
    model, last = sayback.load(grounded), ["check"] if job == "check" else []
    expected = model.generate(records)
    faults = {5: "unknown-value"}
    if job == "check":
        records = [record | {"text": result.text} for record, result in zip(records, expected, strict=True)]
        records[27] = {"name": "Elm Barn", "area": "hills", "text": "Elm Barn is in the old town."}
        faults[27] = "wrong"
        expected = model.check(records)
    table = pyarrow.Table.from_pylist([{"id": number, **record} for number, record in enumerate(records)])
    (tmp_path / "records").mkdir()
    for part in (0, 20):
        pyarrow.parquet.write_table(table.slice(part, 20), tmp_path / "records" / f"{part}.parquet")
    # Even with its statistics off, Ray asks which cloud it is on, unless it finds this file.
    write("ray_bootstrap_config.yaml", "{}")
    offline = {"HOME": str(tmp_path), "RAY_USAGE_STATS_ENABLED": "0"}
    local = {"RAY_ADDRESS": "local", "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0"}  # the second keeps it on loopback
    command = [sys.executable, ROOT / "examples" / "bulk_on_ray.py", grounded, "records", "texts", "id", *last]
    ran = subprocess.run(command, cwd=tmp_path, env=os.environ | offline | local, capture_output=True, timeout=300)
    assert ran.returncode == 0, ran.stderr.decode()
    rows = pyarrow.parquet.read_table(tmp_path / "texts").sort_by("id").to_pylist()
    assert [(row["id"], row["text"], row["verified"]) for row in rows] == [
        (number, result.text, number not in faults) for number, result in enumerate(expected)
    ]
    kinds = [[problem["kind"] for problem in json.loads(row["problems"])] for row in rows]
    assert kinds == [[problem.kind for problem in result.problems] for result in expected]
    for number, kind in faults.items():
        assert kind in kinds[number]


def test_a_callers_own_group_need_not_take_cpu_tensors(monkeypatch):
    monkeypatch.setenv("GLOO_SOCKET_IFNAME", "lo")
    torch.distributed.init_process_group("cuda:gloo", store=torch.distributed.HashStore(), rank=0, world_size=1)
    try:
        with join_processes(torch.device("cpu")) as processes:
            assert replace(processes, size=2).total([3]) == [3]
        assert torch.distributed.is_initialized()
    finally:
        torch.distributed.destroy_process_group()

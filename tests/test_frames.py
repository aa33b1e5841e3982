import datetime

import datasets
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

from sayback import SaybackError
from tests.test_reading_files import understood

COLUMNS = {
    "name": ["Wren", "Skua"],
    "berths": [4, None],
    "draft": [None, 1.5],
    "crew": [["Ada", "Bo"], []],
    "built": [datetime.date(2018, 6, 29), None],
    "motor": [True, False],
    "text": ["Wren.", "Skua."],
}
EXPECTED = [
    ({"name": "Wren", "berths": "4", "crew": ["Ada", "Bo"], "built": "2018-06-29", "motor": "true"}, "Wren."),
    ({"name": "Skua", "draft": "1.5", "motor": "false"}, "Skua."),
]
MAKERS = {
    "pandas": pd.DataFrame,
    "nullable pandas": lambda columns: pd.DataFrame(columns).convert_dtypes(),
    "polars": pl.DataFrame,
    "arrow": pa.table,
    "dataset": datasets.Dataset.from_dict,
    "streamed dataset": lambda columns: datasets.Dataset.from_dict(columns).to_iterable_dataset(),
}


@pytest.mark.parametrize("make", MAKERS.values(), ids=MAKERS)
def test_every_kind_of_frame_reads_alike(make):
    assert understood(make(COLUMNS)) == EXPECTED


def test_parquet_reads_like_its_frame_without_the_index(tmp_path):
    pd.DataFrame(COLUMNS, index=[7, 3]).to_parquet(tmp_path / "a.parquet")
    assert understood(tmp_path / "a.parquet") == EXPECTED


def test_a_narrow_float_is_read_as_it_was_typed():
    frame = pd.DataFrame({"price": np.array([19.99], dtype=np.float32), "text": ["A."]})
    assert understood(frame) == [({"price": "19.99"}, "A.")]


def test_a_class_label_is_read_by_its_name():
    features = datasets.Features({"hull": datasets.ClassLabel(names=["red", "blue"]), "text": datasets.Value("string")})
    assert understood(datasets.Dataset.from_dict({"hull": [1], "text": ["A."]}, features)) == [({"hull": "blue"}, "A.")]


@pytest.mark.parametrize(
    "source", [pl.LazyFrame(COLUMNS), datasets.DatasetDict(train=datasets.Dataset.from_dict(COLUMNS))]
)
def test_what_is_not_yet_a_table_is_refused(source):
    with pytest.raises(SaybackError, match="choose a dataset's split, or collect a lazy frame"):
        understood(source)


def test_columns_of_one_name_are_a_list():
    frame = pd.DataFrame([["Wren", "Ada", "Bo", "Wren."]], columns=["name", "crew", "crew", "text"])
    assert understood(frame) == [({"name": "Wren", "crew": ["Ada", "Bo"]}, "Wren.")]

import datetime
from decimal import Decimal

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


def as_parquet(frame, tmp_path):
    frame.to_parquet(tmp_path / "a.parquet")
    return tmp_path / "a.parquet"


FROM_PANDAS = {
    "pandas": lambda frame, _: frame,
    "arrow": lambda frame, _: pa.Table.from_pandas(frame),
    "parquet": as_parquet,
}


@pytest.mark.parametrize("convert", FROM_PANDAS.values(), ids=FROM_PANDAS)
@pytest.mark.parametrize(
    ("index", "facts"),
    [
        (pd.Index(["Wren"], name="name"), {"name": "Wren"}),
        (pd.RangeIndex(4, 5, name="berth"), {"berth": "4"}),
        (pd.Index(["Wren"]), {}),
    ],
)
def test_a_named_index_is_a_column_and_no_other_is(convert, index, facts, tmp_path):
    frame = pd.DataFrame({"hull": ["red"], "text": ["A."]}, index=index)
    assert understood(convert(frame, tmp_path)) == [(facts | {"hull": "red"}, "A.")]


@pytest.mark.parametrize("convert", [lambda table: table, pa.Table.to_pandas, pl.from_arrow, datasets.Dataset])
def test_typed_cells_are_read_as_a_person_sees_them(convert):
    cells = {
        "tax": pa.array([Decimal(0)], pa.decimal128(12, 8)),
        "price": pa.array([99999.99], pa.float32()),
        "exact": pa.array([100000.125]),
        "sold": pa.array(
            [[datetime.datetime(2018, 6, 29), datetime.datetime(2019, 1, 2, 9)]], pa.list_(pa.timestamp("ns"))
        ),
        "text": ["A."],
    }
    ((record, _),) = understood(convert(pa.table(cells)))
    assert record == {
        "tax": "0.00000000",
        "price": "99999.99",
        "exact": "100000.125",
        "sold": ["2018-06-29", "2019-01-02 09:00:00"],
    }

"""The types of the answers that are not results or errors. Their OpenAPI schemas are derived from these."""

from typing import Any, Literal

from typing_extensions import TypedDict  # before Python 3.12, pydantic refuses the one in `typing`

from sayback.files.input import Use

Status = Literal["loading", "ok", "failed"]  # of the judge and any local writer


class Health(TypedDict):
    status: Status
    version: str
    needs_key: bool


class FieldDescription(TypedDict):
    name: str
    kind: str
    is_list: bool
    stated: str
    values: list[str]
    units: list[str]


class Validation(TypedDict):
    stage: str
    step: int
    train: dict[str, float]
    dev: dict[str, float]


class ModelDescription(TypedDict):
    model: bool
    fields: list[FieldDescription]
    triples: bool
    log: list[Validation]
    report: list[str]
    writer: bool
    use: Use | None  # of the records that the page has texts written for
    checked_by: str
    threshold: float | None  # the service's default, if it was given one, and so is `allow`
    allow: list[str] | None
    fingerprint: str
    allowable: dict[str, list[str]]  # from each value of `allow` to the kinds of problem that it covers
    formats: list[str]
    upload_limit: int


class FileHeader(TypedDict):
    """The first line of the answer to `/file`."""

    rows: int
    warnings: list[str]


class FileWarning(TypedDict):
    message: str
    keep: str | None  # the column that it advises keeping
    layout: str | None  # the shop that it advises choosing


class FileRow(TypedDict):
    place: str
    record: Any
    text: str
    kept: dict[str, str]
    accepted: bool


class FileRows(TypedDict):
    columns: list[str]  # any of which may be named as the text column
    text_column: str | None
    shop: str | None  # whose export it was read as
    has_notes: bool
    has_verdicts: bool  # whether its rows are results
    allow: list[str] | None  # as in an earlier review, if its notes say, or as is usual for chat histories
    why_no_download: str | None  # why the page cannot use `/revise`, or for a shop `/import`
    why_no_writing: str | None  # why its records may not go to the writer
    use: Use | None  # that this was decided for
    warnings: list[FileWarning]
    rows: list[FileRow]

"""The results of `check` as JUnit XML, which CI services show as a test for each text."""

import shutil
import tempfile
from pathlib import Path
from xml.etree.ElementTree import Element, SubElement, tostring

from sayback.checking.marking import marked, printable
from sayback.checking.problems import Problem
from sayback.files.atomic import in_temporary_folder, replacing
from sayback.files.streams import name_of
from sayback.files.writing import Row


class JunitReport:
    """Collects the test cases in a temporary file, since their counts come first in the report."""

    @in_temporary_folder()
    def __init__(self, suite: str) -> None:
        self._suite, self._tests, self._failures = printable(name_of(suite)), 0, 0
        self._cases = tempfile.TemporaryFile()  # noqa: SIM115

    @in_temporary_folder()
    def add(self, result: Row) -> None:
        """A case is named by its number, and by its kept columns, such as an id."""
        self._tests += 1
        kept = (f"{column}={cell[:80]}" for column, cell in result.get("kept", {}).items())
        name = printable(" ".join([f"item {self._tests}", *kept]))
        case = Element("testcase", classname=self._suite, name=name, time="0")  # some viewers show NaN for no time
        if problems := [Problem(**problem) for problem in result["problems"]]:
            self._failures += 1
            failure = SubElement(case, "failure", type=problems[0].kind, message=printable(problems[0].message or ""))
            failure.text = marked(result["text"], problems)
        self._cases.write(tostring(case, encoding="utf-8") + b"\n")

    def write(self, path: Path) -> None:
        from xml.sax.saxutils import quoteattr  # it imports urllib.request, which is slow

        counts = f'tests="{self._tests}" failures="{self._failures}" errors="0" time="0"'
        head = f"<testsuites {counts}>\n<testsuite name={quoteattr(self._suite)} {counts}>\n"
        with replacing(path) as temporary, temporary.open("wb") as file:
            file.write(f'<?xml version="1.0" encoding="utf-8"?>\n{head}'.encode())
            self._cases.seek(0)
            shutil.copyfileobj(self._cases, file)
            file.write(b"</testsuite>\n</testsuites>\n")

    def close(self) -> None:
        self._cases.close()

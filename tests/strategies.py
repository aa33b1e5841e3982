"""Strings and records that are awkward on purpose."""

from hypothesis import strategies as st

from sayback.records import Fact, Record

strings = st.text(st.characters(codec="utf-8", exclude_characters="\0"), max_size=12) | st.lists(
    st.sampled_from([*"[]()\\,;|\t\"' \n\r=-@{}", "a", "é", "寿", "</s>", '["a"]']), max_size=6
).map("".join)
fields = (strings.map(str.strip).filter(bool)) | st.sampled_from(["name", "@act", "text", "customer rating"])
flat_records = st.lists(st.builds(Fact, fields, strings), max_size=5).map(lambda facts: Record(tuple(facts)))
records = flat_records | st.lists(st.builds(Fact, fields, strings, st.none() | strings), max_size=4).map(
    lambda facts: Record(tuple(facts))
)

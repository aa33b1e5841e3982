"""Model-written examples of a text that gives only a record's main facts."""

from collections.abc import Mapping

SUMMARIES: tuple[tuple[Mapping[str, object], str], ...] = (
    (
        {"ticket": "T-881", "state": "on_hold", "owner": "Ines Varga", "opened": "2024-02-09"}
        | {"device": {"model": "Norvik P2", "under_warranty": False}, "replies": "4", "sla_hours": "48"},
        "Ticket T-881, about a Norvik P2, was opened on 9 February 2024 and is on hold. It is assigned to Ines Varga.",
    ),
    (
        {"name": "Tern Lodge", "town": "Pell", "rooms": "14", "pool": "false", "breakfast_included": "true"}
        | {"rate_eur": "95", "check_in": "15:00", "floors": "2", "rating": "4.4", "parking": "street"},
        "Tern Lodge in Pell has 14 rooms, at a rate of €95 with breakfast included. It has no pool.",
    ),
    (
        {"contest": "Orsk Cup", "round": "final", "attendance": "5200"}
        | {"entries": [{"name": "Lio Marsh", "points": "71"}, {"name": "Ada Roe", "points": "64"}]},
        "In the final of the Orsk Cup, Lio Marsh had 71 points and Ada Roe had 64.",
    ),
)

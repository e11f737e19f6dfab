"""The columns of a plan's briefs."""

import polars as pl


def _texts(names: str) -> dict[str, pl.DataType]:
    return dict.fromkeys(names.split(), pl.String())


BRIEFS = pl.Schema(
    _texts("page proposed_title heading proposed_heading title_reason rival rival_url rival_title")
    | {"rival_has": pl.List(pl.String)}
    | _texts("kind nearest proposed_address")
    | {"links_in": pl.Int64(), "has_text": pl.Boolean(), "faults": pl.List(pl.String)}
)
LINKS = pl.Schema(_texts("source target anchor context"))
SUBTOPICS = pl.Schema(
    _texts("page phrase")
    | {"searches": pl.Float64(), "keywords": pl.Int64(), "position": pl.Float64()}
    | _texts("words finding")
    | {"is_question": pl.Boolean()}
)

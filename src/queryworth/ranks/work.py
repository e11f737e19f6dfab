"""A named change to a page."""

from dataclasses import dataclass

from queryworth.errors import InputError


@dataclass(frozen=True)
class Work:
    """`retitle` makes the title as relevant as the rivals' upper quartile, and `page_authority` adds points.

    `new_page` is a page with such a title and no links. The default is no work.
    """

    retitle: bool = False
    page_authority: float = 0.0
    new_page: bool = False

    def __post_init__(self) -> None:
        if not 0 <= self.page_authority <= 100:
            raise InputError(f"Work can add 0 to 100 points of page authority, not {self.page_authority}.")


NO_WORK = Work()

"""A named change to a page."""

from dataclasses import dataclass

from queryworth.errors import InputError


@dataclass(frozen=True)
class Work:
    """A change to a page. The default is no work.

    Parameters
    ----------
    retitle
        Whether its title becomes as relevant as the rivals' upper quartile.
    page_authority
        The points of page authority that it gains, from 0 to 100.
    new_page
        Whether it is a new page, with such a title and no links.

    Examples
    --------
    >>> qw.Work(retitle=True, page_authority=10)
    Work(retitle=True, page_authority=10, new_page=False)
    """

    retitle: bool = False
    page_authority: float = 0.0
    new_page: bool = False

    def __post_init__(self) -> None:
        if not 0 <= self.page_authority <= 100:
            raise InputError(f"Work can add 0 to 100 points of page authority, not {self.page_authority}.")


NO_WORK = Work()

"""The library's messages, for a reader who is not at a terminal: they name settings, and not the command's options."""

import re

# Each option, and the label of its control on the web page.
LABELS = {
    "brand": "Brand terms",
    "column": "Columns",
    "conversion-rate": "Conversion rate",
    "days": "Days",
    "encoding": "Text encoding",
    "keyword": "Keyword",
    "market": "Market",
    "max-sweeps": "Most sweeps",
    "one-per": "One search per",
    "site": "Site",
    "sponsored-when": "Sponsored when",
    "title": "Titles to try",
    "url": "Page",
    "worked": "Pages worked on",
}
# The page has nothing for these, so they may be offered only as an alternative, which is dropped.
COMMAND_ONLY = ("out", "pairs")

_LABEL = "(“(?:" + "|".join(LABELS.values()) + ")”)"
_EXAMPLE = r"""(?: "[^"]*"| [\w.-]+(?=[,.](?:\s|$)))?"""
_OPTION = re.compile(rf"(?<![^\s(])--({'|'.join(LABELS)})(?![\w-])")
_ALTERNATIVE = re.compile(rf",(?: or [\w ]*| or | )--(?:{'|'.join(COMMAND_ONLY)})(?![\w-])")
# In order: each sees the labels in place of the options, and the work of those before it.
_REWORDINGS = {
    rf"{_LABEL} with {_LABEL}": r"\1 and \2",
    rf"\b((?:If|To) [\w ]+): {_LABEL}{_EXAMPLE}": r"\1, say so under \2",
    rf"(?:,? as in|:| with| as| in) {_LABEL}{_EXAMPLE}": r" under \1",
    rf"or {_LABEL} to the plan": r"or set \1",
    rf"Give (?:its )?{_LABEL}(?! or)": r"Set \1",
    rf"give (?:its )?{_LABEL}": r"set \1",
    rf"Leave out {_LABEL}": r"Leave \1 empty",
}


def without_options(message: str) -> str:
    """`Give --days` becomes `Set “Days”`. Not for a check's finding, whose keywords may look like options."""
    message, options = _OPTION.subn(lambda found: f"“{LABELS[found[1]]}”", _ALTERNATIVE.sub("", message))
    for wording, better in _REWORDINGS.items() if options else ():
        message = re.sub(wording, better, message)
    return message

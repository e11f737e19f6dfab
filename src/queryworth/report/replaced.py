"""What this process has written, so that a command that is stopped can say whether earlier output is still there."""

from pathlib import Path

# In order. A module of its own, as the command must start without the libraries that writing needs.
FOLDERS: list[Path] = []

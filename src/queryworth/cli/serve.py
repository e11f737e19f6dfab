"""`queryworth serve`."""

from pathlib import Path


def serve(
    *, port: int = 0, no_browser: bool = False, projects: Path = Path("queryworth-projects"), upload_limit: int = 1024
) -> None:
    """Do the same jobs in a browser. The page runs on this machine, and only you can open it.

    Parameters
    ----------
    port
        The port on 127.0.0.1. With 0, any that is free.
    no_browser
        Only print the link.
    projects
        The folder that keeps your projects.
    upload_limit
        The largest file that the page accepts, in MB.
    """
    from queryworth.web import server

    server.serve(projects, port, upload_limit, browser=not no_browser)

"""What the demo plans from, for the command and the web page alike."""

from queryworth.demo.site import site_files
from queryworth.planning.settings import Settings


def demo_inputs(seed: int = 0) -> tuple[dict[str, bytes], Settings]:
    """The simulated site's exports by name, and the settings that its owner would give."""
    site, contents = site_files(seed)
    exports = {file.name: content for file, content in zip(site.files, contents, strict=True)}
    return exports, Settings(site=site.domain, brand=site.brand_terms, conversion_value=40)

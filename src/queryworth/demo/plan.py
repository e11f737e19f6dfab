"""What the demo plans from, for the command and the web page alike."""

from queryworth.demo.site import BRAND_TERMS, site_files
from queryworth.demo.site_market import DOMAIN
from queryworth.settings import Settings


def demo_inputs(seed: int = 0) -> tuple[dict[str, bytes], Settings]:
    """The simulated site's exports by name, and the settings that its owner would give."""
    return site_files(seed), Settings(
        site=DOMAIN, brand=BRAND_TERMS, conversion_value=40, currency="USD", margin=0.45, fee=4000
    )

"""What the demo plans from, for the command and the web page alike."""

from queryworth.demo.site import BRAND_TERMS, site_files
from queryworth.demo.site_market import DOMAIN
from queryworth.settings import Settings, with_values


def demo_inputs(seed: int = 0) -> tuple[dict[str, bytes], Settings]:
    """The simulated site's exports by name, and the settings that its owner would give."""
    agency = {"agency": "A made-up agency", "commentary": "This shop, its rivals and all its figures are simulated."}
    money = {"conversion_value": 40, "currency": "USD", "margin": 0.45, "fee": 4000}
    # Its pages are short, and at this cost a new one earns a place in the plan.
    effort = {"hours_to_create": 8}
    return site_files(seed, html=True), with_values(Settings(site=DOMAIN, brand=BRAND_TERMS), agency | money | effort)

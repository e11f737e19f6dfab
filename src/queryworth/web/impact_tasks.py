"""The library calls behind the Impact and Design tabs."""

import queryworth as qw
from queryworth.prose import counted
from queryworth.web.options import DesignOptions, ImpactOptions
from queryworth.web.tasks import Bench


def impact(bench: Bench, options: ImpactOptions) -> object:
    from queryworth.report.impact_files import headline

    site = bench.settings.site
    result = qw.impact(bench.read(), options.table(), days=options.days, site=site, progress=bench.fitting)
    bench.headline = headline(result)
    return result


def design(bench: Bench, options: DesignOptions) -> object:
    result = qw.design_test(bench.read(), options.table(), days=options.days, site=bench.settings.site)
    bench.headline = f"A test of {counted(result.days, 'day')}, with {result.balance['rows'][0]:,} to change."
    return result

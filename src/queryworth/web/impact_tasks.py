"""The library calls behind the Impact and Design tabs."""

import queryworth as qw
from queryworth.web.options import DesignOptions, ImpactOptions
from queryworth.web.tasks import Bench


def impact(bench: Bench, options: ImpactOptions) -> object:
    from queryworth.report.impact_files import headline
    from queryworth.sources.changes import typed_changes

    changes, site = typed_changes("“What changed”", options.changes, options.changed_on), bench.project.settings().site
    result = qw.impact(bench.read(), changes, days=options.days, site=site, progress=bench.fitting)
    bench.headline = headline(result)
    return result


def design(bench: Bench, options: DesignOptions) -> object:
    from queryworth.sources.changes import typed_changes

    candidates = typed_changes("“Candidates”", options.candidates)
    return qw.design_test(bench.read(), candidates, days=options.days, site=bench.project.settings().site)
